"""`tune`: search for a bot's best parameters, and measure the find on deals that the search never saw."""

import contextlib
import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from chickensim.analysis.tally import Tally, ranked_measure
from chickensim.errors import InputError, shown
from chickensim.jobs.dispatcher import deals_in_order
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.job import Job
from chickensim.jobs.seeds import seed_for
from chickensim.players.audit import restarting_plain
from chickensim.roster.parameters import ParameterValue
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import Bot, parse_bot
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count
from chickensim.text.progress import note, portion
from chickensim.text.wording import LEAD_UNITS, estimate_text, shell_word
from chickensim.workbench.parameter_search import Search
from chickensim.workbench.search_space import axes_of
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Pool, open_pool

FORMAT = 1
ROUNDS_PER_PARAMETER = 1_000_000
_SEARCH_SHARE = 0.8

Gain = dict[str, float | None]
_NO_GAIN: Gain = {"mean": 0.0, "low": 0.0, "high": 0.0}


@dataclass(frozen=True, repr=False)
class Tuning:
    """What `tune` found.

    Unless fresh deals showed that the search's finalist is better, `best` is the bot as it started and `gain` is 0.

    Attributes:
        best: The bot with its best parameters, such as `mine.py:loyalty=2.5`. For a file or a shipped bot, any command
            takes this text as a bot.
        parameters: The parameters of `best`, by name.
        gain: What `best` gains over the bot as it started, in points of margin a round or in its share of games won. It
            is a `mean` with the `low` and `high` of a 95% interval.
        improved: Whether fresh deals showed that the finalist is better.
        finalist: Where the search ended, whether that proved better or not, as its `bot`, `parameters` and `gain`. The
            figures of that gain are None if Ctrl-C came before it was measured.
        bot: The name of the bot as it started.
        against: The name of the bot in the other seats.
        by: What was raised, `"margin"` or `"wins"`.
        generations: How many generations of candidates the search tried.
        rounds: How many rounds were played, in the search and after it.
        complete: Whether it ran to its end, and was not stopped by Ctrl-C.
        rules: The rules in force, with the number of players.
        seed: The seed that gives this same result again.
    """

    best: str
    parameters: dict[str, ParameterValue]
    gain: Gain
    improved: bool
    finalist: dict[str, Any]
    bot: str
    against: str
    by: str
    generations: int
    rounds: int
    complete: bool
    rules: Rules
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim tune --json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        return {"format": FORMAT, **dataclasses.asdict(self), **table}

    def __repr__(self) -> str:
        bot, finalist = printable(self.bot), printable(shell_word(self.finalist["bot"]))
        scale, unit = LEAD_UNITS[self.by]
        scaled = {key: figure and scale * figure for key, figure in self.finalist["gain"].items()}
        gain = f"{estimate_text(scaled, sign='+')} {unit} on fresh deals (95% interval)"
        if self.improved:
            outcome = f"This gains {gain} over {bot}:\n\n{finalist}"
        elif self.finalist["gain"]["mean"] is None:
            outcome = f"The best so far, which has not been measured on fresh deals:\n\n{finalist}"
        elif self.finalist["bot"] == self.best:
            outcome = f"Found nothing better than {bot}."
        else:
            outcome = f"Found nothing better than {bot}.\nThe search ended at {finalist}, which gains {gain}."
        played = f"{self.rounds:,} rounds against {printable(self.against)}{'' if self.complete else ', stopped early'}"
        return f"{rules_name(self.rules)}: {played}, seed {self.seed}\n{outcome}"


