"""Typesets an expression from its tree, so that no typed text reaches a page."""

from fractions import Fraction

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
)
from pcagrade.proofs.symbols import Vocabulary


def to_latex(expression: Expression, vocabulary: Vocabulary) -> str:
    def show(node: Expression) -> str:
        match node:
            case Constant(value):
                return _number(value)
            case Name(name):
                return vocabulary.symbols[name].latex
            case Identity(size):
                return f"I_{{{size}}}" if size else "I"
            case Sum((first, *rest)):
                return " ".join([term(first), *map(signed_term, rest)])
            case Product((first, *rest)):
                return " ".join([factor(first), *map(later_factor, rest)])
            case Quotient(numerator, divisor):
                return rf"\frac{{{show(numerator)}}}{{{show(divisor)}}}"
            case Power(operand, exponent):
                return f"{base(operand)}^{{{exponent}}}"
            case Transpose(operand):
                return rf"{base(operand)}^{{\top}}"
            case Negative(operand):
                return "-" + (bracketed(operand) if isinstance(operand, Sum | Negative) else show(operand))
            case Trace(operand):
                return r"\operatorname{tr}" + bracketed(operand)
            case Norm(operand):
                return rf"\left\| {show(operand)} \right\|"
        raise ValueError(f"Empty expression: {node}")

    def bracketed(node: Expression) -> str:
        return rf"\left( {show(node)} \right)"

    def term(node: Expression) -> str:
        return bracketed(node) if isinstance(node, Sum) else show(node)

    def signed_term(node: Expression) -> str:
        return show(node) if isinstance(node, Negative) else f"+ {term(node)}"

    def factor(node: Expression) -> str:
        return bracketed(node) if isinstance(node, Sum | Product | Negative) else show(node)

    def later_factor(node: Expression) -> str:
        text = factor(node)
        return rf"\cdot {text}" if text[0].isdigit() or text.startswith(r"\frac") else text

    def base(node: Expression) -> str:
        whole_number = isinstance(node, Constant) and node.value.denominator == 1
        return show(node) if whole_number or isinstance(node, Name | Identity | Norm) else bracketed(node)

    return show(expression)


def _number(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
