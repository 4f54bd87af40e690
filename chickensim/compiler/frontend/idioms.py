"""Rewrites everyday Python that numba cannot take into loops that it can.

A comprehension, or a call such as `max(..., key=...)`, becomes a function of its own that is made from a template and
inlined. So it keeps its place in the order of evaluation.
"""

import ast
from typing import Any

from chickensim.compiler.frontend.dictionaries import Dictionaries
from chickensim.compiler.frontend.inner_functions import free_names, lift_inner_functions
from chickensim.compiler.frontend.lists import Lists
from chickensim.compiler.frontend.program import Function, Program, function_def, located
from chickensim.compiler.frontend.rewriter import Rewriter, named
from chickensim.compiler.frontend.shorthands import Shorthands
from chickensim.compiler.frontend.statements import Statements
from chickensim.compiler.runtime import keys, ranking, support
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
        tree = function.tree
        Statements(program).visit(tree)
        Lists(program, tree).visit(tree)
        Shorthands(program).visit(tree)
        Dictionaries(program, tree).visit(tree)
        for part in [function, *lift_inner_functions(function, program)]:
            loops = _Loops(program, part)
            loops.visit(part.tree)
            rewritten += [part, *loops.made]
    return rewritten


class _Loops(Rewriter):
    def __init__(self, program: Program, function: Function) -> None:
        super().__init__(program)
        self.function = function
        self.made: list[Function] = []

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee = self.callee(node)
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        count = len(node.args)
        if callee in (max, min) and count == 1 and options.keys() == {"key"} and self._is_legal_moves(node.args[0]):
            key = options["key"]
            if isinstance(key, ast.Lambda) and ranking.reads_only_the_move(key):
                function = self._made(node, key.args, [ast.Return(key.body)])
                return self.call(ranking.favourite, node.args[0], function, ast.Constant(callee is max))
        if callee in (max, min) and (count == 1 or (count and options)) and options.keys() <= {"key", "default"}:
            items = node.args[0] if count == 1 else located(ast.Tuple(node.args, ast.Load()), node)
            sides = ["key", "best_key"] if callee is max else ["best_key", "key"]
            better = self.call(keys.exceeds, *(named(_own(side)) for side in sides))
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
        return self.call(set, self.visit_ListComp(node))

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        return self._expand(
            _DICT, node, ast.GeneratorExp(node.value, node.generators), None, {"KEY": self.visit(node.key)}
        )

    def _is_legal_moves(self, items: ast.expr) -> bool:
        """Whether this is `view.moves` in a `choose`, whose first argument can only be a view."""
        tree = self.function.tree
        match items:
            case ast.Attribute(ast.Name(name), "moves") if self.program.spellings.get(tree.name) == "choose":
                return name in [arg.arg for arg in tree.args.args[:1]] and name in free_names(tree.body)
        return False

    def _made(self, place: ast.expr, arguments: ast.arguments, body: list[ast.stmt]) -> ast.Name:
        name = f"{self.function.tree.name}_loop{len(self.made)}"
        tree = ast.copy_location(function_def(name, arguments, body), place)
        self.made.append(Function(tree, self.function.source, inline=True))
        return named(name)

    def _if_empty(self, default: ast.expr | None, complaint: str) -> ast.stmt:
        if default is None:
            return ast.Raise(self.call(ValueError, ast.Constant(complaint)))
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
            element, loops = named(each), [ast.comprehension(named(each, ast.Store()), self.visit(items), [], 0)]
        fills = {"ITEM": element, "KEY": named(_own("item")), **(fills or {})}
        item_name = _own("item")
        if isinstance(key, ast.Lambda) and key.args.args:
            item_name, fills["KEY"] = key.args.args[0].arg, self.visit(key.body)
            extras = list(zip(key.args.args[1:], key.args.defaults, strict=False))
        else:
            extras = []
        setup: list[ast.stmt] = [ast.Assign([named(arg.arg, ast.Store())], self.visit(value)) for arg, value in extras]
        body = setup + _Filler(fills, loops, item_name).visit(located(ast.parse(template), place)).body

        needs = sorted(free_names(body))
        function = self._made(place, ast.arguments([], [ast.arg(need) for need in needs], None, [], [], None, []), body)
        return ast.copy_location(ast.Call(function, [named(need) for need in needs], []), place)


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
