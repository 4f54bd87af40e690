"""`compare`: play two bots until it is clear which is better, or that neither is by much."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from chickensim.analysis.sequential import ConfidenceSequence, Verdict, decide
from chickensim.analysis.tally import MEASURES, ranked_measure, units
from chickensim.errors import InputError, shown
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.job import Job
from chickensim.jobs.seeds import seed_for
from chickensim.players.audit import restarting_plain
from chickensim.roster.spec import Bot, BotSpec, field_for, parse_bot, parse_bots
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count
from chickensim.text.progress import note
from chickensim.text.wording import LEAD_UNITS
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Pool, open_pool

FORMAT = 1
_TOLERANCES = {"margin": 0.1, "wins": 0.005}


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. Printing it gives the verdict as a sentence.

    Attributes:
        verdict: It is `"different"` if one bot is surely better, `"equal"` if they are surely within the tolerance, and
            `"undecided"` if the rounds ran out first.
        winner: The name of the better bot, or None unless the verdict is `"different"`.
        difference: The first bot's lead, in points a round or in its share of games won, as a `mean` with the `low` and
            `high` of a 95% interval. The mean allows for play having stopped as soon as the verdict was clear. Fewer
            than ten deals give no interval, and its ends are then None.
        rounds: How many rounds were played. With `against`, this is the number for each bot.
        deals: How many deals those rounds make up.
        bots: The names of the two bots, in the order given.
        against: The name of the bot in the other seats, or None if the two met each other.
        by: What was compared, `"margin"` or `"wins"`.
        tolerance: The lead that was taken to be too small to matter.
        rules: The rules in force, with the number of players.
        seed: The seed that gives this same result again.
    """

    verdict: Verdict
    winner: str | None
    difference: dict[str, Any]
    rounds: int
    deals: int
    bots: list[str]
    against: str | None
    by: str
    tolerance: float
    rules: Rules
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim compare --json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        return {"format": FORMAT, **dataclasses.asdict(self), **table}

    def __repr__(self) -> str:
        first, second = map(printable, self.bots)
        scale, unit = LEAD_UNITS[self.by]
        if self.difference["mean"] < 0:
            first, second, scale = second, first, -scale
        mean = scale * self.difference["mean"]
        lead = f"{mean:z.2f} {unit} (too few deals for an interval)"
        if self.difference["low"] is not None:
            low, high = sorted(scale * self.difference[end] for end in ("low", "high"))
            # With too few digits, a bound that is just clear of 0 would read as 0.
            digits = min(max(2, -math.floor(math.log10(low))), 6) if self.winner and low > 0 else 2
            lead = f"{mean:z.{digits}f} {unit} (95% interval {low:z.{digits}f} to {high:z.{digits}f})"
        rounds = f"{self.rounds:,} rounds" + (f" each against {printable(self.against)}" if self.against else "")
        sentence = {
            "different": f"{first} is better than {second} by {lead}, after {rounds}.",
            "equal": f"{first} and {second} are equal to within {abs(scale) * self.tolerance:g}: "
            f"{first} leads by {lead}, after {rounds}.",
            "undecided": f"Undecided after {rounds}: {first} leads {second} by {lead}.",
        }[self.verdict]
        return f"{rules_name(self.rules)}, seed {self.seed}\n{sentence}"


