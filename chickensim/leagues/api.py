"""`league`: enter bots in a standing competition, play what is missing, and write its pages."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future

from chickensim.engine import ENGINE_VERSION
from chickensim.errors import InputError
from chickensim.jobs.entrants import prepare_engines, require_isolation
from chickensim.jobs.seeds import secret_seed, seed_or_random
from chickensim.leagues.admission import admit_new
from chickensim.leagues.advice import begin_coaching, coach_entrants, uncoached
from chickensim.leagues.claims import set_students
from chickensim.leagues.class_list import read_class_list
from chickensim.leagues.enrolment import enrol
from chickensim.leagues.pages import publish
from chickensim.leagues.pairs import play_pairs, seek_secret_faults
from chickensim.leagues.practice import practise, unpractised
from chickensim.leagues.register import Register
from chickensim.leagues.result import League
from chickensim.leagues.submissions import Entries, PathGiven, hand_ins, read_entries
from chickensim.limits import MAX_JOBS
from chickensim.players.external.confinement import require_confinement
from chickensim.rules.loading import RulesSource, load_rules
from chickensim.rules.resolved import given_name
from chickensim.rules.spelling import rules_name
from chickensim.store.league_folder import FORMAT, MANIFEST, Coached, LeagueFolder, SavedLeague, league_path
from chickensim.store.logs import read_log, write_log
from chickensim.text.numbers import parse_count, parse_whole
from chickensim.text.progress import each_note_once, note, portion
from chickensim.workers.bot_limits import DEFAULT_MEAN_MOVE_TIME, DEFAULT_MOVE_TIMEOUT, checked_seconds
from chickensim.workers.logs import Logs
from chickensim.workers.pool import Pool, open_pool

DEFAULT_ROUNDS = 2500

_BEFORE_COACHING = 0.6  # of a call's progress


class InterruptedInPlay(KeyboardInterrupt):
    """Ctrl-C, after the call's entries and withdrawals were saved."""


