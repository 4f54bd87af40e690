"""Writes random bots that remember, from a seed, and plays them compiled, plain, and imported anew for each seat.

A bot keeps a few of `KEEPSAKES`, each in a home of its own. Every call changes some, and adds all of them to a running
digest that picks the move. So a wrong value, even for one call, spoils the rest of that seat's game.
"""

import collections
import random
import re
import tempfile
import textwrap
import warnings
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from fresh_seats import FreshSeat, records_by_definition
from in_process import job_for
from probing import HEADER
from programs import HIGHEST, PRELUDE, Writer, words_of

from chickensim.bot.randomness import seat_randomness
from chickensim.engine.batch import LANES
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.players.redo import Mismatch

HELPERS = """
class Shelf:
    pass

class Slotted:
    __slots__ = ("count", "other")
    def __init__(self, count, other=None):
        self.count, self.other = count, other

class Node:
    def __init__(self, value, parent=None):
        self.value, self.parent, self.children = value, parent, []
    def grow(self, value):
        self.children.append(Node(value, self))
        return self.children[-1]
    def code(self):
        return digest((self.value, self.parent and self.parent.value, [child.code() for child in self.children]))

def pegs():
    pass

def tally(total):
    def add(by):
        nonlocal total
        total += by
        return total
    return add

def drip(values):
    given = []
    for value in values:
        given.append(value)
        yield sum(given)
        yield from countdown(len(given))

class Kind:
    made, notes = 0, []
    def __init__(self):
        Kind.made += 1
        self.notes.append(self.made)
    @classmethod
    def forget(cls):
        del cls.notes[1:]
    @functools.cached_property
    def birth(self):
        return [Kind.made]

class Subkind(Kind):
    made = 50

def jot(value, pad=[], *, by={}):
    pad.append(value)
    by[len(pad) % 3] = value
    return pad[-3:], by

def watch(values):
    while True:
        for number in range(3):
            scratch = [[number]] * 3
            yield len(values), values[-1:], scratch

def attempt(call):
    try:
        return call()
    except Exception:
        return None

def sight(view):
    return view.hand, view.seat, view.wanted, len(view.history), view.unseen

store = types.SimpleNamespace()
"""


class Keepsake(NamedTuple):
    start: str  # one assignment a line
    changes: str  # templates. Without any, `Writer`'s own statements change it
    reading: str
    kinds: str = ""
    trim: str = "pass"  # so that it cannot double at each move


