"""Splits a proof's tokens into chains, and each chain into its expressions."""

from lark import Token

from pcagrade.proofs.tokens import OPERAND_ENDS

_CONTINUATIONS = ("EQUALS", "PLUS", "MINUS", "TIMES", "OVER", "POWER", "METHOD")

Chain = list[list[Token]]


def split_chains(tokens: list[Token], *, wrapped: bool) -> list[Chain]:
    """A break next to an operator or an equals sign means nothing.

    Between two operands it starts a new chain, unless `wrapped` reads it as a long product running on.
    """
    chains: list[Chain] = [[[]]]
    broken = False
    for token in tokens:
        if token.type == "BREAK":
            broken = True
            continue
        current = chains[-1][-1]
        finished = bool(current) and current[-1].type in (*OPERAND_ENDS, "UNKNOWN")
        if token.type == "EQUALS":
            chains[-1].append([])
        elif broken and finished and not wrapped and token.type not in _CONTINUATIONS:
            chains.append([[token]])
        else:
            current.append(token)
        broken = False
    return [kept for chain in chains if (kept := [expression for expression in chain if expression])]
