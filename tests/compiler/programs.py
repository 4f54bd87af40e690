"""Writes random programs in ordinary Python, from a seed, and compares them compiled and plain.

A capital letter after `$` in a template stands for an expression of a kind: a Whole number, a Float, any Number, a
Truth, a List of numbers, a Row (a tuple), a Set, a Dict, a NumPy Vector, Matrix or scalar (Y), a larger Grid or
a sum of one (H), an Object, an Enum's member, an Iterator, a Key function, a Pair, a tile (Q), a TileSet (U)
or a world (X). Nothing keeps a program from raising.
"""

import collections
import random
import re
import textwrap

from probing import Probe, positions

# A batch keeps to some of the kinds, so that their rarer meetings come up. Containers take longer to compile.
_ALWAYS = "WFNT"
THEMES = (
    *(("", 60), ("Y", 60), ("YRPKQ", 40), ("OEP", 40), ("YOE", 40), ("LIKR", 10), ("SL", 6), ("DL", 6), ("VMY", 6)),
    *(("UQ", 30), ("VM", 8), ("HG", 8), ("XUQ", 10)),
)
# By the words in a mask, the highest numbers of the sets that need so many.
HIGHEST = {1: (7, 9), 2: (10, 12, 14), 3: (15, 18)}
_CONTAINER_KINDS = {"items": "L", "seen": "S", "table": "D", "vector": "V", "once": "I", "box": "O", "later": "L"}

PRELUDE = """
class Mood(enum.Enum):
    CALM = 0
    BOLD = 1
    WILD = 2.5

class Level(enum.IntEnum):
    LOW = 0
    HIGH = 3

@dataclasses.dataclass(order=True)
class Box:
    size: int
    worth: float = 0.5
    def grown(self, by):
        return Box(self.size + by, self.worth)
    @property
    def total(self):
        return self.size + self.worth

class Crate(Box):
    def grown(self, by):
        return super().grown(2 * by)
    def __bool__(self):
        return bool(self.size > 1)

Pair = collections.namedtuple("Pair", "left right")
TABLE = {0: 1.5, 1: 2, 2: True, 7: -3}
ROWS = [[n * m % 7 for n in range(3)] for m in range(11)]
GRID = np.arange(12).reshape(3, 4) / 7
WAVES, PLACES = np.sin(np.arange(81)).reshape(9, 9), np.arange(9) * 4 % 9
WAVES_BY_COLUMNS = np.cos(WAVES * 5).T

def countdown(n):
    while n > 0:
        yield n
        n -= 2

def after(world, number):
    world.play(world.moves[number % len(world.moves)])
    return world

def played_out(world, number):
    world.play_out(lambda view: view.moves[number % len(view.moves)])
    return world

def nested(n, by):
    return by if n <= 0 else nested(n - 1, by) * 2 + n
"""