def league(
    folder: PathGiven,
    bots: Entries = (),
    *,
    roster: PathGiven | None = None,
    baseline: Entries = (),
    rules: RulesSource | None = None,
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    rounds: int | str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    remove: Iterable[str] | str = (),
    retry: Iterable[str] | str = (),
    isolate: bool = True,
    coach: bool = True,
    move_timeout: float | None = None,
    mean_move_time: float | None = None,
) -> League:
    """Enter bots in a standing competition, play the pairs that have not met yet, and write its pages.

    The first call starts the league, and fixes its rules, table, rounds and seed. Later calls take those from the
    folder. A bot that breaks raises no error: it is listed in the result's `refused`, and the rest play on.

    >>> league("club", ["heaviest", "random_move"], rounds=200, isolate=False, coach=False).standings.index[0]
    'heaviest'
    >>> league("club", remove="random_move", coach=False).played
    0

    Args:
        folder: The folder that keeps the league, with your own page, a page for each entrant, and `public/`.
        bots: The entries to add or replace: one, several, or a mapping from names of your own to entries. An entry is a
            Python file, a program, a folder or a zip file with one bot in it, or a shipped bot's name. A glob names
            several, and so does the zip file that a learning platform exports. A function cannot be entered.
        roster: A CSV file with the columns `match`, `name` and, if you wish, `alias`, which ties files to students. The
            league remembers it.
        baseline: A fixed opponent to grade every entry against, or several, given as entries are. They are not ranked.
            The league remembers them.
        rules: The rules, given as for `tourney`. A new league plays `"texas"` by default.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table, which each pair shares out. For a new league it is by default the
            number that the rules give, or else 4.
        rounds: How many rounds each pair plays, rounded up to whole deals. A new league plays 2,500 by default.
        seed: The seed of all the deals. It is best left out, since a new league then gets one that no bot can guess.
        jobs: The number of worker processes. By default there is one for each usable core.
        remove: The name of an entrant or a baseline to withdraw, or several names.
        retry: The name of a refused entry to try again as it is, or several names. A file of that name is entered even
            if it has been withdrawn or superseded.
        isolate: Whether to run each bot in a confined process of its own, which needs Linux. Turn it off only if you
            trust every entry. The league does not remember this.
        coach: Whether to seek advice for the page of each Python entry that has not been coached yet.
        move_timeout: The most seconds that a bot may take over one move. The league remembers it, and starts with 10.
        mean_move_time: The most seconds that an isolated bot or a program may take over a move, on average. The league
            remembers it, and starts with 0.01.

    Returns:
        The standings, and the entries that were refused.

    Raises:
        InputError: An argument cannot be used as given, it would change what the first call fixed, a baseline that
            it names breaks, or this system cannot isolate bots.
    """
    path = league_path(folder)
    handed_in, baselines = hand_ins(bots), hand_ins(baseline)
    students = None if roster is None else read_class_list(roster)
    leaving, retried = (list(dict.fromkeys([each] if isinstance(each, str) else each)) for each in (remove, retry))
    round_count = None if rounds is None else parse_count(rounds, "--rounds")
    for seconds, option in ((move_timeout, "--move-timeout"), (mean_move_time, "--mean-move-time")):
        if seconds is not None:
            checked_seconds(seconds, option)
    if jobs is not None:
        parse_whole(jobs, "--jobs", 1, MAX_JOBS)

    founding = None
    if not (path / MANIFEST).exists():
        if retried or not (handed_in or (not leaving and (baselines or students))):
            raise InputError(f"there is no league in {path}. To start one, name its bots after the folder.")
        if isolate:
            require_confinement("pass --no-isolate", path)
        table = load_rules("texas" if rules is None else rules, players, set)
        founding = SavedLeague(
            FORMAT, ENGINE_VERSION, table.options(), table.players, round_count or DEFAULT_ROUNDS,
            secret_seed(seed) if isolate or seed is None else seed_or_random(seed),
            move_timeout or DEFAULT_MOVE_TIMEOUT, mean_move_time or DEFAULT_MEAN_MOVE_TIME,
            rules_name=given_name(table),
        )  # fmt: skip

    with LeagueFolder(path) as kept:
        if not (saved := kept.read() or founding):
            raise InputError(f"the league in {path} has been removed.")
        kept.remove_leftovers(saved)
        register = Register(saved, kept, bool(isolate))
        _refuse_other_settings(register, rules, set, players, round_count, seed)
        if students:
            set_students(register, students)
        submissions, opponents = read_entries(handed_in, kept, saved.students), read_entries(baselines, kept)
        enrol(register, submissions, opponents, leaving, retried)
        _set_limits(register, move_timeout or saved.move_timeout, mean_move_time or saved.mean_move_time)
        has_work = _has_work(register, coach)
        if saved is founding:
            # A folder with copies in it and no manifest would be taken for somebody's own.
            kept.save(saved)
        register.save()
        try:
            result = League(register, _catch_up(register, jobs, coach) if has_work else 0)
            publish(register, result)
        except KeyboardInterrupt:
            raise InterruptedInPlay from None
    for each in opponents:
        if (own := register.submissions.get(each.entry.name)) and own[-1].state == "refused":
            outcome = "its earlier version still grades" if own[-1].name in register.playing else "it grades nobody"
            raise InputError(f"a baseline is refused, so {outcome}. The rest is saved. {own[-1].reason}")
    return result


def _is_unfinished(register: Register) -> bool:
    return bool(
        register.in_state("new") or register.missing_grades() or register.faults_to_seek() or register.missing_pairs()
    )


def _has_work(register: Register, coach: bool) -> bool:
    """Raises InputError if that cannot be done here. For want of practice alone, a league still opens anywhere."""
    is_needed = _is_unfinished(register) or bool(coach and uncoached(register))
    if not (is_needed or unpractised(register)):
        return False
    try:
        _refuse_unplayable(register)
    except InputError:
        if is_needed:
            raise
        return False
    return True


