"""`advise`: the moves of a position from a real table, ranked by the points that each gives up."""

import dataclasses
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chickensim.bot.view import View
from chickensim.coaching.judge import Choice, Judge, JudgeName, weights_of_judge
from chickensim.coaching.positions.description import Description, Double, Lacks, Tiles, read_description
from chickensim.coaching.positions.open_questions import hidden_sizes, turning_points
from chickensim.coaching.positions.typed_position import describe_position, fill_in
from chickensim.coaching.ranking import MOST_WORLDS, RankedMove, key_text, ranked_moves, ranking_text
from chickensim.coaching.weighing import GROUPS, Weighing, weigh
from chickensim.jobs.seeds import seed_or_random
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.wording import tiles_text
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Ranking:
    """What `advise` found. Printing it gives the position and a table of the moves.

    Attributes:
        moves: The legal moves, best first. It is empty if no tile fits.
        turns_on: Sentences that name a fact which you left out, and the move that would be better if it held.
        exact: Whether nothing is hidden or left out, and so few tiles remain that the round is solved exactly.
        worlds: In how many imagined deals the best move was played out. It is 0 if there was no choice.
        position: The position, as text for printing. It gives a range for each count that you left out.
        hand_sizes: How many tiles each other seat holds, as given, or else the median of the counts that were tried.
        yard_size: The same for the yard.
        rules: The rules in force, with the number of players.
        seed: The seed that gives this same result again.
    """

    moves: list[RankedMove]
    turns_on: list[str]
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
        heading = f"{rules_name(self.rules)}, seed {self.seed}\n{self.position}"
        if not self.moves:
            return f"{heading}\n\nNo tile fits, so you draw if you can, and otherwise pass."
        if len(self.moves) == 1:
            return f"{heading}\n\nPlay {self.moves[0].move}: it is your only move."
        verdict = "\n".join([f"Play {self.moves[0].move}.", *self.turns_on])
        return "\n\n".join([heading, verdict, ranking_text(self.moves, self.exact), key_text(self.exact)])


def advise(
    hand: Tiles,
    ends: str | Iterable[int] = (),
    foot: Double | None = None,
    *,
    toes_left: int | None = None,
    double: Double | None = None,
    played: Tiles = (),
    hand_sizes: str | Sequence[int] | None = None,
    yard: int | None = None,
    lacks: Lacks | None = None,
    totals: str | Sequence[int] | None = None,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    judge: JudgeName = "champion",
    seed: int | None = None,
    jobs: int | None = None,
) -> Ranking:
    """Rank the moves of a position that you describe, by the points that each gives up against the best.

    You are in seat 0 and it is your turn. Seat 1 plays next. Give what you remember. Whatever you leave out is sampled
    from rounds that agree with it, and each move is then played out in many imagined deals of the unseen tiles.

    >>> advise("9-4 6-4 0-0", ends=[0, 4], lacks={1: [6]}, seed=7).moves[0].move
    '0-0'

    Args:
        hand: Your tiles, as text such as `"9-4 6-4"` or `"[9|4] [6|4]"`, or as a list of texts, `Tile`s or pairs.
        ends: The number that each open end shows, as in `[4, 4, 9]` or `"4,4,9"`.
        foot: A double that is still owed tiles, as `4` or `"4-4"`. If that is the opening double, or you give neither
            `foot` nor `ends`, the round is in its opening.
        toes_left: How many tiles the foot is still owed.
        double: The round's opening double, written like `foot`.
        played: The tiles on the table, as far as you know them, written like `hand`.
        hand_sizes: How many tiles each other seat holds, from seat 1.
        yard: How many tiles are face down.
        lacks: The numbers that other seats are known to lack, because they could not play on them, as in `{1: [4, 9]}`
            or `"1=4,9"`.
        totals: Each seat's score in the game so far, yours first. If you give these, and the `double` of a game's last
            round, each move also gets its chance of winning the game.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        judge: The file of a bot from `train`, to play the imagined rounds out in place of `champion`.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.

    Returns:
        The legal moves, best first.

    Raises:
        InputError: An argument cannot be used as given, or the position is impossible.
    """
    table_rules, run_seed, weights = load_rules(rules, players, set), seed_or_random(seed), weights_of_judge(judge)
    told = read_description(table_rules, hand, ends, foot, toes_left, double, played, hand_sizes, yard, lacks, totals)
    facts = describe_position(told)
    with open_pool(jobs, DEFAULT_MOVE_TIMEOUT) as pool:
        return ranking_of(facts, Judge(pool, run_seed, weights), run_seed)


def ranking_of(facts: Description, judge: Judge, seed: int) -> Ranking:
    """`advise`, for a position that has been read."""
    judge.get_ready(facts.rules)
    views = fill_in(facts, GROUPS, seed)
    choices = list(map(Choice.at, views))
    weighing = Weighing(choices, (), to_the_end=bool(facts.totals) and not any(view.rounds_left for view in views))
    moves = [RankedMove(str(move), {"mean": 0.0, "low": 0.0, "high": 0.0}, False, [], None) for move in weighing.moves]
    turns_on, worlds = [], 0
    if len(moves) > 1:
        weigh(judge, [weighing], MOST_WORLDS)
        moves, turns_on, worlds = (
            ranked_moves(weighing),
            turning_points(views, weighing),
            weighing.worlds(weighing.best),
        )
    exact = all(choice.is_exact and view.played == views[0].played for choice, view in zip(choices, views, strict=True))
    yard, *sizes = map(statistics.median_low, zip(*map(hidden_sizes, views), strict=True))
    return Ranking(moves, turns_on, exact, worlds, _position_text(facts, views), sizes, yard, facts.rules, seed)


def _position_text(facts: Description, views: Sequence[View]) -> str:
    """Only what was given, or holds in every view, is told as a fact."""
    yard, *sizes = map(_range_text, zip(*map(hidden_sizes, views), strict=True))
    ends, needs = tiles_text(sorted(facts.ends or ())), _range_text([view.toes_left for view in views])
    lines = {
        "hand": tiles_text(views[0].hand),
        "ends": ends,
        "foot": "" if facts.foot is None else f"{facts.foot}-{facts.foot} needs {needs} more",
        "moves": tiles_text(views[0].moves),
        "tiles": f"the others hold {', '.join(sizes)}, and the yard {yard}",
    }
    text = "\n".join(f"  {label:<6}{text}" for label, text in lines.items() if text)
    end_counts = _range_text([sum(map(view.ends, range(facts.rules.highest + 1))) for view in views])
    if facts.ends and end_counts != str(len(facts.ends)):
        text += f"\n  These are taken as the open numbers, on {end_counts} ends in all."
    return text


def _range_text(counts: Sequence[int]) -> str:
    """Such as `5`, or `about 3 to 9`, which leaves out a tenth of the counts on each side."""
    ordered, tenth = sorted(counts), len(counts) // 10
    low, high = ordered[tenth], ordered[-1 - tenth]
    return str(low) if ordered[0] == ordered[-1] else f"about {low}" + f" to {high}" * (high > low)
