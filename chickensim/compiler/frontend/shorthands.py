"""Spells out short forms, so that every key is a lambda and every lazy sequence a generator expression."""

import ast
import copy
import itertools
import operator

import numpy as np

from chickensim.compiler.frontend.constants import package_of
from chickensim.compiler.frontend.program import located
from chickensim.compiler.frontend.rewriter import Rewriter, named
from chickensim.compiler.runtime import support

_OF_PAIRS = (itertools.combinations, itertools.permutations, itertools.product)
_NUMPY_TYPES = ((int, np.int64), (float, np.float64), (bool, np.bool_))


class Shorthands(Rewriter):
    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name() as items, "sort"), [], [_, *_] as keywords):
                whole = ast.Subscript(copy.copy(items), ast.Slice(), ast.Store())
                return ast.Assign([whole], self.visit(located(ast.Call(self.outside(sorted), [items], keywords), node)))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = self.callee(node)
        if callee in (max, min, sorted):
            for keyword in node.keywords:
                if keyword.arg == "key" and not isinstance(keyword.value, ast.Lambda | ast.Constant):
                    item = self.fresh()
                    arguments = ast.arguments([], [ast.arg(item)], None, [], [], None, [])
                    keyword.value = located(ast.Lambda(arguments, self._applied(keyword.value, item)), node)
        elif callee in (map, filter) and len(node.args) == 2:
            function, items = node.args
            item = self.fresh()
            if isinstance(function, ast.Lambda) and len(function.args.args) == 1:
                item, applied = function.args.args[0].arg, function.body
            else:
                applied = named(item) if isinstance(function, ast.Constant) else self._applied(function, item)
            element, conditions = (applied, []) if callee is map else (named(item), [applied])
            return ast.GeneratorExp(element, [ast.comprehension(named(item, ast.Store()), items, conditions, 0)])
        elif callee is pow and len(node.args) == 2:
            node.func = located(self.outside(support.power), node)
        elif callee is reversed:
            node.func = located(self.outside(support.backwards), node)
        elif callee in _OF_PAIRS and not node.keywords and len(node.args) == 2:
            return self._pairs(node, callee)
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "view" and not self._is_given_a_class(node):
            node.func.attr = "_view"
        self._name_numpy_types(node, callee)
        return node

    def _is_given_a_class(self, node: ast.Call) -> bool:
        """As `array.view(np.uint8)` is, and `world.view(seat)` is not."""
        return any(isinstance(self.program.bindings.get(getattr(arg, "id", "")), type) for arg in node.args)

    def _pairs(self, node: ast.Call, callee: object) -> ast.expr:
        first, second = node.args
        if callee is itertools.product:
            return self.call(support.product, first, second)
        if isinstance(second, ast.Constant) and second.value == 2:
            return self.call(support.pairs, first, ast.Constant(callee is itertools.permutations))
        return node

    def _name_numpy_types(self, node: ast.Call, callee: object) -> None:
        """numba takes `np.int64` for an array's type, and not `int`."""

        def numpy_type(value: ast.expr) -> ast.expr:
            builtin = self.program.bindings.get(value.id) if isinstance(value, ast.Name) else None
            known = next((kind for plain, kind in _NUMPY_TYPES if builtin is plain), None)
            return located(self.outside(known), value) if known else value

        if package_of(callee) == "numpy" or (isinstance(node.func, ast.Attribute) and node.func.attr == "astype"):
            node.args = list(map(numpy_type, node.args))
            for keyword in node.keywords:
                keyword.value = numpy_type(keyword.value)

    def _applied(self, function: ast.expr, item: str) -> ast.expr:
        getter = self.callee(function)
        if getter not in (operator.attrgetter, operator.itemgetter):
            return ast.Call(function, [named(item)], [])
        assert isinstance(function, ast.Call)
        if getter is operator.itemgetter:
            parts: list[ast.expr] = [ast.Subscript(named(item), index, ast.Load()) for index in function.args]
        elif all(isinstance(path, ast.Constant) for path in function.args):
            parts = [ast.parse(f"{item}.{ast.literal_eval(path)}", mode="eval").body for path in function.args]
        else:
            return ast.Call(function, [named(item)], [])
        return parts[0] if len(parts) == 1 else ast.Tuple(parts, ast.Load())

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            return node
        is_negated = isinstance(node.right, ast.UnaryOp) and isinstance(node.right.op, ast.USub)
        base = ast.BinOp(node.left, ast.Mult(), ast.Constant(1.0)) if is_negated else node.left
        return self.call(support.power, base, node.right)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        for index, (operation, right) in enumerate(zip(node.ops, node.comparators, strict=True)):
            if isinstance(operation, ast.In | ast.NotIn) and isinstance(right, ast.Set | ast.List):
                node.comparators[index] = ast.copy_location(ast.Tuple(right.elts, ast.Load()), right)
        return node