LEAVES = {
    "W": "a | b | w | a | b | 0 | 1 | 2 | 3 | (-1) | 7 | len(view.hand) | view.seat | view.moves[-1].points",
    "F": "x | f | x | 0.5 | (-2.25) | 0.1 | 3.0 | 0.0",
    "T": "(a > b) | True | False | (x < 1) | view.moves[0].tile.is_double",
    "L": "items | [a, b, 3] | [t.pips for t in view.hand] | [x, 1, b] | list(view.wanted)",
    "R": "(a, b) | (b, x, 1) | view.wanted | tuple(items)",
    "S": "seen | {a, b} | {t.pips * 5 for t in view.unseen} | {t.high for t in view.hand}",
    "D": "table | {a: x, b: 2} | {t.low: t.high for t in view.hand} | TABLE.copy()",
    "V": "np.array([x, a % 9, 0.3]) | np.arange(3) | GRID[1, :3].copy() | np.array([a % 5, b % 7, 2], np.int8)",
    "M": "np.array([[x, 1, b % 4], [0.7, a % 3, 2], [1, 1, x]]) | GRID[:, 1:].copy() | np.eye(3, dtype=int)",
    "G": "WAVES | WAVES_BY_COLUMNS | np.sin(WAVES * (a % 7 + 1)) | (WAVES * 9).astype(int)",
    "H": "WAVES.sum(0)",
    "Y": """np.int8(a % 100) | np.float32(x) | np.int64(b) | np.float64(x) | np.uint8(b % 256) | np.bool_(a)
        | np.int32(7)""",
    "O": "box | Box(a, x) | Crate(b)",
    "E": "Mood.CALM | Mood.BOLD | Level.LOW | Level.HIGH | None",
    "I": "once | iter(items) | countdown(a % 9) | (t.low for t in view.hand)",
    "K": "abs | (lambda v: -v) | (lambda v: v % 3) | float | (lambda v: (v > 2, v * w))",
    "P": "Pair(a, x) | (b, a)",
    "U": "view.hand | view.unseen | view.played",
    "X": "view.sample()",
    "Q": "view.moves[0].tile | Tile(a % 7, b % 7) | Tile(view.rules.highest, a % 7)",
}
TEMPLATES = {
    "W": """$W + $W | $W - $W | $W * $W | $W // $W | $W % $W | -$W | ~$W | $W & $W | $W ^ $W | $W << $W % 70
        | $W >> $W % 70 | abs($W) | $W ** ($W % 5) | 2**62 | 9007199254740993 | -2**63 | int($N) | round($F)
        | math.floor($F) | math.ceil($N) | len($L) | len($S) | len($D) | $T + $T | ~$T | $L.count($N)
        | $L.index($N) | hash($R) | hash($W) | $W.bit_length() | math.comb($W % 40, $W % 9) | math.gcd($W, $W)
        | $Q.pips | len(range($W % 9, $W % 30, $W % 5 - 2)) | ROWS[$W % 12][$W % 3] | nested($W % 6, $W)
        | random.randint(0, $W % 9) | bisect.bisect(sorted($L), $N) | view.ends($W) | view.hand_size($W % 6)
        | Level.HIGH + $W | int($V.argmax()) | np.count_nonzero($M) | hash(frozenset($S)) | divmod($W, $W)[1]
        | len($U) | hash($U) | sum(t.pips for t in $U) | $X.score($W % 4) | len($X.view($W % 4).history)""",
    "F": """$F + $N | $N - $F | $F * $N | $N / $N | $F // $N | $N % $F | -$F | abs($F) | $F ** 2 | abs($F) ** $F
        | float($N) | math.sqrt($N) | math.log($N) | math.exp($F) | math.tanh($N) | math.log1p($F)
        | round($F, $W % 4) | math.fsum($L) | statistics.fmean($L) | statistics.pstdev($L) | 1e308 | math.inf
        | math.nan | -0.0 | 2.675 | view.random() | $O.total | math.log($N, 2) | random.uniform(0, $F) | float($Y)
        | 2 ** -($W % 4) | view.points($U) / 3 | $X.margin($W % 4)""",
    "N": """$W | $F | $W | $F | $T | $N if $T else $N | $N or $N | $N and $N | max($N, $N) | min($N, $N, $N)
        | sum($L) | sum($I) | $L[$W % 4 - 1] | $R[$W % 3] | $D[$W % 8] | $D.get($W % 8, $N) | max($L, key=$K)
        | min($I, default=$N) | next($I, $N) | statistics.mean($L) | statistics.median($L)
        | statistics.variance($L) | functools.reduce(operator.sub, $L) | $P[1] | math.prod($R) | $O.size
        | (lambda p, q=$N: p - q)($N) | max($S, key=$K) | TABLE[$W % 3] | $Y | $L.pop() | $S.pop() | (n := $N) * n
        | functools.partial(max, $N)($N) | view.choice($L) | $E.value | statistics.mode($R)""",
    "T": """$N < $N | $N == $N | $N >= $N | $N != $N | $W < $N <= $N | not $N | not $L | $N in $L | $N in $S
        | $N not in $D | $N in $R | $L == $L | $R < $R | $L <= $L | $S <= $S | $S > $S | $S == $S | $D == $D
        | bool($E) | $E == $N | $E is $E | $E == $E | $O == $O | $O < $O | bool($O) | any($I)
        | all(v > 1 for v in $L) | isinstance($N, int) | $P == $R | isinstance($N, float) | $Q in view.hand
        | $Q < $Q | $Q == $R | math.isclose($N, $N) | $S.isdisjoint($L) | $Y > $N | $W in range($W % 5, 20, 3)
        | $T and $T | $T or $T | $N in view.wanted | $O is $O | isinstance($O, Crate) | $Q in $U
        | $U <= $U | $U == $U | bool($U) | $X.over | np.allclose($V, $N) | np.array_equal($V, $V)""",
    "L": """[$N, $N] | $L + $L | $L * ($W % 3) | $L[$W % 5 - 2:] | $L[::-1] | $L[:$W % 4:2] | sorted($L)
        | sorted($S) | list($S) | sorted($L, key=$K, reverse=$T) | list($I) | [v * $N for v in $L if v > $N]
        | list($D) | list($D.values()) | [*$R, $N] | heapq.nlargest(2, $L, key=$K) | heapq.nsmallest(3, $L)
        | $V.tolist() | copy.deepcopy($L) | random.sample($L, 2)
        | [p - q for p, q in itertools.combinations($L[:5], 2)]
        | [p * 2 - q for p, q in itertools.permutations($R[:4], 2)]
        | [p + q for p, q in itertools.product($R[:3], $L[:3])]
        | [len(list(g)) for _, g in itertools.groupby($L, $K)]
        | [c for _, c in collections.Counter($L).most_common(3)] | [o.size for o in sorted([$O, $O, $O])]
        | [sum(c) for c in itertools.combinations_with_replacement($L[:3], $W % 4)]
        | list(collections.deque($L, 2)) | statistics.multimode($L)
        | [p - q for p, q in itertools.zip_longest($L, $I, fillvalue=$N)]""",
    "R": "($N, $N) | ($N,) + $R | $R[1:] | tuple($L) | (*$R, $N) | $R * 2 | divmod($N, $N) | tuple($P) | max($R, $R)",
    "S": """set($L) | {$N, $N} | {$W, $W, $W, $W} | $S.union($S) | $S & $S | $S - $S | $S ^ $S | $S.union($L)
        | set($D) | $S.intersection($L) | $S.difference($R) | {v * 8 for v in $S} | $S.copy()
        | set(range($W % 9, 90, 1 + $W % 17)) | set(frozenset($S)) | copy.copy($S) | {8, 16, 0}""",
    "D": """{$N: $N, $N: $N} | dict(zip($L, $I)) | dict(enumerate($L)) | {**$D, $W: $N} | dict.fromkeys($S, $N)
        | collections.Counter($L) | {k: v * 2 for k, v in $D.items() if v} | collections.defaultdict(int, $D)
        | collections.Counter($L) - collections.Counter($R) | collections.Counter($L) & collections.Counter($L)""",
    "V": """$V + $V | $V * $N | $N - $V | $V / $V | $V > $N | $V[::-1] | $M[$W % 4] | $M[:, $W % 3] | $M @ $V
        | $V.dot($M) | $M.sum(axis=0) | $M.mean(axis=1) | $M.max(axis=1) | $M.std(axis=0) | np.exp($V)
        | np.log1p($V) | np.tanh($V) | np.sqrt($V) | $V ** 2 | $V ** 1.5 | np.where($V > 1, $V, $N)
        | np.maximum($V, $N) | np.clip($V, 0, 2) | abs($V) | $V.astype(np.float32) | $V.astype(int) | np.cumsum($V)
        | np.sort($V) | np.argsort($V) | $V[[2, 0, 0]] | $V // 2 | $V[$V > 0.4] | np.array($L, float)
        | np.array($L) | np.concatenate([$V, $V])[1:4] | np.round($V, 1) | -$V | $V % 3 | $M[[0, 1, 2], [2, 2, 0]]
        | np.full(3, $N) | np.isin($V, $L) | np.bincount([$W % 3, 2]) | $M.any(axis=0) | np.delete($V, $W % 4)
        | np.roll($V, $W) | np.repeat($V, $W % 3) | np.tile($V, $W % 3) | np.flip($V) | np.diff($V) | $M.diagonal()
        | np.isclose($V, $N) | np.nan_to_num($V / $V) | np.average($M, 0, $V) | np.average($M, 1, $V) | np.ptp($M, 1)
        | np.linspace($N, $N, $W % 5) | np.interp($V, [0, 1, 4], $V) | np.searchsorted(np.sort($V), $V, "right")
        | np.lexsort(($V, $V)) | np.linalg.norm($M, axis=1) | np.unique($V, return_counts=True)[1]
        | np.divide($V, $V, out=np.zeros(3), where=$V > 1) | $M[np.triu_indices(3, 1)] | np.linalg.solve($M, $V)""",
    "M": """$M + $V | $M * $M | $M.T | $M @ $M | np.outer($V, $V) | $V[:, None] - $V | $M / $N | np.stack([$V, $V, $V])
        | $M[[1, 0, 1]] | $M[:, [2, 1, 0]] | $M / $M.sum(axis=1, keepdims=True) | np.linalg.matrix_power($M, $W % 6)
        | np.dot($M, $M) | np.diag($V) | np.column_stack([$V, $V, $V]) | $M[::-1] | $M + $M.T | np.triu($M, $W % 3 - 1)
        | np.tril($M) | np.roll($M, $W, axis=1) | np.roll($M, 1) | np.flip($M, 1) | np.delete($M, 0, axis=1)
        | np.repeat($M, 2, axis=0)[1:4] | np.tile($V, (3, 1)) | np.maximum.outer($V, $V) | $M.cumsum(axis=1)
        | np.diff($M, axis=0) | $M[np.ix_([2, 0, 1], [1, 1, 0])] | np.argwhere($M) | np.expand_dims($V, -1) * $V
        | np.sort($M, 0) | np.argsort($M) | np.linalg.inv($M) | np.linalg.solve($M, $M) | $M[..., ::-1]
        | np.take_along_axis($M, np.argsort($M, 0), 0) | $G[:3, :3] | $G[-3:, 4:7] | $G.take([0, 4, 2], 1)[:3]""",
    # Long enough for the order of a sum to show.
    "G": """$G.T | $G * $G | $G + $G[$W % 9] | $G[:, PLACES] | $G[PLACES] | $G[PLACES[:, None], PLACES] | $G[::-1]
        | np.exp($G / 99) | $G.astype(np.float32) | np.array($G) | np.sort($G, 0) | $G.cumsum(0) | $G.cumsum(1)
        | np.hstack([$G[:, :4], $G[:, 4:]]) | np.vstack([$G[:4], $G[4:]]) | np.where($G > 0, $G, $G) | $G @ $G
        | np.dot($G, $G) | np.stack([$G, $G], -1).sum(-1) | np.stack([$G, $G])[[1, 0], :, ::-1].mean(0)
        | ($G[:, None] * $G).sum(axis=1) | $G[..., None][:, PLACES, 0] | np.stack([$G, $G]).transpose(2, 1, 0)[..., 1]
        | $G / $G.sum(0) | $G - $G.mean(1, keepdims=True) | np.zeros_like($G) + $G[0] | $G.reshape(-1).reshape(9, 9)
        | $G.ravel().reshape(9, 9) | np.triu($G) | np.roll($G, 2, 1) | np.delete(np.hstack([$G, $G[:, :1]]), 2, 1)
        | np.column_stack(list($G)) | np.clip($G, -0.5, 0.5) | np.abs($G) ** $G[0] | np.swapaxes($G, 0, 1)
        | np.concatenate(np.array_split($G, 2, 1), 1) | np.round($G, 3) | np.linalg.inv($G) | np.repeat($G[:3], 3, 0)
        | np.nan_to_num($G) | np.outer($G[0], $G[:, 1]) | $G[:, $G[0] == $G[0]]
        | np.diff(np.vstack([$G, $G[0]]), axis=0)""",
    "H": """$G.sum() | $G.sum(0) | $G.sum(1) | $G.mean() | $G.std(0) | $G @ $G[0] | $G[:, 1] @ $G | $G[1].dot($G[:, 2])
        | $G.dot($G[0]) | np.nansum($G, 1) | $G[:, :8].sum() | $G[2:, ::-1].sum(0) | $G.prod(0)
        | np.stack([$G, $G]).sum((1, 2)) | np.stack([$G, $G], 1).max((0, 2)) | np.add.reduce($G) | $G[$G > 0].sum()
        | np.linalg.eigvalsh($G) | np.unravel_index($G.argmax(), (9, 9)) | $G[:, 3].dot($G) | np.inner($G[0], $G[:, 0])
        | (np.stack([WAVES * x, WAVES]) @ $G).sum() | ($G @ np.stack([WAVES, WAVES * x])).mean(1)
        | np.einsum("ij,jk->ik", $G, $G).sum(0) | np.linalg.norm($G, axis=0)""",
    "Y": """$Y + $N | $N * $Y | $Y - $Y | $Y / $N | $Y // $W | -$Y | $V[$W % 4] | $V.sum() | $M.sum() | $V.mean()
        | $V.std() | $V @ $V | $V.min() | $M[1, $W % 3] | np.exp($N) | np.linalg.norm($V) | np.sum($L)
        | np.mean($L) | $Y ** 2 | abs($Y) | (np.arange($W % 300) * $F / 7).sum() | np.prod($V) | $Y % $N
        | round($Y, 1) | $Y & $W | np.sign($N) | np.trace($M) | np.median($V) | np.average($V, weights=$V)
        | np.interp($N, [1, 7], [$F, 1.5]) | np.searchsorted([0, 1, 1, 3], $N) | np.isclose($N, $N)""",
    "O": """Box($W, $N) | $O.grown($W) | copy.copy($O) | max($O, $O) | dataclasses.replace($O, worth=$N)
        | $O if $T else $O""",
    "E": "$E if $T else $E | Mood($W % 3) | Level($W % 4) | $E or $E",
    "I": """(v + $N for v in $L) | map($K, $L) | filter(None, $L) | reversed($L) | itertools.chain($L, $I)
        | iter($S) | itertools.islice($I, $W % 4) | itertools.accumulate($L) | (p * q for p, q in zip($I, $I))
        | countdown($W % 12) | (p * q for p, q in enumerate($L, 1)) | itertools.takewhile($K, $L)
        | (q - p for p, q in itertools.pairwise($I)) | map(operator.mul, $L, itertools.count(1))
        | itertools.dropwhile($K, $R)""",
    "K": "$K if $T else $K | (lambda v: v * $N) | (lambda v: v > $N)",
    "P": "Pair($N, right=$N) | ($N, $N) | Pair($N, $N)._replace(left=$N)",
    "U": """$U|$U | $U & $U | $U - $U | $U ^ $U | $U.showing($W % 20) | $U.without($Q) | $U.doubles | TileSet([$Q, $Q])
        | TileSet(t for t in $U if t.low > $W) | $X.hand($W % 4) | $X.view($W % 4).unseen""",
    "X": "$X.copy() | after($X, $W) | played_out($X, $W)",
    "Q": "Tile($W % 20, $W % 9) | max(view.hand, key=lambda t: t.low * $W) | view.moves[$W % 3].tile | max($U)",
}
STATEMENTS = """w = $W | w += $W | f = $F | f *= $N | rare = $N | f = rare | items.append($N) | items[$W % 4] = $N
    | items += $R | items.sort(key=$K) | items.insert($W % 5 - 2, $N) | items.remove($N) | del items[$W % 3]
    | items[1:2] = $L | seen.add($W) | seen.discard($W % 9) | seen -= $S | seen.update($L) | seen ^= $S
    | seen &= $S | table[$N] = $N | table.pop($W % 8, None) | table[$W % 3] += $N | table.setdefault($W, $N)
    | box.size += $W | box.worth = $N | box = $O | w, f = $P | w, *items = $L | heapq.heappush(items, $N)
    | heapq.heapify(items) | f = heapq.heappop(items) | random.shuffle(items) | once = $I
    | later.append(lambda: w + $N) | assert $T, f"{w}" | vector[$W % 3] = $N | vector += $V
    | vector[vector > 1] = $N | vector[:2] = vector[1:] | out = $N | out = $L | out = $Y | out = $V | out = $M
    | out = $H | out = $H | out = $T | out = $S | out = $D | out = $R | out = $E | out = $U
    | np.maximum.at(vector, [0, 2, 0], $V) | np.add(vector, $V, out=vector)"""
