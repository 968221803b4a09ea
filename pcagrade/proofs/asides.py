"""Finds what a proof says beside its equalities: sentences that claim none, and inequalities."""

import re

from lark import Token

from pcagrade.proofs.chains import Chain, split_chains

_INEQUALITY = re.compile(r"[<≤≥⩽⩾⪯⪰]|(?<![=-])>|\\(?:[lg]eq?(?:slant)?|[lg]t|succeq|preceq)(?![a-z])")
_DENIALS = ("≠", r"\ne", r"\neq")


def without_asides(tokens: list[Token], text: str) -> list[Token]:
    """Asides cannot be checked, and no step rests on them."""
    last_inequality = max((found.start() for found in _INEQUALITY.finditer(text)), default=-1)
    chains = split_chains(tokens, wrapped=False)
    equalities = [chain for chain in map(_before_inequality, chains) if chain]
    sentences = {_line(chain, text) for chain in equalities if len(chain) == 1 and _has_words(chain)}
    kept = {
        id(token)
        for chain in equalities
        if not (len(chain) == 1 and _line(chain, text) in sentences)
        # The `m = λ_1` that leads into a bound is a choice, not a claim.
        and not (_has_words(chain) and _start(chain) < last_inequality)
        for expression in chain
        for token in expression
    }
    remaining: list[Token] = []
    dropping = False
    for token in tokens:
        if token.type not in ("BREAK", "EQUALS"):
            dropping = id(token) not in kept
        if not dropping or token.type == "BREAK":
            remaining.append(token)
    return remaining


def _before_inequality(chain: Chain) -> Chain:
    """The `A = B` of `A = B <= C = D`, and nothing of `A <= B`."""
    for index, expression in enumerate(chain):
        for position, token in enumerate(expression):
            if token.type == "UNKNOWN" and _INEQUALITY.fullmatch(token):
                return [each for each in (*chain[:index], expression[:position]) if each] if index else []
    return chain


def _has_words(chain: Chain) -> bool:
    unknown = [token.value for expression in chain for token in expression if token.type == "UNKNOWN"]
    return bool(unknown) and not any(each in _DENIALS for each in unknown)


def _start(chain: Chain) -> int:
    return chain[0][0].start_pos or 0


def _line(chain: Chain, text: str) -> int:
    return text.rfind("\n", 0, _start(chain))
