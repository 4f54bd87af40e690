"""Expressions, and the conditions on which a path branches."""

import ast
import functools
import operator
from collections.abc import Sequence
from typing import Any

from chickensim.compiler.budget import LOWERING
from chickensim.compiler.frontend.desugar import COMPREHENSION, FunctionExpr, Imported
from chickensim.compiler.frontend.source import MISSING, imported_by
from chickensim.compiler.lowering import numbers, operators
from chickensim.compiler.lowering.attributes import get_attribute
from chickensim.compiler.lowering.builder import Builder, Path, aggregate
from chickensim.compiler.lowering.calls import call
from chickensim.compiler.lowering.constants import constant, original_of
from chickensim.compiler.lowering.functions import Keywords, Spread, call_runtime, escaping
from chickensim.compiler.lowering.iteration import iterator_of
from chickensim.compiler.lowering.program import Unsupported
from chickensim.compiler.lowering.reflection import instances_among
from chickensim.compiler.lowering.subscripts import get_item
from chickensim.compiler.lowering.types import (
    NONE,
    UNBOUND,
    Const,
    Opaque,
    Operand,
    Type,
    Union,
    fields_in,
    is_fixed_tuple,
    known,
    members_of,
)
from chickensim.compiler.lowering.variables import assign_variable, closure, read_variable
from chickensim.compiler.runtime import dicts, lists, sets, strings, tuples
from chickensim.compiler.runtime.ranges import Slice

OPERATIONS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}

Branches = tuple[list[Path], list[Path]]


def evaluate(builder: Builder, node: ast.expr) -> Operand:
    """Write the instructions for an expression, and return its value."""
    builder.program.budget.spend(LOWERING)
    outer, builder.node = builder.node, node
    value = _evaluate(builder, node)
    builder.node = outer
    return value


def _evaluate(builder: Builder, node: ast.expr) -> Operand:
    match node:
        case ast.Constant(value):
            return constant(builder, value)
        case ast.Name(name):
            return read_variable(builder, name)
        case ast.Attribute(owner, name):
            return get_attribute(builder, evaluate(builder, owner), mangled(builder, name))
        case ast.Subscript(owner, index):
            return get_item(builder, evaluate(builder, owner), evaluate(builder, index))
        case ast.Call():
            return _call(builder, node)
        case ast.BinOp(left, operation, right):
            return operators.binary(
                builder, OPERATIONS[type(operation)], evaluate(builder, left), evaluate(builder, right)
            )
        case ast.UnaryOp(ast.Not(), operand):
            return numbers.negation(builder, operators.truth(builder, evaluate(builder, operand)))
        case ast.UnaryOp(operation, operand):
            return operators.unary(builder, OPERATIONS[type(operation)], evaluate(builder, operand))
        case ast.Compare(left, comparisons, rights):
            return _chain(builder, evaluate(builder, left), list(zip(comparisons, rights, strict=True)))
        case ast.BoolOp(operation, values):
            return _short_circuit(builder, isinstance(operation, ast.Or), values)
        case ast.IfExp(test, body, orelse):
            yes, no = branch_on(builder, test)
            paths = builder.lower_after(yes, lambda: evaluate(builder, body))
            return builder.merge(paths + builder.lower_after(no, lambda: evaluate(builder, orelse)))
        case ast.NamedExpr(target, value):
            return assign_variable(builder, target.id, evaluate(builder, value))
        case ast.Slice(start, stop, step):
            return aggregate(Slice, [evaluate(builder, part) if part else NONE for part in (start, stop, step)])
        case ast.Tuple() | ast.List() | ast.Set():
            return _display(builder, node)
        case ast.Dict(keys, values):
            return _dictionary(builder, keys, values)
        case ast.JoinedStr(parts):
            return _formatted(builder, parts)
        case FunctionExpr():
            return closure(builder, node, [escaping(builder, evaluate(builder, default)) for default in node.defaults])
        case Imported():
            value = imported_by(builder.routine.function, node.statement).get(node.name, MISSING)
            if value is MISSING:
                raise Unsupported(f"{node.name} cannot be imported")
            assigned = {key[1] for key in builder.program.thawed if isinstance(key, tuple)}
            if any(alias.name in assigned for alias in node.statement.names):
                raise Unsupported("a variable that the bot assigns is imported inside a function")
            return constant(builder, value)
    raise Unsupported(f"this kind of expression ({type(node).__name__}) does not compile")


def mangled(builder: Builder, name: str) -> str:
    """Within a class, Python reads `self.__x` as `self._Class__x`."""
    if not name.startswith("__") or name.endswith("__"):
        return name
    *owners, _ = builder.routine.function.__qualname__.split(".")
    classes = [
        owner for owner, after in zip(owners, [*owners[1:], ""], strict=False) if "<locals>" not in (owner, after)
    ]
    return f"_{classes[-1].lstrip('_')}{name}" if classes else name


