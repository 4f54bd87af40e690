"""The cases of a `match` statement, as ordinary conditions."""

import ast
import copy
from collections.abc import Sequence
from typing import Any

Bindings = list[tuple[str, ast.expr]]

_MATCHING_THEMSELVES = (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)


def as_conditions(case: ast.match_case, subject: ast.expr) -> ast.expr:
    """Raises NotImplementedError for a mapping pattern, or for alternatives that bind names within a pattern."""
    options = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
    matches = ast.BoolOp(ast.Or(), [_matched_and_bound(option, subject) for option in options])
    return copy.deepcopy(_all([matches, *([case.guard] if case.guard else [])]))


def matches_itself(cls: type) -> bool:
    """Whether a lone positional pattern of this class is matched against the whole subject, as in `case int(size)`."""
    # Python hands this down through `__base__` alone, so `np.float64` lacks it, though it is a subclass of `float`.
    base: type | None = cls
    while base is not None and base not in _MATCHING_THEMSELVES:
        base = base.__base__
    return base is not None and not hasattr(cls, "__match_args__")


# What `@at_compile_time` does. That belongs to the runtime, which imports the frontend.
matches_itself.__dict__["is_for_compile_time"] = True


def _matched_and_bound(pattern: ast.pattern, subject: ast.expr) -> ast.expr:
    bindings: Bindings = []
    test = _test(pattern, subject, bindings)
    bound: list[ast.expr] = [ast.NamedExpr(ast.Name(name, ast.Store()), value) for name, value in bindings]
    # Names are bound only once the whole pattern has matched. A tuple that is not empty is true, whatever they hold.
    return _all([test, ast.Tuple([*bound, ast.Constant(True)], ast.Load())])


def _all(tests: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.And(), tests)


def _call(function: Any, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Constant(function), list(arguments), [])


def _is_instance(subject: ast.expr, cls: Any) -> ast.expr:
    return _call(isinstance, subject, ast.Constant(cls))


def _test(pattern: ast.pattern, subject: ast.expr, bindings: Bindings) -> ast.expr:
    match pattern:
        case ast.MatchValue(value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(singleton):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(singleton)])
        case ast.MatchAs(inner, name):
            bindings += [(name, subject)] if name else []
            return _test(inner, subject, bindings) if inner else ast.Constant(True)
        case ast.MatchOr(options):
            within: Bindings = []
            tests = [_test(option, subject, within) for option in options]
            if not within:
                return ast.BoolOp(ast.Or(), tests)
        case ast.MatchSequence(items):
            return _sequence_test(items, subject, bindings)
        case ast.MatchClass(cls, positional, names, named):
            in_order = ast.Attribute(cls, "__match_args__", ast.Load())
            positional_names = (ast.Subscript(in_order, ast.Constant(at), ast.Load()) for at in range(len(positional)))
            parts = [_call(getattr, subject, name) for name in positional_names]
            if len(parts) == 1:
                parts = [ast.IfExp(_call(matches_itself, cls), subject, parts[0])]
            parts += [ast.Attribute(subject, name, ast.Load()) for name in names]
            tests = [_test(inner, part, bindings) for inner, part in zip([*positional, *named], parts, strict=True)]
            return _all([_call(isinstance, subject, cls), *tests])
    raise NotImplementedError


def _sequence_test(items: list[ast.pattern], subject: ast.expr, bindings: Bindings) -> ast.expr:
    star = next((position for position, item in enumerate(items) if isinstance(item, ast.MatchStar)), None)
    comparison, length = (ast.Eq(), len(items)) if star is None else (ast.GtE(), len(items) - 1)
    tests = [
        _is_instance(subject, Sequence),
        ast.UnaryOp(ast.Not(), _is_instance(subject, str)),
        ast.Compare(_call(len, subject), [comparison], [ast.Constant(length)]),
    ]
    for position, item in enumerate(items):
        if not isinstance(item, ast.MatchStar):
            index = position if star is None or position < star else position - len(items)
            tests.append(_test(item, ast.Subscript(subject, ast.Constant(index), ast.Load()), bindings))
        elif item.name:
            middle = ast.Slice(ast.Constant(position), ast.Constant(position + 1 - len(items) or None))
            bindings.append((item.name, ast.Subscript(_call(list, subject), middle, ast.Load())))
    return _all(tests)