BLOCKS = (
    "if $T:\n@",
    "if $T:\n@\nelse:\n@",
    "if a == 83:\n@",
    "for w in range($W % 4):\n@",
    "for f in $L[:4]:\n@\n    if $T:\n        break\nelse:\n@",
    "for f in itertools.islice($I, 5):\n    if $T:\n        continue\n@",
    "try:\n@\nexcept (ZeroDivisionError, KeyError):\n@",
    "try:\n@\nexcept (IndexError, ValueError):\n    w = -5\nelse:\n@",
    "try:\n@\nexcept Exception:\n    f = -7.5",
    "def bump(by):\n    nonlocal w\n    w = w + by\n    return w\nf = bump($W) - bump($W)",
    "match $P:\n  case (0, f) | (f, 1):\n@\n  case (w, _) if $T:\n@",
    "if $T:\n    return $N",
)
STARTS = {
    "w": "a % 5",
    "f": "x / 2",
    "items": "[b % 7, 2, a % 4]",
    "seen": "{a % 50, 9}",
    "table": "{0: 1, b % 3: 2}",
    "box": "Box(b % 5)",
    "once": "(v for v in (1, a % 3, 4))",
    "vector": "np.array([1.5, x, 2.0])",
    "later": "[]",
    "out": "None",
}
RESULTS = {"box": "box.size, box.worth", "once": "list(once)", "later": "[call() for call in later]"}

