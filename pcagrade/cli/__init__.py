"""The instructor's commands: arguments in, words out."""
