"""A course folder: its settings, the exercises that they name, and the kit that carries them to students."""
