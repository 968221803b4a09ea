"""What an instructor can do, as plain functions."""
