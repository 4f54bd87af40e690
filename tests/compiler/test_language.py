"""Each construct and library function that the manual names compiles, and gives plain Python's very value."""

import functools
import textwrap

import pytest
from probing import Probe, positions

PRELUDE = """
class Shape:
    SIDES = 0
    def __init__(self, size):
        self.__size = size
    @property
    def size(self):
        return self.__size
    @size.setter
    def size(self, value):
        self.__size = abs(value)
    @classmethod
    def unit(cls):
        return cls(1)
    @staticmethod
    def twice(number):
        return 2 * number
    @functools.cached_property
    def rim(self):
        return self.SIDES * self.size
    def __add__(self, other):
        return type(self)(self.size + other.size)
    def __iter__(self):
        yield from range(self.SIDES)

class Square(Shape):
    SIDES = 4

@functools.total_ordering
class Rank:
    def __init__(self, worth):
        self.worth = worth
    def __eq__(self, other):
        return self.worth == other.worth
    def __lt__(self, other):
        return self.worth < other.worth

@dataclasses.dataclass(frozen=True)
class Spot:
    row: int
    name: str = "spot"

@dataclasses.dataclass
class Node:
    worth: float
    parent: object = None
    children: list = dataclasses.field(default_factory=list)

class Tally:
    def __init__(self):
        self.count = 0

class Row(typing.TypedDict):
    worth: float

class Scorer(typing.Protocol):
    def __call__(self, move: Move) -> float: ...

THIRD = Fraction(1, 3)

class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2

class Stop(Exception):
    pass

def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)
    return wrapper

@doubled
def spread(first, *others, by=1):
    return first + by * sum(others)

@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def walks(depth):
    yield depth
    if depth:
        yield from walks(depth - 1)

@contextlib.contextmanager
def borrowed(items, item):
    items.append(item)
    try:
        yield len(items)
    finally:
        items.pop()

class Nested:
    def __init__(self):
        self.depth = 0
    def __enter__(self):
        self.depth += 1
        return self
    def __exit__(self, *details):
        self.depth -= 10

@functools.singledispatch
def weight(thing):
    return -1
weight.register(int, lambda number: 2 * number)
weight.register(Tile, lambda tile: tile.pips)

class Evens(collections.abc.Sequence):
    stop = 10
    def __len__(self):
        return 5
    def __getitem__(self, place):
        return range(0, 10, 2)[place]

EVENS = Evens()
EVENS.stop = 12

class Squares(collections.abc.Mapping):
    def __len__(self):
        return 4
    def __iter__(self):
        return iter(range(4))
    def __getitem__(self, key):
        if key >= 4:
            raise KeyError(key)
        return key * key

class Countdown:
    def __iter__(self):
        return self
    def __init__(self, left):
        self.left = left
    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left

Span = collections.namedtuple("Span", "low high")
FROZEN = types.MappingProxyType({"low": 1, "high": 2.5})
ALIGNED = np.dtype([("high", "i4"), ("low", "i4"), ("worth", float)])

def total_along(grid, axis=-1):
    return grid.sum(axis=axis)

MULTIPLES = frozenset(range(0, 3000, 7))
SHAPES = [Square(size) for size in range(12)]
CONFIG = {"weights": {"a": 1.5, "b": 2}, "order": ["b", "a"], "off": None}
BY_TILE = {Tile(high, low): high * 0.5 - low for high in range(10) for low in range(high + 1)}
SECOND, HALVED = operator.itemgetter(1), functools.partial(round, ndigits=1)
SMALL = {0, 1, 2}
WEIGHTS = np.sin(np.arange(40 * 24)).reshape(40, 24)
"""