ALWAYS = (
    Keepsake("clock = 0\ncode = 0", "", "clock"),
    Keepsake("w = 1\nf = 0.5\nout = None", "", "w, f, out", trim="w, f = tame(w), tame(f)"),
)
KEEPSAKES = (
    Keepsake("items = [3, 1, 2]\nlater = []", "", "items, list(map(attempt, later[-2:]))", "LR", "del items[9:]"),
    Keepsake("seen = set()", "seen.add($W % 40) | seen.discard($W % 40)", "seen", "S"),
    Keepsake("table = {0: 1, 2: 2.5}", "table[$W % 30] = $N | table.pop(a, None)", "table", "D"),
    Keepsake("vector = np.array([1.5, 0.1, 2.0])", "vector[a % 3] = $F", "vector", "VMY"),
    Keepsake("box = Box(2)", "box = box.grown(a) | box.worth = $N", "box.size, box.worth", "O"),
    Keepsake(
        "marks = {1, 9, 17}\ntiles = TileSet()",
        "marks.add($W % 50) | marks.discard(a) | marks ^= {a, b} | tiles ^= $U | marks = {a, *sorted(marks)[:3]}",
        "sorted(marks), tiles",
        "UQ",
    ),
    Keepsake(
        "counts = collections.Counter([1, 1, 4])",
        """counts[$W % 20] += 1 | counts.update(t.low for t in view.hand) | del counts[a] | counts = +counts
        | counts.subtract([a, b]) | counts.clear()""",
        "counts.most_common()",
    ),
    Keepsake(
        "groups = collections.defaultdict(list)\ngroup = groups[0]",
        """groups[$W % 9].append($N) | group = groups[b % 9] | group.append(a) | groups.pop(a % 9, None)
        | groups[a % 9] = group""",
        "list(groups.items()), group",
    ),
    Keepsake(
        "recent = collections.deque([1], 4)\nqueue = collections.deque()",
        """recent.append($N) | recent.appendleft(a) | queue.append((a, [b])) | queue.popleft()[1].append(a)
        | queue.extend([(b, [])] * 2) | queue[-1][1].append(recent.pop())""",
        "list(recent), list(queue)",
    ),
    Keepsake(
        "rows = [[0], [1, 2]]\nrow = rows[1]\nindex = {'first': rows[0]}",
        """row.append($N) | rows.append(row) | row = rows[$W % len(rows)] | rows[a % 2] = [b] * (a % 4) | rows.reverse()
        | index['last'] = rows[-1] | index['first'].insert(0, a) | rows = copy.deepcopy(rows) | del row[:2]""",
        "rows, row, list(index.values()), row is rows[1]",
    ),
    Keepsake(
        "sheet = np.zeros((4, 5))\nstrip = np.ones(2)",
        """sheet[a % 4, b % 5] = $F | strip = sheet[a % 4] | strip = sheet[::-1, b % 5] | strip = sheet[3, 5:]
        | sheet = sheet * 0.5 + a | sheet += b | strip[-1] = $F | strip *= 0.5 | strip = np.arange(99.0)[90 + a:]""",
        "sheet, strip",
    ),
    Keepsake(
        "hits = np.zeros(7, np.int8)\nslices = []",
        """hits[$W % 7] ^= 5 | slices.append(hits[a % 8:]) | hits = hits[::-1].copy() | slices[a % 3][:1] = b % 9
        | slices.append(np.ones(b % 40, np.int8)[::-3])""",
        "hits, slices",
        trim="del slices[:-4]",
    ),
    Keepsake(
        "link = Slotted(0)\nfirst = link",
        """link = Slotted($N, link) | first.other = link | link.count = $N | link = link.other or first
        | link.other = link | first = copy.copy(link)""",
        "link.count, first.count, link is first, link.other and link.other.count, first.other and first.other.count",
    ),
    Keepsake(
        "root = Node(0)\nnode = root.grow(1)",
        """node = node.grow($W % 99) | root.grow(a) | node = node.parent or root | root = node | node.value = $N
        | node.children.pop() | node = root.children[a % 2] | root.parent = None | node.grow(a).grow(b)""",
        "root.code(), node.code()",
    ),
    Keepsake(
        "keys = [Slotted(1), Slotted(2)]\nworths = {keys[0]: 5}\nchosen = set()",
        """keys.append(Slotted(a)) | worths[keys[b % len(keys)]] = $N | worths[Slotted(b)] = a | keys[-1].count += 1
        | worths.pop(keys[a % len(keys)], None) | chosen.add(keys[-1]) | keys[0] = Slotted(b); worths[keys[0]] = 1""",
        "[(worths.get(k), k in chosen) for k in keys], [k.count for k in worths]",
    ),
    Keepsake(
        "adder = tally(3)\nadders = [tally(0)]",
        """adder($W % 9) | adder = tally($N) | adders.append(adder) | adders[b % len(adders)](a)
        | adders.append(lambda by: by + a + len(view.hand)) | adder = functools.partial(max, a)""",
        "adder(0), [add(0) for add in adders]",
    ),
    Keepsake(
        "stream = None\ndrawn = 0",
        """stream = drip([a, b, $N, 4]) | stream = (t.pips + a for t in view.unseen) | stream = countdown(b + 20)
        | stream = drip(t.low for t in view.hand) | stream = itertools.cycle([a, b, 3])
        | drawn = stream and next(stream) | stream = map(abs, itertools.chain([a, -b], range(9)))""",
        "drawn, stream and next(stream, -1)",
    ),
    Keepsake(
        "views = []\nhistory = ()\noffer = ()",
        "views.append(view) | history = view.history | offer = view.moves | views.insert(0, view) | views.pop()",
        "[sight(v) for v in views], [(t.seat, t.move) for t in history[-3:]], list(offer)",
        trim="del views[3:]",
    ),
    Keepsake(
        "world = None\nglimpse = None",
        """world = view.sample() if view.moves else world | world and (world.over or after(world, b))
        | world = world and world.copy() | glimpse = world and world.view(a % 2) | world and played_out(world, a)""",
        "world and (world.over, world.hand(0), world.hand(1)), glimpse and sight(glimpse)",
    ),
    Keepsake(
        "square = functools.cache(lambda n: (n, n * n))\nanswer = None", "answer = square($W % 30)", "answer, square(2)"
    ),
    Keepsake(
        "stamp = functools.lru_cache(3)(lambda n: [n, random.randrange(99)])",
        "stamp($W % 6).append(a) | stamp(a % 6) | stamp(b % 6).reverse()",
        "stamp(clock % 4)",
    ),
    Keepsake(
        "asked = []\nnoted = functools.cache(lambda n: asked.append(n) or len(asked))",
        "noted($W % 9) | asked.append(noted(a))",
        "asked",
    ),
    Keepsake(
        "mixture = [None, (1, [2])]\nheld = 0",
        """held = $N | held = [a, [b]] | held = (a, np.full(b % 3, x)) | held = {a: view.hand} | held = 'word'
        | mixture.append(held) | mixture[0], held = held, mixture[0] | held = frozenset([a]) | held = view.wanted
        | held = range(a) | held = Mood(a % 2) | held = Pair([a], x)""",
        "mixture, held",
        trim="del mixture[1:-3]",
    ),
    Keepsake(
        "cells = [(Slotted(n), [n]) for n in range(12)]\nfavourite = cells[3]\nbound = cells[5][1].append",
        """cells[a][0].count += 1 | favourite = cells[b % 12] | favourite[1].append($N) | bound(a)
        | cells[b % 12] = (Slotted(a), []) | bound = favourite[1].append | random.shuffle(cells)""",
        "[(cell[0].count, cell[1]) for cell in cells], favourite[1]",
    ),
    Keepsake(
        "sample = Kind()",
        """sample = Kind() | sample = Subkind() | Subkind.made += 1 | sample.made = a | Subkind.forget()
        | sample.birth.append(b) | sample.extra = [a] | Kind.notes = [a]""",
        "sample.made, sample.notes, sample.birth, getattr(sample, 'extra', 0), Subkind.made",
    ),
    Keepsake("jotted = None", "jotted = jot($N) | jot(a, [b]) | jot(b, by={})", "jotted, jot(0)"),
    Keepsake(
        "pile = [1]\nwalker = None\nwatcher = None\nledger = {1: 2}\nentries = None",
        """pile.append(a) | pile.extend([b] * 9) | del pile[a:] | walker = iter(pile) | watcher = watch(pile)
        | walker = enumerate(pile) | pile = [b] | ledger[a] = b | entries = ledger.values() | ledger = {b: a}""",
        "walker and next(walker, 0), watcher and next(watcher), list(entries or ())",
    ),
    Keepsake(
        "turns = []\nreplay = None",
        """turns.append(view.history[-1]) | turns += view.history[-2:] | replay = iter(view.history)
        | replay = (t for t in view.history if t.passed) | turns.reverse()""",
        "[(t.seat, t.move, t.wanted) for t in turns], replay and [t.seat for t in itertools.islice(replay, 1)]",
        trim="del turns[5:]",
    ),
    Keepsake(
        "layers = [np.zeros(3), np.ones(3)]\nlayer = layers[0]\nnamed = {'sums': np.eye(3).T}",
        """layer += a | layer = layers[b % 2] | layers[a % 2] = layer * 0.5 | named['sums'][a % 3] += layer
        | layer = named['sums'][:, b % 3] | np.add(layer, x, out=layer) | named['sums'] = named['sums'].T / 3""",
        "layers, layer, named['sums']",
    ),
    Keepsake(
        "heap = []\nmoves = {}",
        """heapq.heappush(heap, (a, b)) | heapq.heappop(heap) | moves[view.moves[0], a % 2] = view.hand
        | moves.popitem() | heap = [(n, a) for n in range(b * 40)]; heap = heap[-5:]""",
        "heap, list(moves.items())",
    ),
)
# The arena only ever grows, so this asks for more as the game goes on.
LITTER = "code += len(np.zeros(min(clock, 20) ** 3 * 60))"
ONLY_IN_PYTHON = (
    "id(view)",
    "w = int(str(10**20 + a)[-2:])",
    "Shelf.added = vars(Shelf).get('added', 0) + 1; code += Shelf.added",
    "globals()['added'] = globals().get('added', 0) + 1; code += globals()['added']",
    "f = float(Fraction(a, 7))",
)
BOT = """
def tame(number):
    return number if -999 < number < 999 else 5

{top}
def build():
{cells}
    def change(self, view, a, b, x):
{declared}
{changes}

    def step(self, view):
{declared}
        clock, code = clock + 1, mixed(code, digest(view.hand))
        change(self, view, code % 13, code // 13 % 23, code % 31 / 4 - 2)
{trims}
{readings}
        return code
    return step

step = build()
"""
FUNCTION = """
def choose(view):
    return view.moves[step(None, view) % len(view.moves)]
"""
CLASS = """
class Bot:
    def __init__(self, nudge=2):
        self.nudge = nudge{draw}
{fields}

    def choose(self, view):
        return view.moves[(step(self, view) + self.nudge) % len(view.moves)]
"""
ROUND_OVER = """
    def round_over(self, view):
        self.nudge = step(self, view) % 5
"""
# One hand-back gives Python the rest of a game, so what is often handed back is left to `programs.py`.
_OFTEN_HANDED_BACK = re.compile(r"\*\*|<<|hash|9007|1e308|math\.(inf|nan)|statistics|linalg|diag|~\$T|rare")
_NEEDS_LOCALS = re.compile("match|nonlocal")


