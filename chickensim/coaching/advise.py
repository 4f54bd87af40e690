"""`advise`: the moves of a position from a real table, ranked by the points that each gives up."""

import dataclasses
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chickensim.analysis.intervals import share_interval
from chickensim.bot.position_text import position_text
from chickensim.bot.view import View
from chickensim.coaching.estimates import Estimate, estimate_of, is_surely_positive
from chickensim.coaching.judge import Case, Choice, Judge, margins_of
from chickensim.coaching.playouts import Scores
from chickensim.coaching.tips import reasons_for
from chickensim.coaching.typed_position import Lacks, Tiles, position
from chickensim.jobs.seeds import seed_or_random
from chickensim.players.audit import restarting_plain
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.wording import columns_text, counted, estimate_text
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

FORMAT = 1

# A playout takes time for each tile that is still to be played, so this is about half a second of one core.
_TILES_TO_PLAY_OUT = 6_000_000
_FEWEST_WORLDS, _MOST_WORLDS = 1000, 40_000
_PIECES = 8  # for the workers to share


@dataclass(frozen=True)
class RankedMove:
    """One of the moves that `advise` ranked.

    Attributes:
        move: The move, with the covered number first, such as `9-4`.
        loss: The points of margin that it gives up against the best move, as a `mean` with the `low` and `high` of a
            95% interval.
        is_worse: Whether that loss is too large to be chance.
        why: If it is worse, the coach's rules of thumb that the best move follows and this one does not.
        wins: The chance of winning the game after it, in the same form as `loss`. It is None unless this is the game's
            last round, you gave `totals`, and there is a choice.
    """

    move: str
    loss: Estimate
    is_worse: bool
    why: list[str]
    wins: Estimate | None


@dataclass(frozen=True, repr=False)
class Ranking:
    """What `advise` found. Printing it gives the position and a table of the moves.

    Attributes:
        moves: The legal moves, best first. It is empty if no tile fits.
        exact: Whether nothing is hidden and so few tiles are left that the round can be solved exactly.
        worlds: In how many imagined deals each move was played out. It is 0 if there was no choice.
        position: The position, as text for printing.
        hand_sizes: How many tiles each other seat holds, as given or as filled in.
        yard_size: How many tiles that leaves in the yard.
        rules: The rules in force, with the number of players.
        seed: The seed that gives this same result again.
    """

    moves: list[RankedMove]
    exact: bool
    worlds: int
    position: str
    hand_sizes: list[int]
    yard_size: int
    rules: Rules
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim advise --json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        return {"format": FORMAT, **dataclasses.asdict(self), **table}

    def __repr__(self) -> str:
        sizes = f"  the others hold {', '.join(map(str, self.hand_sizes))}, and the yard {self.yard_size}"
        heading = f"{rules_name(self.rules)}, seed {self.seed}\n{self.position}\n{sizes}"
        if not self.moves:
            return f"{heading}\n\nNo tile fits, so you {'draw' if self.yard_size > self.rules.reserve else 'pass'}."
        if len(self.moves) == 1:
            return f"{heading}\n\nPlay {self.moves[0].move}: it is your only move."
        rows = [["move", "gives up", "wins the game" if self.moves[0].wins else "", "why"]]
        for each in self.moves:
            loss = f"{each.loss['mean']:.2f}" if self.exact else estimate_text(each.loss)
            wins = f"{each.wins['mean']:.1%}" if each.wins else ""
            why = each.why or ["It does worse in play." if each.is_worse else "Too close to call."]
            rows.append([each.move, "best", wins, ""] if each is self.moves[0] else [each.move, loss, wins, why[0]])
            rows += [["", "", "", more] for more in why[1:]]
        basis = (
            "Nothing is hidden, so these are exact, with best play by both."
            if self.exact
            else f"Each move was played out in {counted(self.worlds, 'imagined deal')}. ± gives a 95% interval."
        )
        key = textwrap.fill(f"A move gives up points of margin in this round. {basis}", 100)
        return "\n\n".join([heading, f"Play {self.moves[0].move}.", columns_text(rows, left=(0, 3)), key])


