"""Rewrites everyday Python that numba cannot take into loops that it can.

A comprehension, or a call such as `max(..., key=...)`, becomes a function of its own that is made from a template and
inlined. So it keeps its place in the order of evaluation.
"""

import ast
import copy
import itertools
import operator
from typing import Any

from chickensim.compiler import keys, support
from chickensim.compiler.inner_functions import free_names, lift_inner_functions
from chickensim.compiler.program import Function, Program, function_def, located
from chickensim.core.bits import pick

# In a template, `for EACH in ITEMS` stands for the comprehension's loops and conditions. Lower-case names are its own.
_EXTREME = """
found = False
for EACH in ITEMS:
    item = ITEM
    key = COMPARABLE(KEY)
    if not found:
        best = item
        best_key = key
        found = True
        continue
    better = BETTER
    best = PICK(better, item, best)
    best_key = PICK(better, key, best_key)
if not found:
    IF_EMPTY
return best
"""
_SUM = """
total = START
for EACH in ITEMS:
    total = total + ITEM
return total
"""
_ANY = """
for EACH in ITEMS:
    if ITEM:
        return True
return False
"""
_ALL = """
for EACH in ITEMS:
    if not ITEM:
        return False
return True
"""
_NEXT = """
for EACH in ITEMS:
    return ITEM
IF_EMPTY
"""
_LIST = """
items = []
for EACH in ITEMS:
    items.append(ITEM)
return items
"""
_DICT = """
items = {}
for EACH in ITEMS:
    key = KEY
    items[key] = ITEM
return items
"""
_SORTED = """
items = []
keys = []
for EACH in ITEMS:
    item = ITEM
    items.append(item)
    keys.append(KEY)
return SORT(items, keys, REVERSE)
"""


def rewrite(program: Program) -> list[Function]:
    """The program's functions, and those that are split off from them, in a form that numba takes."""
    rewritten = []
    for function in program.functions:
        _Shorthands(program).visit(function.tree)
        for part in [function, *lift_inner_functions(function, program)]:
            loops = _Loops(program, part)
            loops.visit(part.tree)
            rewritten += [part, *loops.made]
    return rewritten


def _name(identifier: str, context: ast.expr_context | None = None) -> ast.Name:
    return ast.Name(identifier, context or ast.Load())


class _Rewriter(ast.NodeTransformer):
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
        return _name(self.program.bind(value))

    def fresh(self) -> str:
        return f"{type(self).__name__.lower()}__{next(self.counter)}"

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        if result is not node:
            for part in ast.walk(result):
                if not hasattr(part, "lineno"):
                    ast.copy_location(part, node)
        return result


class _Shorthands(_Rewriter):
    """Spells out short forms, so that every key is a lambda and every lazy sequence a generator expression."""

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
                applied = _name(item) if isinstance(function, ast.Constant) else self._applied(function, item)
            element, conditions = (applied, []) if callee is map else (_name(item), [applied])
            return ast.GeneratorExp(element, [ast.comprehension(_name(item, ast.Store()), items, conditions, 0)])
        elif callee is reversed:
            node.func = located(self.outside(support.backwards), node)
        return node

    def _applied(self, function: ast.expr, item: str) -> ast.expr:
        getter = self.callee(function)
        if getter not in (operator.attrgetter, operator.itemgetter):
            return ast.Call(function, [_name(item)], [])
        assert isinstance(function, ast.Call)
        if getter is operator.itemgetter:
            parts: list[ast.expr] = [ast.Subscript(_name(item), index, ast.Load()) for index in function.args]
        elif all(isinstance(path, ast.Constant) for path in function.args):
            parts = [ast.parse(f"{item}.{ast.literal_eval(path)}", mode="eval").body for path in function.args]
        else:
            return ast.Call(function, [_name(item)], [])
        return parts[0] if len(parts) == 1 else ast.Tuple(parts, ast.Load())

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        for index, (operation, right) in enumerate(zip(node.ops, node.comparators, strict=True)):
            if isinstance(operation, ast.In | ast.NotIn) and isinstance(right, ast.Set | ast.List):
                node.comparators[index] = ast.copy_location(ast.Tuple(right.elts, ast.Load()), right)
        return node