class BotWriter(Writer):
    def __init__(self, seed, size):
        self._keepsakes = [*ALWAYS, *random.Random(f"keepsakes {seed}").sample(KEEPSAKES, size)]
        super().__init__(seed, "".join(keepsake.kinds for keepsake in self._keepsakes))

    def _pick(self, templates):
        while True:
            template = super()._pick(templates)
            if not (_OFTEN_HANDED_BACK.search(template) or _NEEDS_LOCALS.search(template)):
                return template

    def _changes(self):
        chance = self._chance
        lines = [self._statement(1) for _ in range(3)] + [LITTER] * (chance.random() < 0.7)
        for keepsake in self._keepsakes:
            options = re.split(r"\s+\|\s+", keepsake.changes) if keepsake.changes else []
            lines += [self._filled(line, 1) for line in chance.sample(options, min(len(options), 6))]
        lines += [f"{self._pick(lines[3:] or ['pass'])}\nraise KeyError(a)"]
        blocks = [
            f"if (a + b * {chance.randrange(1, 5)}) % {chance.choice((2, 3, 5))} == {chance.randrange(2)}:\n"
            f"    try:\n{_indented([line], 2)}\n    except Exception:\n        code += 1"
            for line in lines
        ]
        for line in chance.sample(ONLY_IN_PYTHON, chance.randrange(3)):
            blocks.append(f"if (a, b % 12) == ({chance.randrange(13)}, {chance.randrange(12)}):\n    {line}")
        chance.shuffle(blocks)
        return blocks

    def bot(self):
        chance = self._chance
        is_class = chance.random() < 0.6
        starts, homes = collections.defaultdict(list), {}
        for keepsake in self._keepsakes:
            home = chance.choice(["global", "nonlocal", "Shelf.", "pegs.", "store.", *["self."] * 4 * is_class])
            starts[home] += keepsake.start.splitlines()
            homes |= dict.fromkeys(re.findall(r"^\w+", keepsake.start, re.MULTILINE), home)
        source = BOT.format(
            top=_indented([line for home in ("global", "Shelf.", "pegs.", "store.") for line in starts[home]], 0),
            cells=_indented(starts["nonlocal"], 1),
            declared=_indented([f"{home} {name}" for name, home in homes.items() if "." not in home], 2),
            changes=_indented(self._changes(), 2),
            trims=_indented([keepsake.trim for keepsake in self._keepsakes], 2),
            readings=_indented([f"code = mixed(code, digest(({each.reading},)))" for each in self._keepsakes], 2),
        )
        if is_class:
            draw = " + random.randrange(9)" * (chance.random() < 0.3)
            source += CLASS.format(draw=draw, fields=_indented(starts["self."], 2)) + ROUND_OVER * chance.randrange(2)
        else:
            source += FUNCTION
        owners = {name: home for name, home in homes.items() if "." in home}
        return re.sub(r"(?<![\w.'])\w+\b(?![\"'=])", lambda name: owners.get(name[0], "") + name[0], source)


