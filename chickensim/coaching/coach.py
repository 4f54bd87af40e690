"""`coach`: the few changes that gain a bot most, each proved by play."""

import dataclasses
import os
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chickensim.coaching.budget import rounds_within
from chickensim.coaching.estimates import Estimate
from chickensim.coaching.examples import Example, find_example
from chickensim.coaching.habits import observe
from chickensim.coaching.judge import Judge
from chickensim.coaching.out_file import OutFile
from chickensim.coaching.proof import Proof, prove
from chickensim.coaching.search import search
from chickensim.coaching.tips import TIPS, Tip, tips_for
from chickensim.coaching.tryouts import Tryouts
from chickensim.errors import InputError
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.seeds import seed_for
from chickensim.players.audit import restarting_plain
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.spec import FIELD_MARK, Bot, field_for, parse_bot
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.escaping import printable
from chickensim.text.numbers import parse_count
from chickensim.text.progress import each_note_once, note, portion
from chickensim.text.wording import estimate_text
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Pool, open_pool

FORMAT = 1

_SEARCH_SHARE = 0.8
_WIDTH = 100


@dataclass(frozen=True)
class Effort:
    """How hard the coach looks. `seconds` of one core's play set the rounds, unless `rounds` does."""

    tips: Sequence[Tip] = TIPS
    most_tips: int = 5
    seconds: float = 20.0
    rounds: int | None = None
    watched_choices: int = 2000  # from which the bot's habits are worked out
    judges_examples: bool = True


@dataclass(frozen=True)
class Advice:
    """One change that the coach recommends.

    Attributes:
        text: The advice as a sentence.
        gain: What it gains on top of all the other advice.
        alone: What it gains with none of the other advice.
        name: The name of the function in `python`.
        weight: The points to add to a move's worth, for each unit that the function gives it. It may be negative.
        python: The source of a function that measures a move, with a comment on how to use it in a bot.
        example: A position in which the advice changes the bot's move, or None if none was found.
    """

    text: str
    gain: Estimate
    alone: Estimate
    name: str
    weight: int
    python: str
    example: Example | None