# The manual says that these are handed back. None may be taken for something that does compile.
LEFT_TO_PYTHON = "left to Python"
GROUPS = {
    "objects": {
        "members": """
            shape = Square.unit() + Square(a)
            shape.size = -b
            return shape.rim, shape.rim, list(shape), Shape.twice(x), hasattr(shape, "edge"), getattr(shape, "edge", 3)
        """,
        "instances from the top of the file": "return SHAPES[a].size + SHAPES[b].SIDES, SHAPES[a] is SHAPES[b]",
        "ordering": "return Rank(a) >= Rank(b), max(Rank(a), Rank(x)).worth, Rank(a) != Rank(b)",
        "dataclasses as keys": 'return {Spot(a): 1, Spot(b, "b"): 2}.get(Spot(3)), Spot(a) == Spot(b)',
        "a tree": """
            node = root = Node(x)
            for step in range(a):
                node.children.append(Node(step, node))
                node = node.children[-1]
            while node is not None:
                root.worth, node = root.worth + node.worth, node.parent
            return root.worth
        """,
        "patterns": """
            match Spot(a) if a > b else [a, b, x]:
                case Spot(row, name="spot") if row > 5:
                    return row
                case [1 | 2, *rest]:
                    return rest
        """,
    },
    "patterns that bind the subject": {
        "builtins": """
            def opened(thing):
                match thing:
                    case bool(flag):
                        return 1, not flag
                    case int(0 | 1) | float(0.0):
                        return 2
                    case int(7 as size):
                        return 3, size
                    case int(number) | float(number):
                        return 4, number * 2
                    case str(word):
                        return 5, word
                    case list([int(first), *_]) if first > 4:
                        return 6, first
                    case list(items) | tuple(items):
                        return 7, len(items), items[0]
                    case dict(table):
                        return 8, table[a]
                    case set(members) | frozenset(members):
                        return 9, sorted(members)
            things = (a > b, a, x, "low" if a < b else "high", [a, b], (x, a), {a: x}, {a, b}, frozenset([b]), None)
            return [opened(thing) for thing in things]
        """,
        "subclasses of builtins": """
            def opened(thing):
                match thing:
                    case Span(first) if first > 4:
                        return 1, first
                    case tuple(whole):
                        return 2, whole[1]
                    case collections.Counter(counts):
                        return 3, counts[a]
                    case Level(level):
                        return 4, level
                    case float(number):
                        return 5, number
            things = (Span(a, b), collections.Counter([a, b]), Level.HIGH, np.float64(x), a, x, {a: b})
            return [opened(thing) for thing in things]
        """,
    },
    "functions": {
        "arguments": "return spread(a, b, *(1, 2), by=x), HALVED(x), SECOND((a, b))",
        "caches": """
            @functools.cache
            def ways(n):
                return 1 if n < 2 else ways(n - 1) + ways(n - 2)
            return ways(60 + a), fibonacci(70 + b)
        """,
        "late binding": "return [call() for call in [lambda: n for n in range(a)]]",
        "a table of functions": 'return {"max": max, "add": operator.add}["max" if a > 2 else "add"](a, x)',
        "generators": "pending = walks(a)\nreturn next(pending), sum(pending), list(pending)",
        "walrus": "return [last := n * x for n in range(a + 1)], last",
        "exceptions": """
            def check(n):
                if n > 4:
                    raise Stop(f"{n:>3} is too many")
                return {1: 2}[n]
            try:
                return check(a)
            except KeyError:
                return -1
            except Stop as error:
                return -2
        """,
        "import": "from math import floor\nreturn floor(x)",
    },
    "containers": {
        "constants": 'return [CONFIG["weights"][name] for name in CONFIG["order"]], BY_TILE[Tile(a, b)], a in SMALL',
        "records": """
            rows = [{"move": move, "worth": move.points * x, "why": f"{move} for {x:.1f}"} for move in view.moves]
            return sorted(rows, key=lambda row: row["worth"])[0]["move"]
        """,
        "transposing": "firsts, seconds = zip(*[(t.high, t) for t in view.hand])\nreturn firsts, seconds[-1]",
        "a queue": """
            queue, seen = collections.deque([(a,)]), []
            while queue and len(seen) < 9:
                seen.append(queue.popleft())
                queue.extend(seen[-1] + (n,) for n in (b, 2))
            return seen
        """,
        "the view's tuples": "return view.moves[1:], view.wanted + (a,), view.moves == tuple(view.moves)",
        "rules": "return view.rules.draw, view.rules.draw == 'one', view.rules.toes",
        "tile sets": "return list(view.hand - {view.moves[0].tile} | TileSet([Tile(a, b)])), hash(view.unseen)",
        "tiles as text": 'return [str(t) in ("0-0", "9-4", "7-1") for t in view.unseen], sorted(view.moves, key=str)',
        "a default for a dict": """
            shapes = collections.defaultdict(Tally)
            shapes[a].count += b
            return shapes[a].count, shapes[b].count
        """,
        "modes": "return statistics.multimode([a, b, 3, 3, a]), statistics.mode([b, a])",
        "comparison functions": "return sorted([a, b, 4], key=functools.cmp_to_key(lambda p, q: q - p))",
    },
    "protocols": {
        "with": """
            items, nested = [a], Nested()
            with borrowed(items, b) as count, nested as same:
                inside = list(items), same.depth
            with contextlib.suppress(KeyError):
                items.append({1: 2}[a])
            return inside, count, items, nested.depth
        """,
        "leaving early": """
            items, nested = [a], Nested()
            def first_big():
                for n in range(4):
                    with borrowed(items, n), nested:
                        if n == 1:
                            continue
                        if sum(items) > 5:
                            return items[:]
            return first_big(), items, nested.depth
        """,
        "finally": """
            steps = []
            try:
                try:
                    steps.append(6 // (a % 3))
                except ZeroDivisionError as error:
                    if b > 4:
                        raise
                    raise Stop from error
                finally:
                    steps.append(-1)
            except Stop:
                steps.append(-2)
            except ArithmeticError:
                steps.append(-3)
            return steps
        """,
        "an iterator": "pending = Countdown(a)\nreturn next(pending, None), list(pending)",
        "a list as arguments": "pair = [a, b + 1]\nreturn Span(*pair), divmod(*pair), Span._make(pair), Tile(*pair)",
        "typing": 'row = Row(worth=x)\nreturn typing.cast(float, row["worth"]), issubclass(Square, Shape)',
    },
    "library": {
        "counters": """
            one, other = collections.Counter([a, b, a]), collections.Counter([b, 3])
            return one | other, +one, one == other
        """,
        "a large set": "return a * 350 in MULTIPLES, b * 11 in MULTIPLES, list({*range(a, 900, 41), b})",
        "distances": """
            lengths = math.hypot(a, x), math.dist((a, x), (b, 0.1)), statistics.fmean([a, x], [0.3, b])
            return lengths, math.lcm(a, b), math.isqrt(a * 10**15), random.getrandbits(40)
        """,
        "methods of strings": """
            name = "Open_Foot" if a > b else "closed_double_end"
            return name.lower().split("_"), name.startswith("Op"), name[1:4], "oo" in name, name.upper().count("O")
        """,
        "joined strings": """
            counts = {"3-1": 10}
            counts[f"{a}-{b}"] = counts.get(str(a) + "-" + str(b), 0) + 1
            return counts
        """,
    },
    "numpy": {
        "layers": """
            hidden = np.tanh(WEIGHTS @ (np.arange(24) * x))
            products = hidden @ WEIGHTS, WEIGHTS.T @ hidden
            return products, WEIGHTS.dot(WEIGHTS[a]), np.dot(hidden, WEIGHTS), hidden.dot(hidden)
        """,
        "thin products": "return np.dot(WEIGHTS[:1] * x, WEIGHTS[a]), np.dot(WEIGHTS, WEIGHTS[b].reshape(24, 1))",
        "sums": "return (WEIGHTS * x).sum(), WEIGHTS[a:].sum(axis=0), WEIGHTS.std(axis=1), WEIGHTS[:, b].mean()",
        "counting": "counts = np.zeros(10)\nnp.add.at(counts, [a, b, a], x)\nreturn counts, np.unique([a, b, a])",
        "editing": """
            row, square = WEIGHTS[a, :5], WEIGHTS[:3, b : b + 3]
            fewer = np.delete(row, a % 5), np.delete(square, [0, 2], axis=1), np.triu(square, 1), np.diff(row)
            return fewer, np.roll(row, b), np.flip(square), np.repeat(row, 2), np.tile(row, (2, 1)), square.trace()
        """,
        "places": """
            grid = WEIGHTS[np.ix_([a, 1], [b, 2, 3])]
            return grid, np.argwhere(grid > 0), np.triu_indices(a), np.lexsort(([a, 1, 2], [b, b, 0]))
        """,
        "formulas": """
            row = WEIGHTS[a, :6]
            middles = np.median(row), np.average(row, weights=np.linspace(1, 2 + b, 6)), np.ptp(row)
            return middles, np.isclose(row, row[b % 6]), np.interp(x, [0, 3], [0.2, 1.5]), np.searchsorted([1, 4], b)
        """,
        "dividing by zero": """
            counts = np.array([a, b, 0])
            with np.errstate(divide="ignore", invalid="ignore"):
                shares = np.nan_to_num(x / counts, posinf=9)
            return shares, np.divide(x, counts, out=np.zeros(3), where=counts > 0), np.subtract.outer(counts, shares)
        """,
        "a diagonal": "grid = np.eye(3) * x\nnp.fill_diagonal(grid, WEIGHTS[a, :3])\nreturn grid",
        "solving": "return np.linalg.solve(np.eye(4) - x * WEIGHTS[:4, :4].T, [a, b, 1, 2])",
        "a symmetric matrix": "square = WEIGHTS[:4, :4] * x\nreturn (square + square.T) @ WEIGHTS[a, :4]",
        "functions that Python calls": """
            row = WEIGHTS[a, :7] * x
            found = np.percentile(row, 10 * b), np.pad(row, 1), np.einsum("i,i", row, row), np.r_[row, a], np.cbrt(x)
            return found, np.linalg.inv(WEIGHTS[:3, :3] + b * np.eye(3)), np.add.reduce(row), math.lgamma(a + 1)
        """,
        "random orders": """
            keys, far = np.random.rand(3, 8 * a), np.append(WEIGHTS[b] * 1e-9, [1e300, -np.inf if a % 2 else -1e308])
            return keys.argsort(axis=1), np.random.random((2, 2)), np.random.random(size=b), np.argsort(far)
        """,
        "whole products": """
            marks = WEIGHTS[a : a + 4] > 0.3
            return marks @ marks.T, marks.astype(np.int8) @ marks[0], (np.arange(4) - b) @ marks
        """,
        "stacks of matrices": """
            stack, other = (WEIGHTS * x).reshape(4, 10, 24), WEIGHTS[a : a + 9]
            sums = (stack @ other.T).sum(), (other[:, :10] @ stack).sum(1), (stack @ other[b % 9]).sum()
            return sums, (stack > 0) @ (other > 0.9).T, (stack[:, :, :10] @ stack).sum()
        """,
        "an axis as an argument": "return total_along(WEIGHTS[:3] * x), total_along(WEIGHTS[a:], 0)",
        "ties": "return np.argsort(np.arange(40) * a % 3), np.append(WEIGHTS[0], x), np.insert(WEIGHTS[0], b, x)",
        "any draw": "return np.random.beta(a + 1, 2, size=3), np.random.multinomial(b, [0.5, 0.5]), view.random()",
        "a seeded generator": """
            generator, order = np.random.default_rng(int(view.random() * 2**32)), [a, b, 1, 2]
            generator.shuffle(order)
            return order, generator.integers(0, 9, size=(2, 3)), generator.random(), generator.choice(5, 2, False)
        """,
        "draws": "return np.random.permutation(5), np.random.normal(size=2), np.random.choice(3, p=[0.5, 0.25, 0.25])",
    },
    LEFT_TO_PYTHON: {
        "a fraction": "return float(Fraction(a, b + 1))",
        "a pattern that Python refuses": """
            try:
                match np.float64(x):
                    case np.float64(number):
                        return number
            except TypeError:
                return a
        """,
        "a constant fraction": "return THIRD < x",
        "uneven rows": "return list(itertools.zip_longest([a, b], range(b), fillvalue=x))",
        "dispatch": "return [weight(thing) for thing in (a, x, Tile(a, b), a > b)]",
        "a sequence": "evens = Evens()\nreturn a in evens, list(reversed(evens)), evens.index(4), evens.count(b)",
        "a mapping": "squares = Squares()\nreturn a in squares, squares.get(b, x), list(squares.items())",
        "fields by name": """
            spot, span = Spot(a), Span(a, b)
            return dataclasses.astuple(spot), dataclasses.asdict(spot), [getattr(span, name) for name in Span._fields]
        """,
        "a proxy": 'return FROZEN["low" if a > b else "high"], list(FROZEN.items()), "mid" in FROZEN',
        "keys as sets": """
            table = {a: 1, b: 2, 3: 3}
            return sorted(table.keys() & {1, 2, 3}), sorted(table.keys() - {a}), list(reversed(table))
        """,
        "tee": "one, other = itertools.tee(walks(a))\nreturn next(one), list(other), list(one)",
        "structured arrays": """
            rows = np.array([(t.high, t.low, t.pips * x / 7) for t in view.unseen], dtype=ALIGNED)
            rows["worth"] += rows["low"]
            rows[0]["low"], some = a, rows[rows["high"] > 4]
            dots = rows["worth"] @ np.sin(rows["worth"]), np.dot(some["worth"], some["worth"]), rows["worth"].sum()
            return dots, list(rows[1:3]["low"]), [row.item() for row in some], list(rows[-1]), rows.shape
        """,
        "a stack of masks": """
            masks = np.stack([part.any(axis=1) for part in np.split(WEIGHTS.reshape(4, 10, 24) > x, [a % 3 + 1], 1)])
            return masks @ (WEIGHTS[b : b + 2] > 0.9).T
        """,
        "a field that hides its class's": "return EVENS.stop",
    },
}


@functools.cache
def probe_of(group):
    bodies = (textwrap.indent(textwrap.dedent(body).strip(), "    ") for body in GROUPS[group].values())
    cases = (f"def case{case}(view, a, b, x):\n{body}\n" for case, body in enumerate(bodies))
    return Probe(PRELUDE + "".join(cases), len(GROUPS[group]))


@pytest.mark.parametrize(("group", "name"), [(group, name) for group in GROUPS for name in GROUPS[group]])
def test_it_gives_pythons_value_or_is_left_to_python(group, name):
    for number, table in enumerate(positions(10)):
        outcome = probe_of(group).compare(
            list(GROUPS[group]).index(name), table, number, 7 * number % 10, number / 3 - 1
        )
        assert outcome.kind == ("handed back" if group == LEFT_TO_PYTHON else "alike"), outcome.detail