@restarting_plain
def tune(
    bot: Bot,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    against: Bot | None = None,
    by: Literal["margin", "wins"] = "margin",
    range: Mapping[str, tuple[float | None, float | None]] | None = None,
    only: Iterable[str] | str = (),
    rounds: int | str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> Tuning:
    """Search for the parameters that give a bot its largest margin, or its largest share of games won.

    The search takes four fifths of the rounds, and the rest measure what it found on deals that it never saw. After
    Ctrl-C it returns the best so far, provided that the search has finished a generation.

    >>> tune("long_suit:loyalty=-9", range={"loyalty": (-9, 5)}, rounds="20k", seed=7).improved
    True

    Args:
        bot: The bot to tune, which is a Python file, a shipped bot's name or a function. The search starts from its
            defaults, or from the parameters given, as in `"mine.py:loyalty=2"`. A program cannot be tuned.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        against: The bot in the other seats, which may be a program. By default it is `bot` with its starting
            parameters.
        by: What to raise: the bot's `"margin"` in points, or its share of games won, `"wins"`.
        range: The lowest and highest values that parameters may take, such as `{"loyalty": (0, 5)}`. None leaves an end
            open.
        only: The name of the parameter to search, or several names. The others stay as they are. By default all are
            searched.
        rounds: About how many rounds to play in all. By default it is a million for each parameter that is searched.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.
        plain: Whether to run the bots as plain Python, without compiling them.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.

    Returns:
        The best parameters, and what they gain.

    Raises:
        InputError: An argument or a bot's file cannot be used as given, or the bot has no parameters.
        BotError: A bot broke.
    """
    table_rules, measure = load_rules(rules, players, set), ranked_measure(by)
    if not isinstance(range, Mapping | None):
        raise InputError(f"range must map each parameter to its (low, high), not {shown(range)}.")
    names = [only] if isinstance(only, str) else [str(name) for name in only]
    budget, chosen_seed = None if rounds is None else parse_count(rounds, "--rounds"), seed_for(seed, isolate)
    specs = [parse_bot(bot, "tune", isolate), *([] if against is None else [parse_bot(against, "--against", isolate)])]
    with open_pool(jobs, move_timeout) as pool:
        entrants = prepare_all(pool, specs, table_rules, plain)
        start, field = entrants[0], entrants[-1]
        axes = axes_of(start, range or {}, names)
        budget = budget or ROUNDS_PER_PARAMETER * len(axes)
        search = Search(start, field, axes, table_rules, chosen_seed, int(budget * _SEARCH_SHARE), measure)
        complete = True
        try:
            with portion(0, _SEARCH_SHARE):
                search.run(pool)
        except KeyboardInterrupt:
            if not search.generations:
                raise
            complete = False
            note("Measuring the best so far on fresh deals. Ctrl-C again cuts that short.")

        finalist = search.best
        validation = _Validation(Job.of_versions(table_rules, chosen_seed, (finalist, start), field, by=measure))
        validation_rounds = round((budget if complete else search.rounds) * (1 - _SEARCH_SHARE))
        with contextlib.suppress(KeyboardInterrupt), portion(_SEARCH_SHARE, 1):
            validation.play(pool, search.fresh_from, validation_rounds)

    gain = validation.gain()
    improved = (gain["low"] or 0) > 0
    best = finalist if improved else start
    return Tuning(
        best=_spec(best, start),
        parameters=dict(best.parameters),
        gain=gain if improved else dict(_NO_GAIN),
        improved=improved,
        finalist={"bot": _spec(finalist, start), "parameters": dict(finalist.parameters), "gain": gain},
        bot=start.name,
        against=field.name,
        by=measure,
        generations=search.generations,
        rounds=search.rounds + validation.tally.rounds,
        complete=complete and validation.complete,
        rules=table_rules,
        seed=chosen_seed,
    )


def _spec(candidate: PreparedBot, start: PreparedBot) -> str:
    return dataclasses.replace(start, parameters=candidate.parameters).spec


class _Validation:
    """The finalist and the bot as it stood, each alone in the field, on the same deals."""

    def __init__(self, job: Job) -> None:
        self._job, self._unchanged = job, job.entrants[0].is_same_bot(job.entrants[1])
        self.tally = Tally.empty(2)
        self.complete = self._unchanged

    def play(self, pool: Pool, first_deal: int, rounds: int) -> None:
        if self._unchanged:
            return
        count = max(rounds // self._job.all_rounds_per_deal, 2)
        for played in deals_in_order(pool, self._job, range(first_deal, first_deal + count)):
            self.tally += played.tally
        self.complete = True

    def gain(self) -> Gain:
        if self._unchanged:
            return dict(_NO_GAIN)
        if self.tally.deals < 2:
            return dict.fromkeys(_NO_GAIN)
        return {key: float(value) for key, value in self._job.standings(self.tally).gaps(0, 1)._asdict().items()}
