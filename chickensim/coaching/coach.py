"""`coach`: the few changes that gain a bot most, each proved by play."""

import dataclasses
import os
from collections.abc import Mapping

from chickensim.coaching.advice import Advice, Coaching
from chickensim.coaching.amendment import AMENDED_MARK, prepare_counter
from chickensim.coaching.budget import Budget, Effort, budget_for
from chickensim.coaching.estimates import estimate_of
from chickensim.coaching.examples import find_example
from chickensim.coaching.habits import habits_of
from chickensim.coaching.judge import Judge
from chickensim.coaching.out_file import NewFile, OutFile
from chickensim.coaching.paste import Base, paste_for
from chickensim.coaching.proof import Proof, prove
from chickensim.coaching.search import search
from chickensim.coaching.sheet import SHEET_TIPS, sheet_page
from chickensim.coaching.sightings import Sightings
from chickensim.coaching.tips import Tip, tips_for
from chickensim.coaching.tryouts import Tryouts
from chickensim.errors import BotError, InputError
from chickensim.faults.attribution import result_of
from chickensim.faults.fault import FaultError
from chickensim.jobs.entrants import prepare_all
from chickensim.jobs.seeds import seed_for
from chickensim.players.audit import restarting_plain
from chickensim.players.preparation import players_of
from chickensim.roster.prepared import PreparedBot
from chickensim.roster.roster import Roster
from chickensim.roster.spec import FIELD_MARK, Bot, field_for, parse_bot
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.rules.spelling import rules_name
from chickensim.text.numbers import parse_count
from chickensim.text.progress import each_note_once, note, portion
from chickensim.text.wording import estimate_text
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import Pool, open_pool

# A stand-in's gain is given for a bot's only if its count explains this share of the bot's choices.
_FAITHFUL = 0.97
_AMENDED_FAULT = (
    "That is the bot with the coach's code at the end of its file. The code may play another move than the one that the"
    " bot returned, so the bot must learn what it played from view.history."
)
_TOO_SLOW = (
    "Play is too slow to measure a change in the coach's time. `coach --rounds 2000` would take longer, and try."
)


@restarting_plain
def coach(
    bot: Bot,
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    against: Bot | None = None,
    out: str | os.PathLike[str] | None = None,
    sheet: str | os.PathLike[str] | None = None,
    rounds: int | str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    plain: bool = False,
    move_timeout: float = DEFAULT_MOVE_TIMEOUT,
    isolate: bool = False,
) -> Coaching:
    """Find the few changes that gain a bot most, and measure each by playing it on fresh deals.

    The result has code for them, to add to the end of the bot's file.

    Args:
        bot: The bot to coach, which is a Python file, a shipped bot's name or a function. A program cannot be coached.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        against: The bot in the other seats, which may be a program. By default it is `bot` itself.
        out: A new Python file in which to write a bot that follows the advice. It is not written if there is no advice,
            and cannot be given if `bot` is a function.
        sheet: A new HTML file in which to write a printable page of rules for a person. The advice, its code and its
            gain are then those of a player who follows that page and nothing else, in the place of `bot`.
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
        InputError: An argument or a bot's file cannot be used as given, `bot` is a program, or `out` or `sheet` exists.
        BotError: A bot broke.
    """
    table_rules, run_seed = load_rules(rules, players, set), seed_for(seed, isolate)
    effort = Effort(rounds=None if rounds is None else parse_count(rounds, "--rounds"))
    spec = parse_bot(bot, "coach", isolate)
    specs = [spec] if against is None else [spec, field_for(against, [spec], isolate)]
    file = None if out is None else OutFile(out)
    page = None if sheet is None else NewFile(sheet, "--sheet", "sheet.html")
    effort = dataclasses.replace(effort, tips=SHEET_TIPS, is_for_a_person=True) if page else effort
    with open_pool(jobs, move_timeout) as pool, each_note_once():
        entrants = prepare_all(pool, specs, table_rules, plain)
        if file:
            file.check_room(entrants[0])
        coaching = coach_prepared(pool, entrants[0], entrants[-1], table_rules, run_seed, effort, file)
    if page and coaching.advice:
        page.create(sheet_page(coaching).encode())
        coaching = dataclasses.replace(coaching, sheet=str(page.path))
    for unwritten in (each for each in (file, page) if each and not coaching.advice):
        note(f"With no advice to follow, {unwritten.path} is not written.")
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
    nothing = Coaching([], None, "", _TOO_SLOW, [], bot.name, field.name.removesuffix(FIELD_MARK), 0, rules, seed)
    budget, tips = budget_for(effort, pool, bot, field, rules), tips_for(rules, effort.tips)
    is_hopeless = budget.proves_a_stand_in and (effort.is_for_a_person or not field.is_same_bot(bot))
    if is_hopeless or not budget.watched_choices:
        return nothing

    if effort.is_for_a_person:
        own = Base(bot, {}, is_replaced=True)
        base = Base(prepare_counter(pool, own, rules), {}, is_replaced=True)
        sightings = Sightings(pool, base.bot, rules, tips, effort.watched_choices)
    else:
        roster, sightings = Roster(rules, seed, (bot,)), Sightings(pool, bot, rules, tips, budget.watched_choices)
        own = base = Base(bot, habits_of(sightings, tips), *result_of(pool.submit(_form, roster), roster))
    explained = sightings.explained(base.habits)
    if budget.proves_a_stand_in and explained < _FAITHFUL:
        return nothing
    judge = Judge(pool, seed) if effort.judges_examples else None
    if judge:
        judge.get_ready(rules)

    tryouts = Tryouts(pool, rules, seed)
    try:
        proof = _best_proved(pool, tryouts, base, field, tips, budget, explained)
    except FaultError as error:
        if error.fault.bot == bot.name + AMENDED_MARK:
            raise BotError(f"{error.fault.headline}\n{_AMENDED_FAULT}") from None
        raise
    advised = {tip.name for tip in proof.amendment} if proof else set()
    habits = [tip.advice for tip in base.habits if tip.name not in advised]
    found = dataclasses.replace(nothing, remark=_remark(budget, explained), habits=habits, rounds=tryouts.rounds_played)
    if not proof:
        return found
    gain, paste = proof.together, paste_for(own, proof.amendment)
    with portion(1, 1):
        if effort.is_for_a_person:
            deals = max(tryouts.deals_for(budget.proof_rounds, 4), budget.fewest_deals)
            gain = estimate_of(tryouts.margins([proof.amendment, bot], deals) @ [1, -1])
        advice = [_advice(own, sightings, proof, tip, judge) for tip in proof.amendment]
    if file:
        summary = (
            f"In a field of {found.against} ({rules_name(rules)}) it gained {estimate_text(gain)} points a round."
            f" Each parameter that begins with for_ is the weight of one piece of advice, in points. {found.remark}"
        )
        file.write(own, paste, summary)
    out = str(file.path) if file else None
    return dataclasses.replace(found, advice=advice, gain=gain, paste=paste, rounds=tryouts.rounds_played, out=out)


