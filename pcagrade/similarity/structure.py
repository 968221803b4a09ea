"""What code computes, apart from its names, layout and order.

A variable stands for the expression that it was given, and a helper's call for what it returns, so
temporaries and helpers change little. Such spellings as `np.dot(a, b)` and `a @ b` count as one.
"""

import ast
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

# Hashes of an expression's top one, two, three and four levels, and where its value comes from.
Shape = tuple[int, int, int, int, int]
_LITERAL, _LIBRARY, _DATA = range(3)
# A hash, with the first and last line of the code that it stands for.
Found = tuple[int, int, int]

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_BUILT_IN = "abs all any dict enumerate float int len list max min print range round set sorted sum tuple zip"


@lru_cache(1 << 15)
def hash_of(text: str) -> int:
    """Unlike Python's hash of a text, this is the same in every process. So is that of a tuple of these."""
    return crc32(text.encode(errors="replace"))


def _leaf(label: str, origin: int = _DATA) -> Shape:
    return (number := hash_of(label)), number, number, number, origin


_UNKNOWN, _CONSTANT, _TEXT = _leaf("name"), _leaf("constant", _LITERAL), _leaf("text", _LITERAL)
_NONE, _ZERO = _leaf("None", _LITERAL), _leaf("0.0", _LITERAL)
_OPERATORS = {"dot": "MatMult", "matmul": "MatMult", "transpose": ".T", "shape": ".shape"}
_SYNONYMS = {hash_of(name): label for name, label in _OPERATORS.items()}
_CONVERSIONS = {hash_of(name) for name in ("array", "asarray", "list", "copy", "float")}
# Often given by position.
_UNNAMED = ("axis", "size", "start", "loc", "scale")
# In characters. Helpers that call each other many times could be followed for ever.
_MOST_FOLLOWED = 100_000
_AT_THE_START = {name: _leaf(name, _LIBRARY) for name in (*_BUILT_IN.split(), "np")}


def _number(node: ast.expr) -> float | None:
    """The value of a number that is written with a sign, or as a fraction."""
    match node:
        case ast.Constant(int(number) | float(number)) if abs(number) < 1e18:
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant() as inner) if size := _number(inner):
            return -size
        case ast.BinOp(ast.Constant() | ast.UnaryOp() as above, ast.Div(), ast.Constant() as below):
            first, second = _number(above), _number(below)
            return first / second if first and second else None
    return None


