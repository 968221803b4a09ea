"""The one grammar of expressions, and the trees that it builds. Nothing is ever executed."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedToken

from pcagrade.proofs.expression import (
    Constant,
    Expression,
    Identity,
    Name,
    Negative,
    Norm,
    Power,
    Product,
    Quotient,
    Sum,
    Trace,
    Transpose,
    product_of,
)
from pcagrade.proofs.limits import MAX_ABBREVIATION_SIZE, MAX_DIGITS, MAX_EXPONENT, MAX_NESTING
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.shapes import dot_position, is_diagonal_by_structure, shape_of
from pcagrade.proofs.symbols import ONE, SAMPLES, Vocabulary

# Conflicts resolve as shifts: a transpose binds to what precedes it, and `tr A B` takes the whole product.
_GRAMMAR = r"""
?sum: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed | factor)*
?signed: factor | (PLUS | MINUS) signed -> sign
?factor: postfix | TRACE product -> call
?postfix: atom
    | postfix TRANSPOSE -> transpose
    | postfix TRACED -> trace
    | postfix POWER exponent -> power
    | postfix METHOD group -> method
?exponent: atom | (PLUS | MINUS) exponent -> sign
?atom: NUMBER | NAME | IDENTITY | END | TRANSPOSE | group
    | FRACTION atom atom -> fraction
    | ROOT atom -> call
    | FUNCTION group -> call
    | FUNCTION _LPAR sum COMMA sum _RPAR -> call
    | _LNORM sum _RNORM -> norm
    | _LANGLE sum COMMA sum _RANGLE -> inner
?group: _LPAR sum _RPAR | _LSQB sum _RSQB | _LBRACE sum _RBRACE

