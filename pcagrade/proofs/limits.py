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
# The search for steps that follow from earlier results, in the same units.
MAX_LEMMA_WORK = 400_000
MAX_ABBREVIATIONS = 8
# The symbols and operations that one abbreviation stands for.
MAX_ABBREVIATION_SIZE = 60
