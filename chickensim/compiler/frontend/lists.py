"""Settles the types of local lists and sets, which Python lets change as it goes and numba does not."""

import ast
import collections
import copy

from chickensim.compiler.frontend.program import Program
from chickensim.compiler.frontend.rewriter import Rewriter, assignment, named
from chickensim.compiler.runtime import support


class Lists(Rewriter):
    def __init__(self, program: Program, function: ast.FunctionDef) -> None:
        super().__init__(program)
        self.values: dict[str, list[ast.expr | None]] = collections.defaultdict(list)  # None if it cannot be told
        assigned = {node.targets[0]: node.value for node in ast.walk(function) if isinstance(node, ast.Assign)}
        self.written: set[str] = set()
        for node in ast.walk(function):
            match node:
                case ast.Name(name, ast.Store()):
                    self.values[name].append(assigned.get(node))
                case ast.arg(name):
                    self.values[name].append(None)
                case ast.Subscript(ast.Name(name), index, ast.Store()) if not isinstance(index, ast.Slice):
                    self.written.add(name)

    def _may_widen(self, name: str) -> bool:
        """Whether this is a list such as `[0] * 10`, which is written to and so may come to hold floats."""
        return name in self.written and len(self.values[name]) == 1 and _is_new_list(self.values[name][0])

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        match node.targets:
            case [ast.Name(name)] if self._may_widen(name):
                items = self.fresh()
                empty = assignment(name, ast.List([], ast.Load()))
                return [assignment(items, node.value), empty, _method_call(name, "extend", named(items))]
            case [ast.Name(name)] if len(self.values[name]) > 1:
                node.value = self._listed(node.value)
            case [ast.Subscript(ast.Name(name), index)] if self._may_widen(name) and not isinstance(index, ast.Slice):
                return [self._shown(name, node.value), node]
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        match node.target:
            case ast.Subscript(ast.Name(name), index) if self._may_widen(name) and not isinstance(index, ast.Slice):
                return [self._shown(name, ast.BinOp(ast.Constant(0), node.op, node.value)), node]
            case ast.Name(name) if isinstance(node.op, ast.BitOr) and self._starts_as_a_set(name):
                return _method_call(name, "update", node.value)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        node.values = list(map(self._listed, node.values))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        self.generic_visit(node)
        node.body, node.orelse = self._listed(node.body), self._listed(node.orelse)
        return node

    def _starts_as_a_set(self, name: str) -> bool:
        return any(value and self.callee(value) is set for value in self.values[name])

    def _shown(self, name: str, item: ast.expr) -> ast.stmt:
        """numba widens a list's type for what is appended, and not for what is stored."""
        return ast.If(self.call(support.never), [_method_call(name, "append", copy.deepcopy(item))], [])

    def _listed(self, value: ast.expr) -> ast.expr:
        """In `doubles or view.moves`, both must be lists."""
        stands_for = self.values[value.id] if isinstance(value, ast.Name) else [value]
        match stands_for:
            case [ast.Attribute(attr="moves" | "wanted")]:
                return ast.fix_missing_locations(ast.copy_location(self.call(list, value), value))
        return value


def _is_new_list(value: ast.expr | None) -> bool:
    match value:
        case ast.BinOp(ast.List([ast.Constant(int())]), ast.Mult()) | ast.ListComp(ast.Constant(int())):
            return True
        case ast.List([ast.Constant(int()), *_]):
            return True
    return False


def _method_call(name: str, method: str, argument: ast.expr) -> ast.stmt:
    return ast.Expr(ast.Call(ast.Attribute(named(name), method, ast.Load()), [argument], []))
