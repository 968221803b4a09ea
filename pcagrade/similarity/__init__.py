"""Work that shares what is rare in its class."""