@restarting_plain
def advise(
    hand: Tiles,
    ends: str | Iterable[int] = (),
    foot: int | None = None,
    *,
    toes_left: int | None = None,
    double: int | None = None,
    played: Tiles = (),
    hand_sizes: str | Sequence[int] | None = None,
    lacks: Lacks | None = None,
    totals: str | Sequence[int] | None = None,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Ranking:
    """Rank the moves of a position that you describe, by the points that each gives up against the best.

    You are in seat 0 and it is your turn. Seat 1 plays next. Give what you remember, and the rest is filled in. Each
    move is then played out in many imagined deals of the unseen tiles.

    >>> advise("9-4 6-4 0-0", ends=[0, 4], lacks={1: [6]}, seed=7).moves[0].move
    '0-0'

    Args:
        hand: Your tiles, as text such as `"9-4 6-4 2-1"`, or as a list of texts, `Tile`s or pairs of numbers.
        ends: The number that each open end shows, as in `[4, 4, 9]` or `"4,4,9"`.
        foot: The number of a double that is still owed tiles. If that is the opening double, or you give neither `foot`
            nor `ends`, the round is in its opening.
        toes_left: How many tiles the foot is still owed. By default it is owed all its toes, or in the opening one for
            each arm that is not among `ends`.
        double: The number of the round's opening double. By default it is the highest double that is neither in your
            hand nor the foot.
        played: The tiles on the table, as far as you know them, written like `hand`. The opening double and the foot
            are added, and so is a tile for each end that these do not explain.
        hand_sizes: How many tiles each other seat holds, from seat 1. By default each holds as many as you, if there
            are enough.
        lacks: The numbers that other seats are known to lack, because they could not play on them, as in `{1: [4, 9]}`
            or `"1=4,9"`.
        totals: Each seat's score in the game so far, yours first. If you give these in a game's last round, each move
            also gets its chance of winning the game.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.

    Returns:
        The legal moves, best first.

    Raises:
        InputError: An argument cannot be used as given, or the position is impossible.
    """
    table_rules, run_seed = load_rules(rules, players, set), seed_or_random(seed)
    view = position(
        hand, ends, foot, toes_left=toes_left, double=double, played=played, hand_sizes=hand_sizes, lacks=lacks,
        totals=totals, rules=table_rules,
    )  # fmt: skip
    choice, worlds = Choice.at(view), 0
    moves = [RankedMove(str(move), {"mean": 0.0, "low": 0.0, "high": 0.0}, False, [], None) for move in view.moves]
    with open_pool(jobs, DEFAULT_MOVE_TIMEOUT) as pool:
        if len(moves) > 1:
            scores = np.concatenate(list(Judge(pool, run_seed).scores(_cases(choice, view))))
            moves, worlds = _ranked(view, scores, totals is not None and view.rounds_left == 0), len(scores)
    sizes = [view.hand_size(seat) for seat in range(1, view.players)]
    exact = choice.method == "exact"
    return Ranking(moves, exact, worlds, position_text(view), sizes, view.yard_size, table_rules, run_seed)


def _cases(choice: Choice, view: View) -> list[Case]:
    fitting = _TILES_TO_PLAY_OUT // (len(view.moves) * (len(view.unseen) + len(view.hand)))
    worlds = int(round(min(max(fitting, _FEWEST_WORLDS), _MOST_WORLDS), -3))
    pieces = 1 if choice.method == "exact" else _PIECES
    return [Case(choice, view.moves, worlds // pieces, (piece,)) for piece in range(pieces)]


def _ranked(view: View, scores: Scores, decides_game: bool) -> list[RankedMove]:
    margins, moves = margins_of(scores, view.seat), view.moves
    best, *_ = order = np.argsort(-margins.mean(axis=0), kind="stable").tolist()
    ranked = []
    for place in order:
        losses = margins[:, best] - margins[:, place]
        # The best was picked from these same worlds, so every pair counts as compared.
        is_worse = is_surely_positive(losses, len(moves) * (len(moves) - 1) // 2)
        why = reasons_for(view, moves[best], moves[place]) if is_worse else []
        wins = _wins(view, scores[:, place]) if decides_game else None
        ranked.append(RankedMove(str(moves[place]), estimate_of(losses), is_worse, why, wins))
    return ranked


def _wins(view: View, scores: Scores) -> Estimate:
    """Ties are shared."""
    totals = scores + np.array([view.total(seat) for seat in range(view.players)])
    lowest = totals == totals.min(axis=1, keepdims=True)
    shares = lowest[:, view.seat] / lowest.sum(axis=1)
    if Choice.at(view).method == "exact":
        return estimate_of(shares)
    interval = share_interval(np.array([shares.mean()]), np.array([shares.var(ddof=1)]), len(shares))
    return {name: float(value[0]) for name, value in interval._asdict().items()}