def _indented(lines, depth):
    return textwrap.indent("\n".join(lines), "    " * depth)


def run_bots(seed, sizes=(2, 3, 4, 6), deals=4):
    """How many moves were compiled and handed back, and the bots that differed. Each has so many keepsakes."""
    chance, counts, differences = random.Random(seed), collections.Counter(bots=len(sizes)), []
    rules = {"highest": chance.choice(HIGHEST[words_of(seed)]), "game_length": 3}
    # With no trial, since that would make a bot plain if it found a difference.
    options = {"rules": rules, "players": chance.randint(2, 4), "seed": seed, "trial": False}
    for number, size in enumerate(sizes):
        source = BotWriter(f"{seed} {number}", size).bot()
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            path = Path(folder, "generated.py")
            path.write_text(HEADER + PRELUDE + HELPERS + source)
            bots = [str(path), "heaviest"]
            jobs = [job_for(bots, "records", "games", plain=plain, **options) for plain in (True, False)]
            try:
                moves, difference = _compare(*jobs, deals, fills_lanes=words_of(seed) == 1)
            except (Mismatch, FaultError) as error:
                moves, difference = {}, str(error)
        counts.update(moves)
        if difference:
            differences.append(f"seed {seed}, {difference}\n{source}")
    return counts, differences


