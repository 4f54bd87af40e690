"""Finds randomness that the run's seed does not govern, by name, before a bot plays."""

import ast
import inspect
from types import FunctionType
from typing import Any

from chickensim.bot.randomness import refusal
from chickensim.compiler.frontend.source import MISSING, definition_of, imported_by, resolve_name
from chickensim.errors import InputError


def refuse_unrepeatable(function: FunctionType) -> None:
    """Raises InputError, with the line."""
    definition = definition_of(function)
    if definition is None:
        return
    body = definition.body if isinstance(definition.body, list) else [definition.body]
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = dict.fromkeys([*function.__code__.co_varnames, *function.__code__.co_cellvars], MISSING)
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names |= imported_by(function, node)
        elif isinstance(node, ast.arg) or isinstance(getattr(node, "ctx", None), ast.Store):
            names.setdefault(getattr(node, "arg", None) or getattr(node, "id", ""), MISSING)

    def value_of(node: ast.AST) -> Any:
        if isinstance(node, ast.Name):
            return names[node.id] if node.id in names else resolve_name(function, node.id)
        if not isinstance(node, ast.Attribute) or (owner := value_of(node.value)) is MISSING:
            return MISSING
        return (
            getattr(owner, node.attr, MISSING)
            if inspect.ismodule(owner)
            else inspect.getattr_static(owner, node.attr, MISSING)
        )

    for node in nodes:
        named = node.func if isinstance(node, ast.Call) else node
        seeded = not isinstance(node, ast.Call) or bool(node.args or node.keywords)
        if (value := value_of(named)) is not MISSING and (reason := refusal(value, ast.unparse(named), seeded)):
            raise InputError(f"{function.__code__.co_filename}:{getattr(node, 'lineno', 1)}: {reason}")