@restarting_plain
def compare(
    a: Bot,
    b: Bot,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    against: Bot | None = None,
    by: Literal["margin", "wins"] = "margin",
    tolerance: float | None = None,
    rounds: int | str = 1_000_000,
    seed: int | None = None,
    jobs: int | None = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> Comparison:
    """Play until it is clear which of two bots is better, or that neither is better by much.

    >>> compare("random_move", "heaviest", seed=7).winner
    'heaviest'

    Args:
        a: The first bot, which is a file, a program, a shipped bot's name or a function.
        b: The second bot.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        against: A bot to fill the other seats. If you give one, each of the two sits alone among copies of it.
            Otherwise they meet at one table.
        by: What to compare: the bots' `"margin"` in points, or their share of games won, `"wins"`.
        tolerance: A lead that is too small to matter. By default it is 0.1 points a round, or a share of 0.005.
        rounds: The most rounds to play. If they do not settle it, the verdict is `"undecided"`.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.
        plain: Whether to run the bots as plain Python, without compiling them.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.

    Returns:
        The verdict, and the lead of `a` over `b`.

    Raises:
        InputError: An argument or a bot's file cannot be used as given.
        BotError: A bot broke.
    """
    table_rules, measure = load_rules(rules, players, set), ranked_measure(by)
    tolerance = _TOLERANCES[measure] if tolerance is None else tolerance
    if isinstance(tolerance, bool) or not (isinstance(tolerance, int | float) and 0 <= tolerance < math.inf):
        raise InputError(f"--tolerance must be a number, 0 or more, not {shown(tolerance)}.")
    if measure == "wins" and tolerance >= 1:
        raise InputError(f"with --by wins, --tolerance is a share of games, such as 0.01 for 1%, not {tolerance:g}.")
    most_rounds, chosen_seed = parse_count(rounds, "--rounds"), seed_for(seed, isolate)
    pair = _parse_pair(a, b, isolate)
    field = [] if against is None else [field_for(against, pair, isolate)]
    with open_pool(jobs, move_timeout) as pool:
        entrants = prepare_all(pool, [*pair, *field], table_rules, plain)
        job = Job.of(table_rules, chosen_seed, entrants[:2], entrants[2] if field else None, "observations")
        return play_to_verdict(pool, dataclasses.replace(job, by=measure), tolerance, most_rounds)


def _parse_pair(a: Bot, b: Bot, isolate: bool) -> list[BotSpec]:
    alone = [parse_bot(bot, "each side of compare", isolate) for bot in (a, b)]
    # Together they get distinct names, but a file that looks like a helper is left out.
    together = parse_bots([a, b], isolate=isolate)
    if len(together) == 2:
        return together
    return [dataclasses.replace(spec, name=spec.source.shown) for spec in alone]


def rare_lead(rules: Rules, by: str = "margin") -> float:
    """How far a rare deal is taken to part two near twins: by the heaviest tile a round, or by half its games."""
    return 0.5 if by == "wins" else 2 * rules.highest


def play_to_verdict(pool: Pool, job: Job, tolerance: float, most_rounds: int) -> Comparison:
    a, b, *field = job.entrants
    # A lead is how far A finishes ahead of a yardstick, less how far B does. Apart, the yardstick is the field.
    # At one table they share it, so it cancels and their points are left.
    measure, sign = (job.by, 1) if field or job.by == "wins" else ("points", -1)
    # On the same tiles a bot cannot lead itself, so no run of zeros is needed to prove that.
    is_foregone = a.is_same_bot(b) and job.shuffles_per_deal == 1
    sequence = ConfidenceSequence(0.0 if is_foregone else rare_lead(job.rules, job.by))

    def leads() -> Iterator[Any]:
        for played in batches:
            observed = played.details["observations"][MEASURES.index(measure)]
            yield sign * (observed[:, 0] - observed[:, 1]) / units(job.rules)[measure]

    def found(verdict: Verdict) -> Comparison:
        low, high = (end if math.isfinite(end) else None for end in sequence.interval())
        return Comparison(
            verdict=verdict,
            winner=(a if sequence.mean > 0 else b).name if verdict == "different" else None,
            difference={"mean": sequence.mean, "low": low, "high": high},
            rounds=sequence.count * job.rounds_per_deal,
            deals=sequence.count,
            bots=[a.name, b.name],
            against=field[0].name if field else None,
            by=job.by,
            tolerance=tolerance,
            rules=job.rules,
            seed=job.seed,
        )

    batches = deals_in_order(pool, job, range(job.deals_for(most_rounds)))
    try:
        with contextlib.closing(batches):
            return found(decide(sequence, leads(), tolerance))
    except KeyboardInterrupt:
        if sequence.count:
            note(repr(found("undecided")))
        raise
