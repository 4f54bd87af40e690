"""However a bot keeps something, it plays as if it had been imported anew for each seat of each game."""

import textwrap
from pathlib import Path

import pytest
from fresh_seats import assert_plays_by_definition

CASES = Path(__file__).with_name("cases") / "memory"

LASTING = """
import collections, contextlib, copy, functools, heapq, operator, random, types, typing
import numpy as np
MEMO, ROWS, GRID, COUNT = {}, [[1], [2, 3], [4]], np.array([[0.0, 9], [np.nan, 2]]), 0
LAZY, FRONT = collections.defaultdict(int), slice(0, 1)
class Tally:
    calls = 0
    def __init__(self, rows):
        self.rows = rows
    def note(self):
        self.rows.append([1])
TALLY = Tally([])
def grow(rows=[]):
    rows += [[1]]
    return len(rows)
@contextlib.contextmanager
def lent():
    yield ROWS
@functools.singledispatch
def spoil(thing):
    pass
@spoil.register(list)
def spoil_rows(rows):
    rows.reverse()
Both = collections.namedtuple("Both", "left right")
PROXY = types.MappingProxyType({"rows": ROWS})
def summary():
    rows = sum((place + 1) * (len(row) + sum(row)) for place, row in enumerate(ROWS))
    grid = sum((place + 1) * int(cell) for place, cell in enumerate(GRID.ravel()) if cell == cell)
    return len(MEMO) + rows + grid + COUNT + len(LAZY) + Tally.calls + len(TALLY.rows) + int(np.isnan(GRID).sum())
"""
CHANGES = [
    "COUNT += 1",
    "MEMO[view.yard_size] = 2",
    "ROWS[0].append(1)",
    "for _, row in enumerate(ROWS): row.clear()",
    "box = {}; box['rows'] = ROWS; box.get('rows').append([1])",
    "copy.copy(ROWS)[0].append(1)",
    "list(map(lambda row: row.append(2), ROWS))",
    "random.shuffle(ROWS)",
    "heapq.heappush(ROWS[0], 1)",
    "row = GRID[0]; row += 1",
    "np.asarray(GRID).T[0, 0] = 1",
    "np.add(GRID, 1, out=GRID)",
    "np.add.at(GRID[0], [0], 1)",
    "np.fill_diagonal(GRID, 5)",
    "front = GRID[FRONT]; front += 1",
    "LAZY[view.yard_size]",
    "Tally.calls += 1",
    "setattr(TALLY, 'rows', [[]])",
    "TALLY.note()",
    "Tally(ROWS).note()",
    "MEMO[grow()] = 0",
    "functools.partial(grow, ROWS)()",
    "with lent() as rows: rows.reverse()",
    "spoil(ROWS)",
    "Both._make(ROWS[:2]).left.append(1)",
    "PROXY['rows'].reverse()",
    "operator.methodcaller('reverse')(ROWS)",
    "globals()['COUNT'] += 1",
    "vars(TALLY)['rows'] = [[]]",
    "np.split(GRID, 2)[0].fill(1)",
    "np.einsum('ii->i', GRID).fill(4)",
    "np.nan_to_num(GRID, copy=False)",
    "np.clip(GRID, 0, 1, GRID)",
    "np.fliplr(GRID)[0] = 1",
]


def with_each_change(first_step):
    """One bot, whose parameter picks the change, so that all of them share one compile."""
    arms = "".join(f"        if way == {way}:\n            {line}\n" for way, line in enumerate(CHANGES))
    return f"""{LASTING}
def choose(view, way=-1):
    global COUNT
    if view.total(view.seat) % 7 == 3:
        {first_step}
{arms}    return view.moves[(summary() * 7919 >> 3) % len(view.moves)]
"""


@pytest.mark.long
@pytest.mark.parametrize("first_step", ["pass", "id(view)"], ids=["compiled where it can be", "after a hand-back"])
def test_each_way_to_change_a_value(write_bot, first_step):
    bot = write_bot("changer", with_each_change(first_step))
    _, unchanged = assert_plays_by_definition(bot, deals=2)
    for way, line in enumerate(CHANGES):
        job, played = assert_plays_by_definition(f"{bot}:way={way}", deals=2, trial=False)
        assert job.entrants[0].compiled
        assert played.details["records"] != unchanged.details["records"], f"no move shows {line}"


