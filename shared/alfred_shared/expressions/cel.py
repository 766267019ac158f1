"""CEL by cel-python, with one change: every number is an exact decimal, never a binary float."""

import logging
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal, localcontext
from typing import Any

from celpy import celtypes
from celpy.celparser import CELParseError, CELParser
from celpy.evaluation import Activation, CELEvalError, Evaluator, base_functions

from alfred_shared.contracts.base_model import Json
from alfred_shared.values import plain_decimal

MAX_CHARACTERS = 2000
MAX_DEPTH = 150
"""Of the syntax tree, in which a pair of brackets takes about ten levels."""
MAX_STEPS = 200_000
MAX_SIZE = 100_000
"""Of a text or list that `+` makes."""

_ARITHMETIC = Context(prec=34, Emax=30, Emin=-30)
_MACROS = frozenset({"all", "exists", "exists_one", "filter", "map"})
_KINDS = ((Decimal, "a number"), (str, "text"), (list, "a list"), (dict, "a map"))

# Its debug records hold the values of variables.
logging.getLogger("celpy").setLevel(logging.CRITICAL)


class _TooCostly(Exception):
    """Unlike the errors of CEL, no operator can absorb it."""


class Expression:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"is longer than {MAX_CHARACTERS} characters")
        try:
            self._tree = CELParser().parse(text)
        except CELParseError as error:
            raise ValueError(f"is not valid CEL, at line {error.line}:{error.column}") from None
        self.members: dict[str, set[str]] = defaultdict(set)
        """By variable, the members that it reads."""
        self.guarded: set[str] = set()
        """The members that it tests with `has()`."""
        self._inspect(self._tree, frozenset(), 0)
        self.members = dict(self.members)

    @property
    def fields(self) -> list[str]:
        return sorted(self.members.get("doc", ()))

    @property
    def columns(self) -> list[str]:
        return sorted(self.members.get("line", ()))

    def evaluate(self, **variables: Json) -> Decimal | str | bool | None:
        """Return its value. Raises `ValueError` with the reason why it has none."""
        values = {name: _to_cel(value) for name, value in variables.items()}
        evaluator = _Evaluator(self._tree, Activation(vars=values, functions=_FUNCTIONS), [0])
        try:
            with localcontext(_ARITHMETIC):
                value: object = evaluator.evaluate()
                value = +value if isinstance(value, Decimal) else value
        except (CELEvalError, TypeError, LookupError) as error:
            raise ValueError(str(error.args[0])[:200]) from None
        except _TooCostly:
            raise ValueError("it takes too many steps, or makes too long a text or list") from None
        except ArithmeticError:
            raise ValueError("it divides by zero, or a number is not valid or too large") from None
        if isinstance(value, celtypes.BoolType):
            return bool(value)
        if value is None or isinstance(value, Decimal):
            return value
        if isinstance(value, str):
            return str.__str__(value)
        raise ValueError("its value is not a number, text, true, false or null")

    def _inspect(self, node: Any, bound: frozenset[str], depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ValueError("is nested too deep")
        children = [child for child in node.children if not isinstance(child, str)]
        name = next((str(child) for child in node.children if isinstance(child, str)), "")
        if node.data == "member_dot" and (variable := _variable(children[0])):
            if variable not in bound:
                self.members[variable].add(name)
            return
        if node.data == "member_dot_arg" and name in _MACROS:
            arguments = children[1].children if len(children) > 1 else []
            if len(arguments) != 2 or not (variable := _variable(arguments[0])):
                raise ValueError(f"{name} takes a name and an expression")
            self._inspect(children[0], bound, depth + 1)
            self._inspect(arguments[1], bound | {variable}, depth + 1)
            return
        if node.data == "ident_arg" and name == "has":
            self.guarded.update(str(each.children[1]) for each in node.find_data("member_dot"))
        elif node.data in ("ident_arg", "member_dot_arg") and name not in _FUNCTIONS:
            raise ValueError(f"there is no function {name}")
        if node.data == "ident" and name == "reply" and name not in bound:
            self.members.setdefault(name, set())  # No field is read for it, so it may stand whole.
        elif node.data in ("ident", "dot_ident", "dot_ident_arg") and name not in bound:
            raise ValueError(f'{name} is not known; a field is doc.{name}, and text is "{name}"')
        for child in children:
            self._inspect(child, bound, depth + 1)


def _variable(node: Any) -> str | None:
    """Return the name, if the node is nothing but a name."""
    while node.data != "ident":
        if len(node.children) != 1 or isinstance(node.children[0], str):
            return None
        node = node.children[0]
    return str(node.children[0])


class _Evaluator(Evaluator):
    def __init__(self, ast: Any, activation: Activation, steps: list[int]) -> None:
        super().__init__(ast, activation)
        self._steps = steps

    def sub_evaluator(self, ast: Any) -> Evaluator:
        return _Evaluator(ast, self.activation, self._steps)

    def visit_children(self, tree: Any) -> Any:
        self._steps[0] += 1
        if self._steps[0] > MAX_STEPS:
            raise _TooCostly
        return super().visit_children(tree)

    def literal(self, tree: Any) -> Any:
        token = tree.children[0]
        if token.type == "FLOAT_LIT":
            return Decimal(token.value)
        value = super().literal(tree)
        return Decimal(int(value)) if token.type in ("INT_LIT", "UINT_LIT") else value


def _to_cel(value: Json) -> Any:
    if isinstance(value, dict):
        return celtypes.MapType({celtypes.StringType(k): _to_cel(v) for k, v in value.items()})
    if isinstance(value, list):
        return celtypes.ListType(map(_to_cel, value))
    if isinstance(value, bool):
        return celtypes.BoolType(value)
    if isinstance(value, int | float):
        return Decimal(str(value))
    return celtypes.StringType(value) if isinstance(value, str) else value


def _kind(value: object) -> str:
    return next((name for kind, name in _KINDS if isinstance(value, kind)), "true or false")


def _first_error(*values: object) -> CELEvalError | None:
    return next((value for value in values if isinstance(value, CELEvalError)), None)


def _strict(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Refuse operands of two kinds, so that `doc.rate == "19"` is an error and not just false."""

    def apply(left: Any, right: Any) -> Any:
        if error := _first_error(left, right):
            return error
        if left is None or right is None:
            left, right = (None if side is None else "not null" for side in (left, right))
        elif _kind(left) != _kind(right):
            return CELEvalError(f"it mixes {_kind(left)} and {_kind(right)}")
        return _to_cel(operation(left, right))

    return apply


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, str | list) and len(left) + len(right) > MAX_SIZE:
        raise _TooCostly
    return left + right


def _among(item: Any, container: Any) -> Any:
    if isinstance(container, CELEvalError):
        return container
    results = [_strict(operator.eq)(item, each) for each in container]
    return _first_error(item, *results) or celtypes.BoolType(any(results))


def _item(container: Any, key: Any) -> Any:
    if error := _first_error(container, key):
        return error
    if isinstance(container, dict):
        return dict.__getitem__(container, key)
    if not isinstance(key, Decimal) or key < 0 or key % 1:
        raise IndexError(key)
    return container[int(key)]


def _number(value: Any) -> Decimal:
    if not (number := +Decimal(value)).is_finite():
        raise ArithmeticError
    return number


def _round(number: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _text(value: Any) -> Any:
    if isinstance(value, celtypes.BoolType):
        value = "true" if value else "false"
    if not isinstance(value, Decimal | str):
        raise TypeError
    return celtypes.StringType(plain_decimal(+value) if isinstance(value, Decimal) else value)


_FUNCTIONS: Mapping[str, Any] = {
    "_==_": _strict(operator.eq),
    "_!=_": _strict(operator.ne),
    "_+_": _strict(_add),
    "_in_": _among,
    "_[_]": _item,
    "size": lambda value: Decimal(len(value)),
    "string": _text,
    "number": _number,
    "int": lambda value: _number(value).to_integral_value(ROUND_DOWN),
    "round": _round,
    "abs": lambda number: number.copy_abs(),
    "sum": lambda numbers: sum(numbers, Decimal(0)),
    "lower": lambda text: celtypes.StringType(text.lower()),
    **{name: base_functions[name] for name in ("contains", "startsWith", "endsWith", "matches")},
}
