"""Finds the syntax tree of a live function."""

import ast
import copy
import functools
import linecache
from types import FunctionType
from typing import Any

from chickensim.compiler.frontend.program import function_def


@functools.lru_cache(maxsize=64)
def _definitions_by_line(text: str) -> dict[int, list[ast.FunctionDef | ast.Lambda]]:
    found: dict[int, list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            found.setdefault(line, []).append(node)
    return found


def definition_of(function: FunctionType) -> ast.FunctionDef | None:
    code = function.__code__
    try:
        on_line = _definitions_by_line("".join(linecache.getlines(code.co_filename))).get(code.co_firstlineno, [])
    except SyntaxError:
        return None
    parameters = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    matching = [
        node
        for node in on_line
        if getattr(node, "name", "<lambda>") == code.co_name and [arg.arg for arg in arguments_of(node)] == parameters
    ]
    if len(matching) != 1:
        return None
    node = copy.deepcopy(matching[0])
    body: list[Any] = node.body if isinstance(node.body, list) else [ast.copy_location(ast.Return(node.body), node)]
    return ast.copy_location(function_def("", node.args, body), node)


def arguments_of(node: ast.FunctionDef | ast.Lambda) -> list[ast.arg]:
    return [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
