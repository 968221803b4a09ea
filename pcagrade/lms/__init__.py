"""One module for each learning management system."""
