"""Moves inner functions to the top level, with the variables that they read as extra arguments."""

import ast
import itertools
from collections.abc import Callable, Iterable

from chickensim.compiler.frontend.program import (
    BINDING_PREFIX,
    PREFIX,
    Function,
    Program,
    Uncompilable,
    function_def,
    located,
)
from chickensim.compiler.runtime import support


def free_names(nodes: Iterable[ast.AST]) -> set[str]:
    """The local variables that these nodes read but do not bind."""
    read: set[str] = set()
    bound: set[str] = set()
    for part in (part for node in nodes for part in ast.walk(node)):
        if isinstance(part, ast.Name):
            (read if isinstance(part.ctx, ast.Load) else bound).add(part.id)
        elif isinstance(part, ast.arg):
            bound.add(part.arg)
        elif isinstance(part, ast.FunctionDef | ast.MatchAs) and part.name:
            bound.add(part.name)
    return {name for name in read - bound if not name.startswith(PREFIX)}


def lift_inner_functions(function: Function, program: Program) -> list[Function]:
    remover = _Remover(function)
    remover.generic_visit(function.tree)
    inner = remover.removed
    needs = {name: free_names([tree]) for name, tree in inner.items()}
    bound = {
        name: {part.arg for part in ast.walk(tree) if isinstance(part, ast.arg)} | _stored(tree)
        for name, tree in inner.items()
    }
    for _ in inner:
        for name in inner:
            needs[name] |= {need for callee in needs[name] & inner.keys() for need in needs[callee]} - bound[name]
    extras = {name: sorted(names - inner.keys()) for name, names in needs.items()}
    lifted_names = {name: f"{function.tree.name}_{index}" for index, name in enumerate(inner)}

    caller = _Caller(function, program, inner, extras, lifted_names)
    for tree in [function.tree, *inner.values()]:
        caller.generic_visit(tree)
    for name, tree in inner.items():
        tree.name = lifted_names[name]
        tree.args.args[:0] = map(ast.arg, extras[name])
        program.spellings[tree.name] = name
    return [Function(tree, function.source) for tree in inner.values()]


def _stored(tree: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(tree) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


def _replace_handed_functions(call: ast.Call, replace: Callable[[ast.expr], ast.expr]) -> None:
    """Apply `replace` to the arguments of a call to `play_out` or to one of the bot's own functions."""
    match call.func:
        case ast.Attribute(attr="play_out"):
            pass
        case ast.Name(name) if not name.startswith(BINDING_PREFIX):
            pass
        case _:
            return
    call.args = [replace(argument) for argument in call.args]
    for keyword in call.keywords:
        keyword.value = replace(keyword.value)


class _Remover(ast.NodeTransformer):
    def __init__(self, function: Function) -> None:
        self.source = function.source
        self.counter = itertools.count()
        self.removed: dict[str, ast.FunctionDef] = {}

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        self.generic_visit(node)
        if node.name in self.removed:
            raise Uncompilable(self.source, node.lineno, f"'{node.name.split('__')[0]}' is defined twice; rename one")
        if free_names(node.args.defaults):
            raise Uncompilable(self.source, node.lineno, "an inner function's default must be a constant")
        self.removed[node.name] = node
        return ast.copy_location(ast.Pass(), node)

    def _named(self, node: ast.expr) -> ast.expr:
        if not isinstance(node, ast.Lambda):
            return node
        name = f"lambda__{next(self.counter)}"
        self.visit(ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], node), node))
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        _replace_handed_functions(node, self._named)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=ast.Lambda(arguments, body)):
                tree = function_def(name, arguments, [ast.copy_location(ast.Return(body), node)])
                return self.visit_FunctionDef(ast.copy_location(tree, node))
        return self.generic_visit(node)


class _Caller(ast.NodeTransformer):
    def __init__(
        self,
        function: Function,
        program: Program,
        inner: dict[str, ast.FunctionDef],
        extras: dict[str, list[str]],
        lifted_names: dict[str, str],
    ) -> None:
        self.source, self.inner, self.extras, self.lifted_names = function.source, inner, extras, lifted_names
        self.program = program

    def _handed_over(self, node: ast.expr) -> ast.expr:
        if not (isinstance(node, ast.Name) and self.extras.get(node.id)):
            return node
        captured = ast.Tuple([ast.Name(extra, ast.Load()) for extra in self.extras[node.id]], ast.Load())
        maker, lifted = self.program.bind(support.closure), self.lifted_names[node.id]
        return located(ast.Call(ast.Name(maker, ast.Load()), [ast.Name(lifted, ast.Load()), captured], []), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        _replace_handed_functions(node, self._handed_over)
        if isinstance(node.func, ast.Name) and node.func.id in self.inner:
            name = node.func.id
            renamed = {arg.arg.rpartition("__")[0]: arg.arg for arg in self.inner[name].args.args}
            for keyword in node.keywords:
                keyword.arg = renamed.get(keyword.arg or "", keyword.arg)
            node.func.id = self.lifted_names[name]
            node.args[:0] = (located(ast.Name(extra, ast.Load()), node) for extra in self.extras[name])
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.inner:
            if self.extras[node.id] or not isinstance(node.ctx, ast.Load):
                reason = (
                    "an inner function that reads outer variables compiles only when it is called or is an argument"
                )
                raise Uncompilable(self.source, node.lineno, reason)
            node.id = self.lifted_names[node.id]
        return node