class _Loops(_Rewriter):
    def __init__(self, program: Program, function: Function) -> None:
        super().__init__(program)
        self.function = function
        self.made: list[Function] = []

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee = self.callee(node)
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        count = len(node.args)
        if callee in (max, min) and (count == 1 or (count and options)) and options.keys() <= {"key", "default"}:
            items = node.args[0] if count == 1 else located(ast.Tuple(node.args, ast.Load()), node)
            sides = ["key", "best_key"] if callee is max else ["best_key", "key"]
            better = ast.Call(self.outside(keys.exceeds), [_name(_own(side)) for side in sides], [])
            if_empty = self._if_empty(options.get("default"), f"{callee.__name__}() of an empty sequence")
            fills = {
                "BETTER": better,
                "PICK": self.outside(pick),
                "COMPARABLE": self.outside(keys.comparable),
                "IF_EMPTY": if_empty,
            }
            return self._expand(_EXTREME, node, items, options.get("key"), fills)
        if callee is sorted and count == 1 and options.keys() <= {"key", "reverse"}:
            reverse = self.visit(options.get("reverse", ast.Constant(False)))
            fills = {"SORT": self.outside(support.sort_by_keys), "REVERSE": reverse}
            return self._expand(_SORTED, node, node.args[0], options.get("key"), fills)
        if callee is sum and count in (1, 2) and options.keys() <= {"start"}:
            start = node.args[1] if count == 2 else options.get("start", ast.Constant(0))
            return self._expand(_SUM, node, node.args[0], None, {"START": self.visit(start)})
        if callee in (any, all) and count == 1 and not options:
            return self._expand(_ANY if callee is any else _ALL, node, node.args[0])
        if count and isinstance(node.args[0], ast.GeneratorExp) and not options:
            if callee is next and count <= 2:
                if_empty = self._if_empty(node.args[1] if count == 2 else None, "next() of an empty sequence")
                return self._expand(_NEXT, node, node.args[0], None, {"IF_EMPTY": if_empty})
            if callee in (list, tuple) and count == 1:
                return self._expand(_LIST, node, node.args[0])
        return self.generic_visit(node)

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp) -> ast.expr:
        return self._expand(_LIST, node, ast.GeneratorExp(node.elt, node.generators))

    visit_GeneratorExp = visit_ListComp

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        return ast.Call(self.outside(set), [self.visit_ListComp(node)], [])

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        return self._expand(
            _DICT, node, ast.GeneratorExp(node.value, node.generators), None, {"KEY": self.visit(node.key)}
        )

    def _if_empty(self, default: ast.expr | None, complaint: str) -> ast.stmt:
        if default is None:
            return ast.Raise(ast.Call(self.outside(ValueError), [ast.Constant(complaint)], []))
        return ast.Return(self.visit(default))

    def _expand(
        self,
        template: str,
        place: ast.expr,
        items: ast.expr,
        key: ast.expr | None = None,
        fills: dict[str, Any] | None = None,
    ) -> ast.expr:
        if isinstance(items, ast.GeneratorExp):
            element, loops = self.visit(items.elt), [self.visit(loop) for loop in items.generators]
        else:
            each = self.fresh()
            element, loops = _name(each), [ast.comprehension(_name(each, ast.Store()), self.visit(items), [], 0)]
        fills = {"ITEM": element, "KEY": _name(_own("item")), **(fills or {})}
        item_name = _own("item")
        if isinstance(key, ast.Lambda) and key.args.args:
            item_name, fills["KEY"] = key.args.args[0].arg, self.visit(key.body)
            extras = list(zip(key.args.args[1:], key.args.defaults, strict=False))
        else:
            extras = []
        setup: list[ast.stmt] = [ast.Assign([_name(arg.arg, ast.Store())], self.visit(value)) for arg, value in extras]
        body = setup + _Filler(fills, loops, item_name).visit(located(ast.parse(template), place)).body

        name = f"{self.function.tree.name}_loop{len(self.made)}"
        needs = sorted(free_names(body))
        arguments = ast.arguments([], [ast.arg(need) for need in needs], None, [], [], None, [])
        tree = ast.copy_location(function_def(name, arguments, body), place)
        self.made.append(Function(tree, self.function.source, inline=True))
        return ast.copy_location(ast.Call(_name(name), [_name(need) for need in needs], []), place)


def _own(name: str) -> str:
    return f"{name}__0"


class _Filler(ast.NodeTransformer):
    def __init__(self, fills: dict[str, Any], loops: list[ast.comprehension], item_name: str) -> None:
        self.fills, self.loops, self.item_name = fills, loops, item_name

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id.isupper():
            return self.fills[node.id]
        node.id = self.item_name if node.id == "item" else _own(node.id)
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        filled = self.visit(node.value)
        return filled if isinstance(filled, ast.stmt) else node

    def visit_For(self, node: ast.For) -> ast.stmt:
        body = [self.visit(statement) for statement in node.body]
        for loop in reversed(self.loops):
            for condition in reversed(loop.ifs):
                body = [ast.copy_location(ast.If(condition, body, []), node)]
            body = [ast.copy_location(ast.For(loop.target, loop.iter, body, []), node)]
        return body[0]