_WHOLES = (0, 1, 2, 3, 5, 8, 13, 83, -1, -4, 100, 127, 255, 2**31, 2**53 + 1, 2**62, 2**63 - 1, -(2**63))
_FLOATS = (0.0, 0.5, 1.0, -1.5, 2.5, 0.1, 3.7, 1 / 3, -0.0, 1e-300, 1e17, 2.0**53, 1e308, float("inf"), float("nan"))


class Writer:
    def __init__(self, seed, kinds):
        self._chance, self._kinds = random.Random(seed), _ALWAYS + kinds

    def _pick(self, templates):
        options = re.split(r"\s+\|\s+", templates) if isinstance(templates, str) else templates
        while True:
            template = self._chance.choice(options)
            named = [kind for name, kind in _CONTAINER_KINDS.items() if re.search(rf"\b{name}\b", template)]
            if set(re.findall(r"\$([A-Z])", template) + named) <= set(self._kinds):
                return template

    def _filled(self, template, depth):
        return re.sub(r"\$([A-Z])", lambda found: self._expression(found[1], depth), template)

    def _expression(self, kind, depth):
        if depth > 0 and self._chance.random() < 0.7:
            return f"({self._filled(self._pick(TEMPLATES[kind]), depth - 1)})"
        leaf = self._pick(LEAVES[self._chance.choice("WF") if kind == "N" else kind])
        return f"({leaf})" if leaf[0].isdigit() else leaf

    def _statement(self, depth):
        if depth == 0 or self._chance.random() < 0.65:
            return self._filled(self._pick(STATEMENTS), self._chance.choice((1, 2, 2)))
        block = self._filled(self._pick(BLOCKS), 1)
        return re.sub("@$", lambda _: textwrap.indent(self._statement(depth - 1), "    "), block, flags=re.MULTILINE)

    def program(self, name):
        while True:
            body = "\n".join(self._statement(2) for _ in range(self._chance.randint(1, 2)))
            last = self._expression(self._chance.choice(re.sub("[OIKPX]", "", self._kinds + self._kinds[4:])), 2)
            used = [variable for variable in STARTS if re.search(rf"\b{variable}\b", f"{body} {last}")]
            starts = "".join(f"{variable} = {STARTS[variable]}\n" for variable in used)
            result = ", ".join([last, *(RESULTS.get(variable, variable) for variable in used)])
            source = f"def {name}(view, a, b, x):\n" + textwrap.indent(f"{starts}{body}\nreturn {result}\n", "    ")
            try:
                compile(source, name, "exec")
            except SyntaxError:
                continue
            return source

    def arguments(self):
        """Mostly small, so that a program gets to its end."""
        is_wild = self._chance.random() < 0.3
        a, b = (self._chance.choice(_WHOLES if is_wild else _WHOLES[:10]) for _ in range(2))
        return a, b, self._chance.choice(_FLOATS if is_wild else _FLOATS[:8])


def words_of(seed):
    """The count of themes is no multiple of 3, so seeds in a row meet each theme at each width."""
    return 1 + seed % 3


def run_batch(seed, share=1.0):
    """How many calls had each kind of outcome, and the programs that differed."""
    kinds, count = THEMES[seed % len(THEMES)]
    writer, count = Writer(seed, kinds), round(count * share)
    programs = [writer.program(f"case{case}") for case in range(count)]
    rules = {"highest": random.Random(seed).choice(HIGHEST[words_of(seed)])}
    tables = positions(round(24 * share), rules, first_seed=seed)
    probe = Probe(PRELUDE + "\n".join(programs), len(programs), words_of(seed))
    counts, differences = collections.Counter(programs=count), {}
    for case, program in enumerate(programs):
        for table in tables:
            outcome = probe.compare(case, table, *writer.arguments())
            counts[outcome.kind] += 1
            if outcome.kind == "differs":
                differences[case] = f"seed {seed}, {outcome.detail}\n{program}"
    return counts, list(differences.values())
