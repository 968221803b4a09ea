"""Tables, people and times."""