def _call(builder: Builder, node: ast.Call) -> Operand:
    callee = evaluate(builder, node.func)
    arguments = [_argument(builder, argument) for argument in node.args]
    keywords: dict[str, Operand] = {}
    for keyword in node.keywords:
        value = evaluate(builder, keyword.value)
        given = {keyword.arg: value} if keyword.arg else _keywords_in(builder, value)
        # The runtime lets the later one stand, as `partial` does.
        if builder.is_authored and given.keys() & keywords.keys():
            raise Unsupported("an argument is given twice")
        keywords |= given
    # Python calls `iter` on the first iterable of a generator expression at once, and leaves the rest for later.
    is_comprehension = isinstance(node.func, FunctionExpr) and node.func.name == COMPREHENSION
    if is_comprehension and callee.type.constructor.scope.is_generator:
        arguments = [iterator_of(builder, arguments[0])]
    starred = [isinstance(argument, ast.Starred) for argument in node.args]
    if not any(starred):
        return call(builder, callee, arguments, keywords)

    # A `*` of a tuple with a fixed length becomes plain arguments. Any other is left to the callee.
    def spread(*stars: Operand) -> Operand:
        given: list[Operand | Spread] = []
        waiting = iter(stars)
        for argument, is_starred in zip(arguments, starred, strict=True):
            value = next(waiting) if is_starred else argument
            if not is_starred:
                given.append(value)
            else:
                given += fields_in(value) if is_fixed_tuple(value.type) else [Spread(value)]
        return call(builder, callee, given, keywords)

    return builder.split_all(
        [argument for argument, is_starred in zip(arguments, starred, strict=True) if is_starred], spread
    )


def _keywords_in(builder: Builder, mapping: Operand) -> dict[str, Operand]:
    if isinstance(getattr(mapping.type, "constructor", None), Keywords):
        return dict(zip(mapping.type.constructor.names, fields_in(mapping), strict=True))
    original = original_of(builder, getattr(mapping.type, "value", None))
    if type(original) is not dict or not all(type(key) is str for key in original):
        raise Unsupported("`**` of a dictionary that is made in play does not compile")
    return {key: constant(builder, value) for key, value in original.items()}


def _argument(builder: Builder, node: ast.expr) -> Operand:
    if not isinstance(node, ast.Starred):
        return evaluate(builder, node)
    value = evaluate(builder, node.value)
    # It is read now, before any later argument can change it.
    return builder.split(
        value, lambda each: each if is_fixed_tuple(each.type) else call_runtime(builder, tuples.new_tuple, each)
    )


def _display(builder: Builder, node: ast.Tuple | ast.List | ast.Set) -> Operand:
    """A tuple, list or set that is written out, such as `[a, *rest]`."""
    is_starred = [isinstance(element, ast.Starred) for element in node.elts]
    if isinstance(node, ast.Set) and any(is_starred):
        made = call_runtime(builder, sets.new_set)
        for element, starred in zip(node.elts, is_starred, strict=True):
            value = evaluate(builder, element.value if isinstance(element, ast.Starred) else element)
            call_runtime(builder, sets.add_to_display, made, value, known(starred))
        return made
    items = [escaping(builder, _argument(builder, element)) for element in node.elts]
    if not any(is_starred) or (isinstance(node, ast.Tuple) and not builder.is_authored):
        pieces = (fields_in(item) if starred else [item] for item, starred in zip(items, is_starred, strict=True))
        whole = aggregate(tuple, [field for piece in pieces for field in piece])
    else:
        runs = (item if starred else aggregate(tuple, [item]) for item, starred in zip(items, is_starred, strict=True))
        whole = call_runtime(builder, lists.joined, *runs)
        if isinstance(node, ast.List):
            return whole
    if isinstance(node, ast.Tuple):
        return whole if is_fixed_tuple(whole.type) else call_runtime(builder, tuples.holding, whole)
    if isinstance(node, ast.List):
        return call_runtime(builder, lists.new_list, whole)
    # Python may fold a display with no names in it into a frozenset, which can change its order.
    is_literal = not any(isinstance(part, ast.Name) for part in ast.walk(node))
    return call_runtime(builder, sets.displayed, whole, known(is_literal))


def _dictionary(builder: Builder, keys: list[ast.expr | None], values: list[ast.expr]) -> Operand:
    made = call_runtime(builder, dicts.empty_dict)
    for key, value in zip(keys, values, strict=True):
        if key is None:
            call_runtime(builder, dicts.add_mapping, made, evaluate(builder, value))
        else:
            pair = [escaping(builder, evaluate(builder, part)) for part in (key, value)]
            operators.call_special(builder, "__setitem__", made, *pair)
    return made


def _formatted(builder: Builder, parts: list[ast.expr]) -> Operand:
    """An f-string. Its content is known only if it has few pieces, and otherwise it is opaque."""
    pieces = [_piece_of_text(builder, part) for part in parts]
    if all(isinstance(piece.type, Const) for piece in pieces):
        return known("".join(piece.type.value for piece in pieces))
    if len(pieces) > strings.MOST_JOINED:
        return Operand(Opaque(str))
    return functools.reduce(functools.partial(call_runtime, builder, strings.joined), pieces)


