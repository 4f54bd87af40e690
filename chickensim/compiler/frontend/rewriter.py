"""What the passes over a bot's syntax tree share."""

import ast
import itertools
from typing import Any

from chickensim.compiler.frontend.program import Program


def named(identifier: str, context: ast.expr_context | None = None) -> ast.Name:
    return ast.Name(identifier, context or ast.Load())


def assignment(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([named(name, ast.Store())], value)


class Rewriter(ast.NodeTransformer):
    def __init__(self, program: Program) -> None:
        self.program = program
        self.counter = itertools.count()

    def callee(self, node: ast.AST) -> Any:
        """The outside function that a node calls, if it is a call without `*` or `**`."""
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            return None
        if any(isinstance(arg, ast.Starred) for arg in node.args) or not all(keyword.arg for keyword in node.keywords):
            return None
        value = self.program.bindings.get(node.func.id)
        return value if callable(value) else None

    def outside(self, value: object) -> ast.Name:
        return named(self.program.bind(value))

    def call(self, function: object, *arguments: ast.expr) -> ast.Call:
        return ast.Call(self.outside(function), list(arguments), [])

    def fresh(self) -> str:
        return f"{type(self).__name__.lower()}__{next(self.counter)}"

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        if result is not node:
            for made in result if isinstance(result, list) else [result]:
                for part in ast.walk(made):
                    if not hasattr(part, "lineno"):
                        ast.copy_location(part, node)
        return result
