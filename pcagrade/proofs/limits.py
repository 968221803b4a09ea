"""Bounds that keep every check short. Honest proofs stay far inside them."""

MAX_CHARACTERS = 10_000
MAX_EXPRESSIONS = 80
MAX_NESTING = 40
MAX_DIGITS = 12
MAX_EXPONENT = 16
# The longest integer in any one result.
MAX_BITS = 60_000
# The arithmetic of one reading of a proof, in units of roughly a microsecond.
MAX_WORK = 1_000_000