def _compare(plain_job, job, deals, fills_lanes):
    if not job.entrants[0].compiled:
        return {}, f"it does not compile: {job.entrants[0].why_plain}"
    start = LANES // job.schedule.games_per_deal + 1
    plain = play_deals(plain_job, start, start + deals)
    spy = mock.patch.object(FreshSeat, "call", autospec=True, side_effect=FreshSeat.call)
    with seat_randomness(), np.errstate(), spy as call:
        expected = [record.turns for record in records_by_definition(job, plain.details["games"])]
    compiled = play_deals(job, start, start + deals)
    ways = {"plain": plain, "compiled": compiled}
    # Each of these deals then starts where another game's memory lies. With a large set, the hand-backs take minutes.
    if fills_lanes:
        ways["after other games"] = play_deals(job, 0, start + deals)
    for way, played in ways.items():
        if [record.turns for record in played.details["records"][-len(expected) :]] != expected:
            return {}, f"{way}, it plays otherwise than when it is imported for each seat"
    ours = (asked.args for asked in call.call_args_list if "step" in asked.args[0].loaded.namespaces[0])
    moves, handed_back = sum(method == "choose" for *_, method in ours), compiled.handed_back.total()
    return {"moves compiled": moves - handed_back, "moves handed back": handed_back}, ""