def _piece_of_text(builder: Builder, part: ast.expr) -> Operand:
    if not isinstance(part, ast.FormattedValue):
        return evaluate(builder, part)
    value = evaluate(builder, part.value)
    spec = evaluate(builder, part.format_spec) if part.format_spec else known("")
    if not isinstance(spec.type, Const):
        raise Unsupported("a format that is worked out in play does not compile")
    if part.conversion != -1:
        value = call_runtime(builder, strings.shown, value)
    if isinstance(value.type, Const) and value.type.is_scalar:
        return operators.folded(builder, format, value.type.value, spec.type.value)
    return call_runtime(builder, strings.formatted, value, spec)


def _compare(builder: Builder, comparison: ast.cmpop, left: Operand, right: Operand) -> Operand:
    if type(comparison) in OPERATIONS:
        return operators.binary(builder, OPERATIONS[type(comparison)], left, right)
    if isinstance(comparison, ast.In | ast.NotIn):
        holds = operators.contains(builder, right, left)
    elif right.type is NONE.type:
        holds = builder.is_among(left, [member for member in members_of(left.type) if member is NONE.type])
    else:
        holds = operators.identity(builder, left, right)
    return holds if isinstance(comparison, ast.In | ast.Is) else numbers.negation(builder, holds)


def _chain(builder: Builder, left: Operand, links: list[tuple[ast.cmpop, ast.expr]]) -> Operand:
    """`a < b < c`, which evaluates `b` once, and `c` only if need be."""
    (comparison, node), *rest = links
    right = evaluate(builder, node)
    result = _compare(builder, comparison, left, right)
    if not rest:
        return result
    return builder.if_else(operators.truth(builder, result), lambda: _chain(builder, right, rest), lambda: result)


def _short_circuit(builder: Builder, is_or: bool, nodes: list[ast.expr]) -> Operand:
    """The value of `and` or `or`, which is one of its operands."""
    value = evaluate(builder, nodes[0])
    if len(nodes) == 1:
        return value
    yes, no = _test(builder, nodes[0], value)
    settled, continuing = (yes, no) if is_or else (no, yes)
    # If `a or b` gives `a`, then that is not None.
    present = [member for member in members_of(value.type) if not (is_or and member is NONE.type)]
    paths = builder.lower_after(settled, lambda: builder.narrow(value, present or [value.type]))
    return builder.merge(paths + builder.lower_after(continuing, lambda: _short_circuit(builder, is_or, nodes[1:])))


def branch_on(builder: Builder, test: ast.expr) -> Branches:
    """The paths on which a condition holds, and those on which it does not.

    Each path knows what the condition says of types. After `if best is not None and best > 3`, None has gone from the
    union of `best`. So `not`, `and` and `or` are followed here as branches, and are never worked out as values.
    """
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yes, no = branch_on(builder, test.operand)
        return no, yes
    if not isinstance(test, ast.BoolOp):
        return _test(builder, test, evaluate(builder, test))
    settled: list[Path] = []
    continuing = [builder.path()]
    for part in test.values:
        arms: list[Branches] = []
        builder.lower_after(continuing, lambda: arms.append(branch_on(builder, part)))  # noqa: B023
        yes, no = arms[0] if arms else ([], [])
        settled += yes if isinstance(test.op, ast.Or) else no
        continuing = no if isinstance(test.op, ast.Or) else yes
    return (settled, continuing) if isinstance(test.op, ast.Or) else (continuing, settled)


def _test(builder: Builder, test: ast.expr, value: Operand) -> Branches:
    name, if_true, if_false = _refinement(builder, test)
    yes, no = builder.branch(operators.truth(builder, value))
    return [_refined(builder, path, name, if_true) for path in yes], [
        _refined(builder, path, name, if_false) for path in no
    ]


def _refinement(builder: Builder, test: ast.expr) -> tuple[str, Sequence[Type], Sequence[Type]]:
    """A variable, with the types that it can have if a test is true, and if it is false."""
    match test:
        case ast.Name(name) | ast.NamedExpr(ast.Name(name)) if members := _union_members(builder, name):
            return name, [member for member in members if member is not NONE.type], members
        case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as comparison], [ast.Constant(None)]):
            members = _union_members(builder, name)
            arms = (
                [member for member in members if member is NONE.type],
                [member for member in members if member is not NONE.type],
            )
            return (name, *arms) if isinstance(comparison, ast.Is) else (name, arms[1], arms[0])
        case ast.Call(ast.Name("isinstance") as function, [ast.Name(name), classes]) if members := _union_members(
            builder, name
        ):
            is_simple = not any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(classes))
            if is_simple and evaluate(builder, function).type is Const(isinstance):
                chosen = instances_among(builder, members, evaluate(builder, classes))
                return name, chosen, [member for member in members if member not in chosen]
    return "", (), ()


def _union_members(builder: Builder, name: str) -> list[Type]:
    kind = builder.variables.get(name, UNBOUND).type
    return [member for member in kind.members if member is not UNBOUND.type] if isinstance(kind, Union) else []


def _refined(builder: Builder, path: Path, name: str, members: Sequence[Type]) -> Path:
    """The same path, on which a variable has only some of its types."""
    if not members:
        return path
    builder.block = path.block
    return path._replace(variables={**path.variables, name: builder.narrow(path.variables[name], members)})