class Flow:
    """Follows values through statements, and adds to `found`, `texts`, `numbers` and `used` as it goes.

    The names of `answers` are everyone's, and so are kept. Outside functions, numbers are a student's own.
    `helpers` holds each other function, with the length of its text.
    """

    def __init__(self, answers: Collection[str], helpers: Mapping[str, tuple[ast.FunctionDef, int]]) -> None:
        self._kept = {name: _leaf(name) for name in answers}
        self._names = dict(_AT_THE_START)
        self._depth, self._helpers, self._followed = 0, dict(helpers), 0
        # The call that is being followed into a helper, and what the function in hand has returned.
        self._caller: ast.Call | None = None
        self._returned = _UNKNOWN
        self.found: list[Found] = []
        self.texts: list[ast.Constant] = []
        self.numbers: set[float] = set()
        self.used: set[str] = set()

    def run(self, statement: ast.stmt) -> None:
        names = self._names
        try:
            self._statement(statement)
        except RecursionError:
            self._names, self._depth, self._caller = names, 0, None

    def _node(self, label: str, node: Any, children: Sequence[Shape]) -> Shape:
        own = hash_of(label)
        if not children:
            return own, own, own, own, _LITERAL
        first, second, third, _, origins = zip(*children, strict=True)
        # Typed values, and arithmetic on them, are no evidence.
        if _DATA not in origins and not self._depth:
            return _CONSTANT
        two, three, four = hash((own, first)), hash((own, second)), hash((own, third))
        node = self._caller or node
        start, end = node.lineno, node.end_lineno
        self.found += (two, start, end), (three, start, end), (four, start, end)
        return own, two, three, four, _DATA

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                value = self._value(node.value)
                for target in node.targets:
                    self._bind(target, value, node.value if len(node.targets) == 1 else None)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
                self._names[name] = self._node("comprehension", node, [self._value(item)])
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "fit" | "sort"))):
                self._names[name] = self._value(node.value)
            case ast.Expr():
                self._value(node.value)
            case ast.Return():
                self._returned = self._value(node.value)
            case ast.AnnAssign(value=ast.expr() as given):
                self._bind(node.target, self._value(given))
            case ast.AugAssign():
                self._bind(node.target, self._operation(node, node.target, node.value))
            case ast.Import() | ast.ImportFrom():
                for each in node.names:
                    label = each.name.rpartition(".")[2]
                    self._names[each.asname or each.name.partition(".")[0]] = _leaf(label, _LIBRARY)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                outer = self._enter(node.args)
                for statement in node.body:
                    self._statement(statement)
                self._leave(outer)
            case ast.For():
                self._bind(node.target, self._node("each", node.iter, [self._value(node.iter)]))
                for statement in (*node.body, *node.orelse):
                    self._statement(statement)
            case ast.If() | ast.While() | ast.Assert():
                self._node(type(node).__name__, node.test, [self._value(node.test)])
                self._inside(node, but=node.test)
            case _:
                self._inside(node)

    def _inside(self, node: ast.AST, but: ast.AST | None = None) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child)
            elif not isinstance(child, ast.expr):
                self._inside(child)
            elif child is not but:
                self._value(child)

    def _enter(self, arguments: ast.arguments) -> dict[str, Shape]:
        listed = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
        outer = self._names
        self._names = outer | {each.arg: _leaf(f"argument {at}") for at, each in enumerate(listed)}
        self._depth += 1
        return outer

    def _leave(self, outer: dict[str, Shape]) -> None:
        self._names = outer
        self._depth -= 1

    def _bind(self, target: ast.expr, value: Shape, source: ast.expr | None = None) -> None:
        if isinstance(target, ast.Name):
            self._names[target.id] = value
        elif not isinstance(target, ast.Tuple | ast.List):
            self._node("store", target, [self._value(target), value])
        elif isinstance(source, ast.Tuple) and len(source.elts) == len(target.elts):
            for each, item in zip(target.elts, [self._value(each) for each in source.elts], strict=True):
                self._bind(each, item)
        else:
            for at, each in enumerate(target.elts):
                self._bind(each, self._node("index", target, [value, _leaf(repr(float(at)), _LITERAL)]))

    def _operation(self, node: ast.BinOp | ast.AugAssign, left: ast.expr, right: ast.expr) -> Shape:
        sides = [self._value(left), self._value(right)]
        if isinstance(node.op, ast.Add | ast.Mult):
            sides.sort()
        return self._node(type(node.op).__name__, node, sides)

    def _value(self, node: ast.expr | None) -> Shape:
        match node:
            case ast.Name():
                self.used.add(node.id)
                return self._kept.get(node.id) or self._names.get(node.id, _UNKNOWN)
            case ast.Constant():
                if isinstance(node.value, str):
                    self.texts.append(node)
                    return _TEXT
                return self._constant(node.value)
            case ast.UnaryOp() | ast.BinOp() if (number := _number(node)) is not None:
                return self._constant(number)
            case ast.Call():
                return self._call(node)
            case ast.BinOp():
                return self._operation(node, node.left, node.right)
            case ast.Attribute():
                owner = self._value(node.value)
                if owner[4] == _LIBRARY:
                    return _leaf(node.attr, _LIBRARY)
                # What an object of the student's own calls its fields is as free as any other name.
                is_own = isinstance(node.value, ast.Name) and node.value.id == "self"
                return _UNKNOWN if is_own else self._node(f".{node.attr}", node, [owner])
            case None:
                return _NONE
            case ast.Subscript():
                return self._node("index", node, [self._value(node.value), self._value(node.slice)])
            case ast.Slice():
                bounds = [self._value(each) for each in (node.lower, node.upper, node.step)]
                return self._node("slice", node, [_NONE if bounds[0] == _ZERO else bounds[0], *bounds[1:]])
            case ast.Tuple() | ast.List():
                return self._node("sequence", node, [self._value(each) for each in node.elts])
            case ast.Compare():
                sides = [self._value(each) for each in (node.left, *node.comparators)]
                return self._node(type(node.ops[0]).__name__, node, sides)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                outer = self._enter(node.args)
                body = self._value(node.body)
                self._leave(outer)
                return self._node("lambda", node, [body])
        inner = [self._value(each) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return self._node(type(getattr(node, "op", node)).__name__, node, inner)

    def _call(self, node: ast.Call) -> Shape:
        function, keywords = node.func, sorted(node.keywords, key=lambda each: each.arg or "")
        arguments = [self._value(each) for each in (*node.args, *(each.value for each in keywords))]
        if isinstance(function, ast.Attribute):
            owner, name = self._value(function.value), hash_of(function.attr)
            arguments = arguments if owner[4] == _LIBRARY else [owner, *arguments]
        else:
            name = self._value(function)[0]
            if getattr(function, "id", "") in self._helpers and self._followed < _MOST_FOLLOWED:
                return self._followed_into(node, arguments)
        if name in _CONVERSIONS and len(arguments) == 1:
            return arguments[0]
        if name == hash_of("len"):
            return self._node("index", node, [self._node(".shape", node, arguments), _ZERO])
        named = (each.arg for each in keywords if each.arg and each.arg not in _UNNAMED)
        return self._node(" ".join([_SYNONYMS.get(name) or str(name), *named]), node, arguments)

    def _followed_into(self, call: ast.Call, arguments: Sequence[Shape]) -> Shape:
        """The helper is out of reach meanwhile, in case it calls itself."""
        helper, length = self._helpers.pop(name := getattr(call.func, "id", ""))
        caller, self._caller, outer = self._caller, self._caller or call, self._enter(helper.args)
        self._names |= zip((each.arg for each in helper.args.args), arguments[: len(call.args)], strict=False)
        self._followed += length
        for statement in helper.body:
            self._statement(statement)
        self._leave(outer)
        self._caller, self._helpers[name] = caller, (helper, length)
        return self._returned

    def _constant(self, value: object) -> Shape:
        if not self._depth or (isinstance(value, int) and abs(value) >> 64):
            return _CONSTANT
        if isinstance(value, int | float) and not isinstance(value, bool):
            self.numbers.add(abs(value := float(value)))
        return _leaf(repr(value), _LITERAL)

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp) -> Shape:
        outer, self._names = self._names, dict(self._names)
        inner = []
        for loop in node.generators:
            self._bind(loop.target, self._node("each", loop.iter, [self._value(loop.iter)]))
            inner += [self._value(each) for each in loop.ifs]
        inner.append(self._value(node.value if isinstance(node, ast.DictComp) else node.elt))
        self._names = outer
        return self._node("comprehension", node, inner)
