"""Finds the syntax tree of a live function, and the values that its outside names stand for."""

import ast
import builtins
import functools
import linecache
from types import CellType, CodeType, FunctionType, MemberDescriptorType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda

MISSING: Any = object()


def text_of(function: FunctionType) -> str:
    return "".join(linecache.getlines(function.__code__.co_filename))


def definition_of(function: FunctionType) -> Definition | None:
    """The tree is shared, so it must be copied before it is changed."""
    code = function.__code__
    try:
        on_line = _definitions_by_line(text_of(function)).get(code.co_firstlineno, [])
    except SyntaxError:
        return None
    parameters = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    matching: list[Any] = [
        node
        for node in on_line
        if getattr(node, "name", "<lambda>") == code.co_name
        and [arg.arg for arg in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)] == parameters
    ]
    if len(matching) > 1:
        # Of lambdas within each other, the innermost that holds all the code.
        matching = [node for node in matching if isinstance(node, ast.Lambda) and _holds(node.body, code)][-1:]
    return matching[0] if matching else None


@functools.lru_cache(maxsize=128)
def _definitions_by_line(text: str) -> dict[int, list[Definition]]:
    found: dict[int, list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, Definition):
            line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            found.setdefault(line, []).append(node)
    return found


def _holds(body: Any, code: CodeType) -> bool:
    """Whether the body of a lambda is the one that some code was compiled from, going by their columns."""
    spans: list[Any] = [((line, start), (last, end)) for line, last, start, end in code.co_positions() if end]
    first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    inside = [first <= start and end <= last for start, end in spans]
    around = [start <= first and last <= end for start, end in spans]
    return any(inside) and all(map(max, inside, around))


def resolve_name(function: FunctionType, name: str) -> Any:
    """What a name that is not local stands for, or MISSING."""
    code = function.__code__
    if name in code.co_freevars and function.__closure__:
        return contents_of(function.__closure__[code.co_freevars.index(name)])
    if name in function.__globals__:
        return function.__globals__[name]
    return getattr(function, "__builtins__", vars(builtins)).get(name, MISSING)


def contents_of(cell: CellType) -> Any:
    """MISSING if it is empty."""
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def imported_by(function: FunctionType, statement: ast.Import | ast.ImportFrom) -> dict[str, Any]:
    """The names that an import inside a function binds. None are bound if it fails."""
    names: dict[str, Any] = {}
    try:
        exec(compile(ast.Module([statement], []), "<import>", "exec"), function.__globals__, names)
    except Exception:
        return {}
    return names


def class_member(cls: type, name: str) -> Any:
    """A class's attribute as it is stored, before any descriptor acts, or MISSING."""
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), MISSING)


def fields_of(instance: object) -> dict[str, Any]:
    """An instance's own attributes, whether in its dictionary or in slots."""
    cls: Any = type(instance)
    filled = {name: getattr(instance, name) for name in _slots_of(cls) if hasattr(instance, name)}
    return filled | getattr(instance, "__dict__", {})


@functools.lru_cache(maxsize=64)
def _slots_of(cls: type) -> list[str]:
    return [name for base in cls.__mro__ for name, member in vars(base).items() if type(member) is MemberDescriptorType]
