"""Questions for a supervised room: on paper, and as an LMS's quiz."""
