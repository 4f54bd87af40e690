"""Large tables and long functions give Python's values, and a bot that is too much to compile is told so."""

import pytest
from in_process import job_for
from probing import Probe, compiled, module_from, positions

from chickensim.compiler import Capture, budget
from chickensim.compiler.lowering import inlining, optimizer
from chickensim.jobs.batch import play_deals

TABLES = """
Pair = collections.namedtuple("Pair", "left right")

@dataclasses.dataclass
class Entry:
    count: int
    inside: object

class Node:
    pass

class Mark:
    pass

N = 60
LISTS = {i: [i % 7] * (i % 4) for i in range(N)}
ODD = [None, True, -0.0, 0.0, -2**63, "text", (), (1, 2.5), (None, "a"), [1], np.float32(0.1), Tile(3, 1)]
MIXED = [(ODD[i % len(ODD)], i) for i in range(N)]
TUPLES = [Pair(i, [i / 3]) if i % 3 else tuple(range(i)) for i in range(N)]
BY_PAIR = {(i // 7, f"k{i % 7}"): {i: [[i / 7], []]} for i in range(N)}
KEYS = list(BY_PAIR)
SETS = [{i * j for j in range(i)} for i in range(N)]
ENTRIES = [Entry(i, LISTS[i // 2] if i % 2 else i / 2) for i in range(N)]
NODES = [Node() for _ in range(N)]
for i, node in enumerate(NODES):
    node.next, node.number = NODES[i * 7 % N], i
    if i % 3:
        node.extra = [node.number]
MARKS = [Mark() for _ in range(N)]
LARGE = [2**64 if i == 5 else i for i in range(N)]
"""
READS = [
    "LISTS[a]",
    "MIXED[a]",
    "TUPLES[a]",
    "BY_PAIR[KEYS[a]], (a, 'k1') in BY_PAIR",
    "sorted(SETS[a]), b * a in SETS[a]",
    "ENTRIES[a].count, ENTRIES[a].inside, ENTRIES[a].inside is LISTS[a // 2]",
    "NODES[a].next.next.number, getattr(NODES[a], 'extra', None), NODES[a].next is NODES[b]",
    "MARKS.index(MARKS[a])",
    "LARGE[a] if a != 5 else 0",
]


def assert_alike(probe, cases, arguments):
    (table,) = positions(1)
    for case in range(cases):
        for a in arguments:
            assert probe.compare(case, table, a, 7, 0.5) == ("alike", ""), (case, a)


def test_tables_of_every_kind_hold_pythons_values():
    cases = "".join(f"def case{case}(view, a, b, x):\n    return {read}\n" for case, read in enumerate(READS))
    assert_alike(Probe(TABLES + cases, len(READS)), len(READS), range(60))


def assert_plays_as_python(bot):
    job, plain = job_for([bot], trial=False), job_for([bot], plain=True, trial=False)
    assert not job.entrants[0].why_plain
    played = play_deals(job, 0, 2)
    assert played.tally.digest == play_deals(plain, 0, 2).tally.digest
    assert not played.handed_back


def test_a_bot_remembers_in_the_rows_of_a_table(write_bot):
    bot = write_bot("mine", """
        class Entry:
            def __init__(self, count):
                self.count, self.seen = count, [[count]]

        TABLE = [Entry(number) for number in range(30)]
        SAME = {number: TABLE[number % 30].seen for number in range(45)}

        def choose(view):
            entry = TABLE[view.moves[0].points % 30]
            entry.count += 1
            entry.seen.append([view.yard_size, entry.count])
            total = sum(sum(row) for seen in SAME.values() for row in seen)
            return view.moves[(total + entry.count) % len(view.moves)]
    """)  # fmt: skip
    assert_plays_as_python(bot)