@pytest.mark.parametrize("name", sorted({path.stem for path in CASES.glob("*.py")} - {"ismcts", "tree_reuse"}))
def test_the_bots_that_once_went_wrong(write_bot, name):
    """Most change something only at one total, which is made commoner here."""
    source = (CASES / f"{name}.py").read_text().replace("view.total(view.seat)", "(83 + view.total(view.seat) % 9 - 1)")
    job, _ = assert_plays_by_definition(write_bot(name, source))
    assert job.entrants[0].compiled == (name != "numpy_seterr")


def test_a_search_keeps_its_tree_in_compiled_code():
    job, played = assert_plays_by_definition(f"{CASES / 'tree_reuse.py'}:iterations=6", deals=1)
    assert job.entrants[0].compiled
    assert not played.handed_back


# The top of a file, and then the body of a `choose` that works out a number `n`.
COMPILING = {
    "a set, in Python's order": ("SEEN = set()", "SEEN.add(len(view.history) * 5); n = list(SEEN)[0]"),
    "a set that starts with members, sorted": ("S = {1, 2}", "S.add(view.yard_size); n = sum(sorted(S)[-2:])"),
    "a counter": ("from collections import Counter\nC = Counter()", "C[view.moves[0].leaves] += 1; n = C[3]"),
    "a deque": ("import collections\nQ = collections.deque([1], 3)", "Q.append(view.yard_size); n = sum(Q)"),
    "a closure": (
        "def counter():\n    n = 0\n    def step():\n        nonlocal n\n        n += 1\n        return n\n"
        "    return step\n"
        "step = counter()",
        "n = step()",
    ),
    "a function's attribute": ("", "if not hasattr(choose, 'n'): choose.n = 0\nchoose.n += 1; n = choose.n"),
    "slots": ("class S:\n    __slots__ = ('n',)\nS0 = S(); S0.n = 0", "S0.n += view.yard_size; n = S0.n"),
    "a sibling's global": ("import helper", "helper.N += 2; n = helper.read()"),
    "a sibling that is imported late": ("", "import helper\nhelper.N += 2; n = helper.read()"),
    "views and histories": (
        "KEPT = []",
        "KEPT.append((view, view.history, view.moves)); v, h, m = KEPT[len(KEPT) // 2]\n"
        "n = len(v.hand) + len(v.history) + len(m) + sum(t.drew for t in h) + v.total(0)",
    ),
    "instances as keys": (
        "class K: pass\nKEYS, D = [], {}",
        "KEYS.append(K()); D[KEYS[-1]] = view.yard_size; n = D[KEYS[len(KEYS) // 2]]",
    ),
    "a generator that was begun in play": (
        "G = None\ndef squares():\n    for i in range(999):\n        yield [i * i]",
        "global G\nif G is None: G = squares()\nn = next(G)[0]",
    ),
    "a cache that reads a global": (
        "import functools\nN = 0\n@functools.cache\ndef then(k):\n    return N",
        "global N\nN += 1; n = then(view.yard_size)",
    ),
    "a cache of 7 and 7.0": (
        "import functools\n@functools.cache\ndef kind(a, b):\n    return isinstance(a, int)",
        "n = kind(7, view.double) if view.yard_size % 2 else kind(7.0, view.double)",
    ),
    "memory that outgrows the arena in mid-game": (
        "ROWS = []",
        "ROWS.append([len(ROWS)] * (5000 * len(ROWS) % 70001)); n = sum(len(row) + sum(row[-1:]) for row in ROWS)",
    ),
}
OTHERS = {
    "a cache of lists": (
        "import functools\n@functools.cache\ndef box(k):\n    return []",
        "box(view.yard_size % 2).append(1); n = len(box(0))",
    ),
    "a cache that draws": (
        "import functools, random\n@functools.lru_cache(2)\ndef mood(k):\n    return random.randrange(9)",
        "n = mood(view.yard_size % 3)",
    ),
    "a set whose copy has another order": ("S = {3, 11, 19}; S.remove(3)", "S.add(view.yard_size * 8); n = [*S][1]"),
    "a set within a tuple": ("T = (set(),)", "T[0].add(view.yard_size); n = len(T[0])"),
    "an ordered dict": (
        "import collections\nD = collections.OrderedDict(a=1, b=2, c=4)",
        "D.move_to_end('abc'[view.yard_size % 3]); n = next(iter(D.values()))",
    ),
    "a list within a deque": (
        "import collections\nL = []; Q = collections.deque([L])",
        "id(view); L.append(0); n = len(Q[0])",
    ),
    "a flag beside some weights": (
        "class Brain:\n    def __init__(self): self.weights, self.plan = [0.5] * 500, 0\nB = Brain()",
        "id(view); n = B.plan; B.plan = int(view.total(view.seat) % 11 == 5 and not n)",
    ),
    "a flag within a large table": (
        "T = [0] * 500",
        "id(view); n = T[7]; T[7] = int(view.total(view.seat) % 3 == 1 and not n)",
    ),
    "a large defaultdict that is read, and at times changed": (
        "import collections\nQ = collections.defaultdict(int, dict.fromkeys(range(100, 30_100), 1))",
        "n = Q[view.yard_size] + len(Q) + Q[100] + next(reversed(Q))\n"
        "if view.total(view.seat) % 11 == 5: Q[100] += 1; Q.pop(101 + view.yard_size, 0)",
    ),
    "a cached node that is hashed by its key": (
        "import functools\nclass Node:\n    visits = 0\n    def __hash__(self): return 1\n"
        "@functools.cache\ndef node(key):\n    return Node()",
        "id(view); node(view.double).visits += 1; n = node(view.double).visits",
    ),
    "a deep recursion through a cache": (
        "import functools\n@functools.cache\ndef depth(k):\n    return k and 1 + depth(k - 1)",
        "n = depth(400 + view.double)",
    ),
    "a thread's own": ("import threading\nL = threading.local()", "L.n = getattr(L, 'n', 0) + 1; n = L.n"),
    "a library's container that holds a lambda": (
        "import collections\nU = collections.UserList([lambda: 0])",
        "U.append(0); n = len(U)",
    ),
    "an attribute that is deleted and set again": ("class C:\n    a, b = 1, 2", "n = C.a; del C.a; C.a = n"),
    "a sibling that draws as it is imported late": ("", "import drawn; n = drawn.KEYS[view.yard_size]"),
    "a cached function that changes something": (
        "import functools\nL = []\n@functools.cache\ndef once():\n    L.append(0)",
        "id(view); once(); n = len(L)",
    ),
    "a sibling that is imported by name": (
        "import importlib",
        "helper = importlib.import_module('helper'); helper.N += 1; n = helper.N",
    ),
    "a database in memory": (
        "import sqlite3\nDB = sqlite3.connect(':memory:'); DB.execute('create table t (a)')",
        "DB.execute('insert into t values (1)'); [n] = DB.execute('select count(*) from t').fetchone()",
    ),
    "a view of bytes": ("V = memoryview(bytearray(1))", "V[0] = (V[0] + 1) % 7; n = V[0]"),
    "a hash": ("import hashlib\nH = hashlib.md5()", "H.update(b'a'); n = H.digest()[0]"),
    "the counts of a cache": (
        "import functools\n@functools.cache\ndef twice(k):\n    return 2 * k",
        "twice(view.yard_size); n = twice.cache_info().hits",
    ),
    "a queue": ("import queue\nQ = queue.Queue()", "Q.put(1); n = Q.qsize()"),
    "a DataFrame": ("import pandas as pd\nF = pd.DataFrame({'a': [1]})", "F[view.yard_size % 4] = 1; n = F.size"),
    "two views of one array": ("import numpy as np\nA = np.zeros(4, int); B = A[:2]", "B[0] += 1; n = A[0]"),
    "a flag that the next move takes down": (
        "FLAGS = []",
        "id(view); n = FLAGS.pop() if FLAGS else 0\nif view.total(view.seat) % 11 == 5 and not n: FLAGS.append(1)",
    ),
    "a table too large to watch after each move": (
        "T = [0] * 5000",
        "id(view); T[view.yard_size] += view.total(view.seat) % 13 == 5; n = sum(T)",
    ),
}


def bot_of(write_bot, top, body):
    write_bot("helper", "N = 0\ndef read():\n    return N // 2")
    write_bot("drawn", "import random\nKEYS = [random.randrange(99) for _ in range(99)]")
    ending = "return view.moves[n % len(view.moves)]"
    return write_bot("mine", f"{top}\ndef choose(view):\n{textwrap.indent(body, '    ')}\n    {ending}\n")


@pytest.mark.long
@pytest.mark.parametrize("way", COMPILING)
def test_everyday_memory_compiles(write_bot, way):
    job, played = assert_plays_by_definition(bot_of(write_bot, *COMPILING[way]), deals=2)
    assert job.entrants[0].compiled, job.entrants[0].why_plain
    assert not played.handed_back


@pytest.mark.long
@pytest.mark.parametrize("way", OTHERS)
def test_other_memory_is_right_too(write_bot, way):
    assert_plays_by_definition(bot_of(write_bot, *OTHERS[way]), deals=2, trial=False)
