"""Rewrites the statements that numba lacks: `match`, `first, *rest = items`, and a generator's `yield`."""

import ast
import copy

from chickensim.compiler.frontend.rewriter import Rewriter, assignment, named

_Binding = tuple[str, ast.expr]


class _UnknownPattern(Exception):
    pass


class Statements(Rewriter):
    """Whatever it does not know is left as it is, for numba to take or to refuse."""

    def visit_Match(self, node: ast.Match) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        parts = node.subject.elts if isinstance(node.subject, ast.Tuple) else []
        if not parts or any(isinstance(part, ast.Starred) for part in parts):
            return node
        names = [self.fresh() for _ in parts]
        chain: list[ast.stmt] = []
        try:
            for case in reversed(node.cases):
                chain = self._branch(case, ast.Tuple([named(name) for name in names], ast.Load()), chain)
        except _UnknownPattern:
            return node
        return [*map(assignment, names, parts), *chain]

    def _branch(self, case: ast.match_case, subject: ast.expr, otherwise: list[ast.stmt]) -> list[ast.stmt]:
        bindings: list[_Binding] = []
        test = _test(case.pattern, subject, bindings)
        body = [*(assignment(name, copy.deepcopy(value)) for name, value in bindings), *case.body]
        if case.guard:
            bound: list[ast.expr] = [ast.NamedExpr(named(name, ast.Store()), value) for name, value in bindings]
            guard = ast.Subscript(ast.Tuple([*bound, case.guard], ast.Load()), ast.Constant(len(bound)), ast.Load())
            test = ast.BoolOp(ast.And(), [test, guard])
        return [ast.copy_location(ast.If(test, body, otherwise), case.pattern)]

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        match node.targets:
            case [ast.Tuple(targets) | ast.List(targets)] if any(isinstance(each, ast.Starred) for each in targets):
                items = self.fresh()
                enough = ast.Compare(self.call(len, named(items)), [ast.GtE()], [ast.Constant(len(targets) - 1)])
                return [assignment(items, self.call(list, node.value)), ast.Assert(enough), *_unpacked(targets, items)]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """A generator becomes a function that returns a list, unless a `while` may make it endless."""
        self.generic_visit(node)
        kinds = {type(part) for part in ast.walk(node)}
        if ast.While in kinds or not kinds & {ast.Yield, ast.YieldFrom}:
            return node
        collector = _Collector(self.fresh())
        body = [collector.visit(copy.deepcopy(statement)) for statement in node.body]
        if collector.has_yielded:
            made = [assignment(collector.items, ast.List([], ast.Load())), *body, ast.Return(named(collector.items))]
            node.body = made
            ast.fix_missing_locations(node)
        return node


def _test(pattern: ast.pattern, subject: ast.expr, bindings: list[_Binding]) -> ast.expr:
    """Whether the subject matches. The names that the pattern binds are added to `bindings`."""
    subject = copy.deepcopy(subject)
    match pattern:
        case ast.MatchValue(value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(constant):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(constant)])
        case ast.MatchAs(inner, name):
            bindings += [(name, subject)] if name else []
            return _test(inner, subject, bindings) if inner else ast.Constant(True)
        case ast.MatchOr(patterns):
            theirs: list[_Binding] = []
            tests = [_test(each, subject, theirs) for each in patterns]
            if not theirs:
                return ast.BoolOp(ast.Or(), tests)
        case ast.MatchSequence(patterns) if isinstance(subject, ast.Tuple) and len(patterns) == len(subject.elts):
            tests = [_test(each, part, bindings) for each, part in zip(patterns, subject.elts, strict=True)]
            return ast.BoolOp(ast.And(), [ast.Constant(True), *tests])
    raise _UnknownPattern


def _unpacked(targets: list[ast.expr], items: str) -> list[ast.stmt]:
    star = next(place for place, target in enumerate(targets) if isinstance(target, ast.Starred))
    after = len(targets) - star - 1
    statements: list[ast.stmt] = []
    for place, target in enumerate(targets):
        index: ast.expr = ast.Constant(place if place < star else place - len(targets))
        if isinstance(target, ast.Starred):
            target, index = target.value, ast.Slice(ast.Constant(star), ast.Constant(-after) if after else None)
        statements.append(ast.Assign([target], ast.Subscript(named(items), index, ast.Load())))
    return statements


class _Collector(ast.NodeTransformer):
    """Has one function's `yield` statements add to a list."""

    def __init__(self, items: str) -> None:
        self.items = items
        self.has_yielded = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        return ast.copy_location(ast.Return(named(self.items)), node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if not (isinstance(node.value, ast.Yield | ast.YieldFrom) and node.value.value):
            return node
        self.has_yielded = True
        method = ast.Attribute(
            named(self.items), "append" if isinstance(node.value, ast.Yield) else "extend", ast.Load()
        )
        return ast.copy_location(ast.Expr(ast.Call(method, [node.value.value], [])), node)
