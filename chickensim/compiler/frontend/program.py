"""A bot as the compiler sees it: syntax trees, and the values that their outside names stand for."""

import ast
from dataclasses import dataclass, field
from typing import TypeVar

N = TypeVar("N", bound=ast.AST)

PREFIX = "_cs_"
BINDING_PREFIX = f"{PREFIX}value"


class Uncompilable(Exception):
    """Why a bot cannot be compiled. `source` indexes `Program.sources`, so that a cached reason fits a moved file."""

    def __init__(self, source: int, line: int, reason: str) -> None:
        super().__init__(source, line, reason)
        self.source, self.line, self.reason = source, line, reason


@dataclass
class Function:
    tree: ast.FunctionDef
    source: int
    inline: bool = False


@dataclass
class Program:
    """In `functions`, a name that starts with PREFIX is a binding or another function. Any other is a local, and no
    inner scope shares a name with one around it, so code can move between scopes."""

    entry = f"{PREFIX}entry"

    functions: list[Function] = field(default_factory=list)
    bindings: dict[str, object] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)  # how the author wrote each outside name
    sources: list[str] = field(default_factory=list)
    first_line: int = 1
    obstacle: Uncompilable | None = None

    def bind(self, value: object, spelling: str = "") -> str:
        for name, bound in self.bindings.items():
            if bound is value:
                return name
        name = f"{BINDING_PREFIX}{len(self.bindings)}"
        self.bindings[name] = value
        self.spellings[name] = spelling or getattr(value, "__name__", "a value")
        return name

    def place(self, obstacle: Uncompilable) -> str:
        return f"{self.sources[obstacle.source]}:{obstacle.line}"


def located(node: N, place: ast.AST) -> N:
    """Put generated code on the line that it stands for, so that an error in it points there."""
    for part in ast.walk(node):
        ast.copy_location(part, place)
    return node


def function_def(name: str, arguments: ast.arguments, body: list[ast.stmt]) -> ast.FunctionDef:
    tree = ast.parse("def f(): pass").body[0]
    assert isinstance(tree, ast.FunctionDef)
    tree.name, tree.args, tree.body = name, arguments, body
    return tree