def _form(roster: Roster) -> tuple[bool, bool]:
    (player,) = players_of(roster)
    return player.is_class, player.hears_of_rounds


def _best_proved(
    pool: Pool, tryouts: Tryouts, base: Base, field: PreparedBot, tips: list[Tip], budget: Budget, explained: float
) -> Proof | None:
    if budget.searches_a_stand_in:
        note("Play is slow, so the coach searches with a fast stand-in for the bot.")
        # About half of its slips land on a move that the habits explain.
        stand_in = prepare_counter(pool, base, tryouts.rules, slip=min(2 * (1 - explained), 1))
        tryouts.seat(Base(stand_in, base.habits, is_replaced=base.is_replaced), stand_in, tips)
    else:
        tryouts.seat(base, field, tips)
    turns_to_the_bot = budget.searches_a_stand_in and not budget.proves_a_stand_in
    searched = 0.2 if turns_to_the_bot else 0.8
    with portion(0, searched):
        amendment = search(tryouts, budget.most_tips, budget.search_rounds)
    if amendment and turns_to_the_bot:
        tryouts.seat(base, field, amendment)
    with portion(searched, 1):
        return prove(tryouts, amendment, budget.proof_rounds, budget.fewest_deals)


def _remark(budget: Budget, explained: float) -> str:
    if budget.proves_a_stand_in:
        return (
            "The bot is too slow to measure, so these figures are those of a fast stand-in. Its way of counting a move"
            f" explains {explained:.0%} of the bot's watched choices."
        )
    return "Play is slow, so this answer is a rough one, from few deals." * budget.searches_a_stand_in


def _advice(base: Base, sightings: Sightings, proof: Proof, tip: Tip, judge: Judge | None) -> Advice:
    weight = proof.amendment[tip]
    return Advice(
        text=tip.advice,
        gain=proof.added[tip],
        alone=proof.alone[tip],
        today="" if base.is_replaced else sightings.today_text(tip, base, proof.amendment),
        name=tip.name,
        weight=weight,
        python=paste_for(base, {tip: weight}),
        example=find_example(sightings, base, proof.amendment, tip, judge),
    )