%declare NUMBER NAME IDENTITY END TRANSPOSE PLUS MINUS TIMES OVER POWER FRACTION ROOT TRACE FUNCTION METHOD
%declare COMMA _LPAR _RPAR _LSQB _RSQB _LBRACE _RBRACE _LNORM _RNORM _LANGLE _RANGLE TRACED
"""

_Node = Tree[Token] | Token
_EXPONENT_HINT = "An exponent is a number, a fraction such as -1/2, or T."


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic")


def parse(
    tokens: Sequence[Token], text: str, vocabulary: Vocabulary, meanings: Mapping[str, Expression | None]
) -> Expression:
    """The expression that `tokens` of `text` spell. `meanings` expands LHS, RHS and abbreviations."""
    parser = _parser().parse_interactive()
    for token in tokens:
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            raise Meaningless(_unexpected(token, text, vocabulary), token.start_pos) from None
    try:
        tree = parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        hint = (
            "The expression stops early. Look for an unclosed bracket or an operator with nothing after it."
        )
        raise Meaningless(hint, tokens[-1].start_pos) from None
    _limit_nesting(tree)
    return _Builder(vocabulary, meanings).build(tree)


def _unexpected(token: Token, text: str, vocabulary: Vocabulary) -> str:
    typed = text[token.start_pos : token.end_pos].strip()
    if token.type == "UNKNOWN" and typed.isalpha() and typed.islower():
        # The first letters of a word may have been read as symbols, like the d of `det`.
        typed = re.split("[^a-z]", text[: token.start_pos][-20:])[-1] + typed
    typed = typed[:20]
    seen = f'"{typed}"' if typed.isprintable() else ascii(typed)
    if token.type != "UNKNOWN":
        return f"{seen} cannot stand here. Check the brackets, and that each operator has its operands."
    if typed.startswith(("sum", r"\sum", "_")):
        return f"{seen} cannot be read. Write with whole matrices, without sums or indices."
    names = ", ".join([*vocabulary.symbols, "I"])
    return f"{seen} is not a symbol or an operation here. The symbols are {names}. Start a remark with #."


def _limit_nesting(tree: _Node) -> None:
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level if isinstance(node, Tree) for child in node.children]
    if level:
        raise Meaningless(f"The expression is nested more than {MAX_NESTING} deep. Write it more simply.")


def _number(token: Token) -> Fraction:
    if sum(map(str.isdigit, token)) > MAX_DIGITS:
        raise Meaningless(f"A number may have at most {MAX_DIGITS} digits.", token.start_pos)
    return Fraction(token.value)


def _exponent(node: _Node) -> tuple[Fraction, bool]:
    """The power, and whether it also transposes, as `-T/2` does."""
    if isinstance(node, Token):
        if node.type not in ("NUMBER", "TRANSPOSE"):
            raise Meaningless(_EXPONENT_HINT, node.start_pos)
        return (_number(node), False) if node.type == "NUMBER" else (Fraction(1), True)
    if node.data not in ("sum", "sign", "product", "fraction", "transpose"):
        raise Meaningless(_EXPONENT_HINT)
    children = node.children
    if node.data == "fraction":
        children = [children[1], Token("OVER", "/"), children[2]]
    adding = node.data in ("sum", "sign")
    total, flips, operator = Fraction(0 if adding else 1), [], ""
    for child in children:
        if isinstance(child, Token) and child.type in ("PLUS", "MINUS", "TIMES", "OVER"):
            operator = child.type
            continue
        value, flip = _exponent(child)
        if operator == "OVER" and (flip or not value):
            raise Meaningless(_EXPONENT_HINT)
        if adding:
            total += -value if operator == "MINUS" else value
        else:
            total *= 1 / value if operator == "OVER" else value
        flips.append(flip)
        operator = ""
    if adding and len(set(flips)) > 1:
        raise Meaningless(_EXPONENT_HINT)
    return total, flips[0] if adding else sum(flips) % 2 == 1


class _Builder:
    def __init__(self, vocabulary: Vocabulary, meanings: Mapping[str, Expression | None]):
        self.vocabulary = vocabulary
        self.meanings = meanings

    def build(self, node: _Node) -> Expression:
        if isinstance(node, Token):
            return self._leaf(node)
        first, last = node.children[0], node.children[-1]
        match node.data:
            case "sum":
                signs, terms = ["+", *node.children[1::2]], map(self.build, node.children[::2])
                return Sum(tuple(Negative(t) if s == "-" else t for s, t in zip(signs, terms, strict=True)))
            case "product":
                return self._factors(node.children)
            case "sign":
                return Negative(self.build(last)) if first == "-" else self.build(last)
            case "transpose":
                return Transpose(self.build(first))
            case "trace":
                return Trace(self.build(first))
            case "inner":
                return self._inner(self.build(first), self.build(last))
            case "power":
                return self._power(first, last)
            case "method":
                return self._call("dot", [first, last])
            case "fraction":
                return Quotient(self.build(node.children[1]), self.build(last))
            case "norm":
                return Norm(self.build(first))
        return self._call(str(first), node.children[1::2])

    def _leaf(self, token: Token) -> Expression:
        match token.type:
            case "NUMBER":
                return Constant(_number(token))
            case "NAME" | "END" if token.value in self.meanings:
                return self._expanded(token)
            case "NAME":
                return Name(token.value)
            case "IDENTITY":
                return Identity(token.value if token.value in self.vocabulary.sizes else None)
        raise Meaningless(
            "A symbol is missing here. A transpose follows what it applies to.", token.start_pos
        )

    def _expanded(self, token: Token) -> Expression:
        if meaning := self.meanings[token.value]:
            return meaning
        raise Meaningless(
            f"The definition of {token.value} cannot be read. Write it on one line, from earlier symbols "
            f"and in at most {MAX_ABBREVIATION_SIZE} symbols and operations.",
            token.start_pos,
        )

    def _inner(self, left: Expression, right: Expression) -> Expression:
        product = Product((Transpose(left), right))
        return product if shape_of(left, self.vocabulary)[1] == ONE else Trace(product)

    def _product(self, factors: list[Expression], signs: set[int]) -> Expression:
        """`signs` are the positions of the factors that follow a multiplication sign."""
        if dot := dot_position(factors, signs, self.vocabulary):
            return Product((Transpose(product_of(factors[:dot])), *factors[dot:]))
        return product_of(factors)

    def _factors(self, children: list[_Node]) -> Expression:
        """Division takes only the next factor, so `1/n Z'Z` is `(1/n) Z'Z`."""
        factors: list[Expression] = []
        signs: set[int] = set()
        operator, quotients = "", 0
        for child in children:
            if isinstance(child, Token) and child.type in ("TIMES", "OVER"):
                operator = child.type
                continue
            factor = self.build(child)
            if operator == "TIMES":
                signs.add(len(factors))
            if operator != "OVER":
                factors.append(factor)
            elif isinstance(factors[-1], Constant) or quotients >= 2:
                # Each quotient over the whole product deepens the tree, so only the first two are.
                factors.append(_reciprocal(factors, factor))
            else:
                factors, quotients = [Quotient(self._product(factors, signs), factor)], quotients + 1
                signs.clear()
            operator = ""
        return self._product(factors, signs)

    def _power(self, base: _Node, exponent: _Node) -> Expression:
        value, transposes = _exponent(exponent)
        if max(abs(value.numerator), value.denominator) > MAX_EXPONENT:
            raise Meaningless(f"An exponent is a whole number or a fraction of numbers up to {MAX_EXPONENT}.")
        if transposes and value == 1:
            return Transpose(self.build(base))
        power = Power(self.build(base), value)
        return Transpose(power) if transposes else power

    def _call(self, function: str, arguments: list[_Node]) -> Expression:
        wanted = 2 if function in ("dot", "power") else 1
        if len(arguments) != wanted:
            raise Meaningless(f"{function} takes {'two arguments' if wanted == 2 else 'one argument'}.")
        if function == "power":
            return self._power(*arguments)
        operand = self.build(arguments[0])
        match function:
            case "dot":
                return self._product([operand, self.build(arguments[1])], {1})
            case "diag" if is_diagonal_by_structure(operand, self.vocabulary):
                return operand
            case "diag":
                raise Meaningless(
                    "diag can be read only of a matrix that is diagonal already. Do without it."
                )
            case "sqrt":
                return Power(operand, Fraction(1, 2))
            case "inv":
                return Power(operand, Fraction(-1))
            case "transpose":
                return Transpose(operand)
            case "trace":
                return Trace(operand)
            case "norm":
                return Norm(operand)
        return self._covariance(operand, arguments[0])

    def _covariance(self, data: Expression, source: _Node) -> Expression:
        # The operand appears twice, so nesting would double the tree at every level.
        nested = isinstance(source, Tree) and any(source.scan_values(lambda token: token == "cov"))
        if nested or SAMPLES not in self.vocabulary.sizes:
            raise Meaningless("Write this covariance out as a product of matrices.")
        return Quotient(Product((Transpose(data), data)), Name(SAMPLES))


def _reciprocal(factors: list[Expression], divisor: Expression) -> Quotient:
    """A fraction that absorbs the number just before the slash, if there is one."""
    return Quotient(factors.pop() if isinstance(factors[-1], Constant) else Constant(Fraction(1)), divisor)