@dataclass(frozen=True, repr=False)
class Coaching:
    """What `coach` found. Printing it gives the advice in full.

    Every gain is in points of margin a round, as a `mean` with the `low` and `high` of a 95% interval.

    Attributes:
        advice: The changes that proved themselves, best first. It is empty if none did.
        gain: What all the advice gains together, or None if there is none.
        habits: Sentences that say what the bot already seems to count in a move, besides the tile's points.
        bot: The name of the bot that was coached.
        against: The name of the bot in the other seats.
        rounds: How many rounds were played to find and measure the advice.
        rules: The rules in force, with the number of players.
        seed: The seed that gives this same result again.
        out: The path of the bot that was written, or None if none was.
    """

    advice: list[Advice]
    gain: Estimate | None
    habits: list[str]
    bot: str
    against: str
    rounds: int
    rules: Rules
    seed: int
    out: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the data that `chickensim coach --json` prints."""
        table = {"rules": self.rules.options(), "players": self.rules.players}
        return {"format": FORMAT, **dataclasses.asdict(self), **table}

    def __repr__(self) -> str:
        bot = printable(self.bot)
        heading = f"{rules_name(self.rules)}, seed {self.seed}: {bot} in a field of {printable(self.against)}"
        if not self.gain:
            verdict = f"Nothing found: none of the coach's changes proved itself in {self.rounds:,} rounds."
            return f"{heading}\n\n{verdict}\nMore --rounds can show a smaller gain."
        how = "Count each move: start from its tile's points, add and take off as below, and play the highest."
        if self.habits:
            how += f" Keep what {bot} seems to count already:"
        parts = [
            heading,
            "\n".join([_wrapped(how, ""), *(_wrapped(habit, "- ") for habit in self.habits)]),
            *(_advice_text(place, each, len(self.advice) > 1) for place, each in enumerate(self.advice, 1)),
            f"In all: {estimate_text(self.gain, '+')} points a round, on fresh deals. ± gives a 95% interval.",
        ]
        return "\n\n".join(parts) + (f"\nWrote {printable(self.out)}." if self.out else "")


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)


def _advice_text(place: int, advice: Advice, has_company: bool) -> str:
    gain = f"Gain: {estimate_text(advice.gain, '+')} points a round"
    gain += f" on top of the others, and {estimate_text(advice.alone, '+')} alone." if has_company else "."
    blocks = [advice.example.text] if advice.example else []
    details = textwrap.indent("\n\n".join([*blocks, advice.python]), " " * 7)
    return f"{_wrapped(advice.text, f'{place}. ')}\n   {gain}\n\n{details}"


@restarting_plain
def coach(
    bot: Bot,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    against: Bot | None = None,
    out: str | os.PathLike[str] | None = None,
    rounds: int | str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> Coaching:
    """Find the few changes that gain a bot most, and measure each by playing it on fresh deals.

    Each change is a rule of thumb that a person could follow too.

    Args:
        bot: The bot to coach, which is a Python file, a shipped bot's name or a function. A program cannot be coached.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        against: The bot in the other seats, which may be a program. By default it is `bot` itself.
        out: A new Python file in which to write a bot that follows the advice. It is not written if there is no advice,
            and cannot be given if `bot` is a function.
        rounds: About how many rounds to play in all. By default a slower bot gets fewer.
        seed: The same seed gives the same result again. By default one is picked at random.
        jobs: The number of worker processes. By default there is one for each usable core.
        plain: Whether to run the bots as plain Python, without compiling them.
        move_timeout: The most seconds that a bot may take over one move.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Unless you give a seed,
            the seed is then a secret one, too large for a bot to guess.

    Returns:
        The advice, best first, and what it gains.

    Raises:
        InputError: An argument or a bot's file cannot be used as given, `bot` is a program, or `out` exists already.
        BotError: A bot broke.
    """
    table_rules, run_seed = load_rules(rules, players, set), seed_for(seed, isolate)
    effort = Effort(rounds=None if rounds is None else parse_count(rounds, "--rounds"))
    spec = parse_bot(bot, "coach", isolate)
    specs = [spec] if against is None else [spec, field_for(against, [spec], isolate)]
    file = None if out is None else OutFile(out)
    with open_pool(jobs, move_timeout) as pool, each_note_once():
        entrants = prepare_all(pool, specs, table_rules, plain)
        if file:
            file.check_room(entrants[0])
        coaching = coach_prepared(pool, entrants[0], entrants[-1], table_rules, run_seed, effort, file)
    if file and not coaching.out:
        note(f"With no advice to follow, {file.path} is not written.")
    return coaching


def coach_prepared(
    pool: Pool,
    bot: PreparedBot,
    field: PreparedBot,
    rules: Rules,
    seed: int,
    effort: Effort,
    file: OutFile | None = None,
) -> Coaching:
    """`coach`, for bots that are ready to sit. Their code runs only in the pool's workers.

    Raises FaultError, and InputError for a bot in another language.
    """
    if bot.source.is_program:
        raise InputError(f"coach amends a bot's Python, and {bot.name} is a program. `review` can judge its rounds.")
    rounds = effort.rounds or rounds_within(effort.seconds, pool, bot, field, rules)
    tips = tips_for(rules, effort.tips)
    base = observe(pool, bot, rules, tips, effort.watched_choices)
    judge = Judge(pool, seed) if effort.judges_examples else None
    if judge:
        judge.get_ready(rules)
    tryouts = Tryouts(pool, base, field, rules, seed, tips, rounds)
    proof = prove(tryouts, search(tryouts, effort.most_tips, _SEARCH_SHARE * rounds), (1 - _SEARCH_SHARE) * rounds)
    with portion(1, 1):
        advice = [_advice(tryouts, proof, tip, judge) for tip in proof.amendment] if proof else []
    against = field.name.removesuffix(FIELD_MARK)
    if proof and file:
        summary = (
            f"In a field of {against} ({rules_name(rules)}) it gained {estimate_text(proof.together)} points a round."
            " Each parameter is the weight of one piece of advice, in points."
        )
        file.write(base, proof.amendment, summary)
    return Coaching(
        advice=advice,
        gain=proof.together if proof else None,
        habits=[tip.sentence(weight) for tip, weight in base.habits.items()],
        bot=bot.name,
        against=against,
        rounds=tryouts.rounds_played,
        rules=rules,
        seed=seed,
        out=str(file.path) if proof and file else None,
    )


def _advice(tryouts: Tryouts, proof: Proof, tip: Tip, judge: Judge | None) -> Advice:
    weight = proof.amendment[tip]
    return Advice(
        text=tip.sentence(weight),
        gain=proof.added[tip],
        alone=proof.alone[tip],
        name=tip.name,
        weight=weight,
        python=f"{tip.source}\n# In a move's count:  {'+-'[weight < 0]} {abs(weight)} * {tip.name}(view, move)",
        example=find_example(tryouts, proof.amendment, tip, judge),
    )