def _catch_up(register: Register, jobs: object, coach: bool) -> int:
    """Do all that is missing, and give the rounds that counted."""
    played = 0
    begun: dict[int, Future[Coached]] = {}
    with _playing(register, jobs) as pool, portion(0, 1 if coach else 1 / _BEFORE_COACHING):
        # When a submission is refused, an earlier one takes its place, and that may have some catching up to do.
        while _is_unfinished(register):
            with portion(0, 0.15):
                admit_new(register, pool)
            # A late entry's search would otherwise end the call with the other cores idle.
            if coach and not begun and len(early := uncoached(register)) < pool.slots:
                begun = {entry.number: begin_coaching(register, pool, entry) for entry in early}
            with portion(0.15, 0.25):
                played += _grade(register, jobs)
            with portion(0.25, 0.25):
                seek_secret_faults(register, pool)
            with portion(0.25, 0.55):
                played += play_pairs(register, pool, register.missing_pairs)
        with portion(0.55, _BEFORE_COACHING):
            practise(register, pool)
        if coach and uncoached(register):
            register.checkpoints.save()
            publish(register, League(register, played))
            note("The standings are written. The coach is now looking for advice; --no-coach skips this.")
            with portion(_BEFORE_COACHING, 1):
                coach_entrants(register, pool, begun)
    return played


def _grade(register: Register, jobs: object) -> int:
    """The graded deals have workers of their own, whose logs are thrown away.

    A bot's process could remember those deals, so it must end before it can print or play anything that is shown.
    """
    if not register.missing_grades():
        return 0
    with _pool_for(register, jobs, Logs()) as pool:
        return play_pairs(register, pool, register.missing_grades)


def _refuse_other_settings(
    register: Register,
    rules: RulesSource | None,
    changes: Mapping[str, object] | None,
    players: int | None,
    rounds: int | None,
    seed: object,
) -> None:
    saved, own = register.saved, register.rules
    if rules is not None:
        asked = load_rules(rules, own.players if players is None else players, changes)
    else:
        asked = load_rules(own.options(), own.players if players is None else players, changes)
    differences = {
        f"plays {rules_name(own)}": asked != own,
        f"plays {saved.rounds:,} rounds a pair": rounds not in (None, saved.rounds),
        "has another seed": seed is not None and seed_or_random(seed) != saved.seed,
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(
                f"the league in {register.folder.path} {what}, and that cannot be changed. "
                "Leave the option out, or start another league."
            )


def _set_limits(register: Register, move_timeout: float, mean_move_time: float) -> None:
    saved = register.saved
    if (move_timeout > saved.move_timeout or mean_move_time > saved.mean_move_time) and register.retriable:
        note("Bots now have more time, so the refused entries are tried again.")
        for entry in register.retriable:
            register.lift_refusal(entry)
    saved.move_timeout, saved.mean_move_time = move_timeout, mean_move_time


def _refuse_unplayable(register: Register) -> None:
    if register.isolate:
        require_confinement("pass --no-isolate", register.folder.path)
    if register.saved.engine_version != ENGINE_VERSION:
        raise InputError(
            f"the league in {register.folder.path} was played by version {register.saved.engine_version} of the engine,"
            f" and this is version {ENGINE_VERSION}, which plays differently. Start another league from its entries."
        )


def _pool_for(register: Register, jobs: object, logs: Logs) -> contextlib.AbstractContextManager[Pool]:
    return open_pool(jobs, register.saved.move_timeout, logs=logs, mean_move_time=register.saved.mean_move_time)


@contextlib.contextmanager
def _playing(register: Register, jobs: object) -> Iterator[Pool]:
    """A pool. However the block ends, what was played and what was printed are saved."""
    logs = Logs()
    try:
        with each_note_once(), _pool_for(register, jobs, logs) as pool, register.checkpoints:
            prepare_engines(pool, register.rules)
            if register.isolate:
                require_isolation(pool, register.rules)
            yield pool
    finally:
        submissions = register.submissions
        for name, text in logs.texts().items():
            if name in submissions:
                write_log(path := register.folder.log_of(submissions[name][-1]), read_log(path) + text)
