"""Errors, split by who has to act on them."""


class InputError(Exception):
    """A user's call, file or setting is unusable. One line: the file, the place and the cure."""


class AuthorError(InputError):
    """An exercise is declared wrongly or fails its own checks."""


class GraderError(Exception):
    """The grader or its machine failed. Never charged to a student."""