def test_the_digest_tells_tables_apart_that_python_calls_equal_or_nearly():
    tables = [
        "[1]",
        "[1.0]",
        "[True]",
        "[0.0]",
        "[-0.0]",
        "(1,)",
        "{1}",
        "['1']",
        "[10**5000]",
        "[range(1)]",
        "[range(2)]",
    ]
    tables += ["[[1], 2]", "[2, [1]]", "[[1, 2]]", "[[1], [1]]", "[[1]] * 2", "{1: 2}", "{2: 1}", "[...]", "[None]"]
    digests = set()
    for table in tables:
        module = module_from("choose = lambda view: TABLE\n", TABLE=eval(table))
        digests.add(Capture(module.choose).digest)
    assert len(digests) == len(tables)


def test_a_function_that_is_too_long_to_optimize_gives_pythons_values(monkeypatch):
    monkeypatch.setattr(optimizer, "MOST_LINES_TO_OPTIMIZE", 1000)
    monkeypatch.setattr(inlining, "MOST_LINES_TO_OPTIMIZE", 1000)
    monkeypatch.setattr(inlining, "_MOST_LINES_TAKEN_IN", 1000)
    lines = "".join(f"    if a % {n} == 1: score += max([a, x * {n}]); v{n % 5} = [score]\n" for n in range(2, 30))
    source = f"def case0(view, a, b, x):\n    score = v0 = v1 = 0\n{lines}    return score, v0, v1, a * a\n"
    probe = Probe(source, 1)
    assert_alike(probe, 1, range(40))
    assert probe.compare(0, *positions(1), 2**40, 0, 0.0).detail.endswith("an integer is too large for 64 bits")


def ifs(count):
    lines = "".join(f"    if view.seat == {n % 19} and view.yard_size > {n % 23}: score += {n}\n" for n in range(count))
    return f"def choose(view):\n    score = 0\n{lines}    return view.moves[score % len(view.moves)]\n"


@pytest.mark.long
@pytest.mark.parametrize(
    "source",
    [
        ifs(4500),
        "TABLE = {i: [i % 7, i % 11] for i in range(100_000)}\n"
        "choose = lambda view: view.moves[sum(TABLE[view.yard_size * 1999 % 100_000]) % len(view.moves)]\n",
    ],
    ids=["function", "table"],
)
def test_a_bot_of_full_size_plays_as_python(write_bot, source):
    assert_plays_as_python(write_bot("mine", source))


UNROLLED = """
def choose(view):
    row, total = (view.seat,) * 30, 0
    for i in range(30):
        for j in range(30):
            for k in range(30):
                total += row[i] * row[j] - row[k]
    return view.moves[total % len(view.moves)]
""".replace("(view.seat,) * 30", "(" + "view.seat, " * 30 + ")")
SPECIALIZED = (
    "".join(f"f{n} = lambda t: f{n + 1}((*t, 1)) + f{n + 1}((*t, 0.5))\n" for n in range(20))
    + "f20 = len\nchoose = lambda view: view.moves[f0(()) % len(view.moves)]\n"
)
READER = "\nchoose = lambda view: view.moves[len(TABLE) % len(view.moves)]\n"


@pytest.mark.parametrize(
    ("source", "excess"),
    [
        ("TABLE = list(range(100_000))" + READER, "the tables that it reads are too large"),
        ("import numpy\nTABLE = numpy.zeros(200_000)" + READER, "the tables that it reads are too large"),
        ("class Key: pass\nTABLE = {Key(): 0 for _ in range(2000)}" + READER, "the same hash in compiled code"),
        (ifs(1000), "its code is too long"),
        (UNROLLED, "make too much code"),
        (SPECIALIZED, "make too much code"),
    ],
    ids=["list", "array", "collisions", "function", "unrolling", "specializations"],
)
def test_a_bot_that_passes_the_budget_is_told_what_took_it(monkeypatch, source, excess):
    monkeypatch.setattr(budget, "MOST_STEPS", 500_000)
    compilation = compiled(module_from(source).choose)
    assert not compilation.native
    assert "it is too much to compile" in compilation.obstacle
    assert compilation.obstacle.endswith(excess)
