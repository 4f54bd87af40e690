"""How the figures were made, and how to make them again."""

import contextlib
import dataclasses
import os
from pathlib import Path

from chickensim import __version__
from chickensim.report.findings import Findings
from chickensim.report.phrases import listed
from chickensim.roster.prepared import PreparedBot
from chickensim.rules.spelling import rules_arguments, spelling_of
from chickensim.text.wording import command_text, counted


def method_text(findings: Findings) -> list[str]:
    run, deals = findings.run, findings.deals
    seating = (
        f"Each bot played every deal alone in a field of {run.against.name}, once from each seat."
        if run.against
        else "Each deal was played in several seatings, drawn at random, so that every bot held every seat once."
    )
    if _is_isolated(findings):
        seating += " The bots were isolated, so each seating had tiles of its own."
    paragraphs = [
        f"A deal is the tiles of a whole game, and this run has {counted(deals, 'deal')}. {seating} A deal with all its"
        " seatings is one observation, and every ± and every black line on a bar is a 95% interval over deals. A"
        " difference is called clear only at 95% for all the comparisons of its kind together. The rounds that a close"
        " pair would need assume that its gap so far is the true one, and allow four chances in five of showing it."
    ]
    if sample := findings.sample:
        check = "exactly" if sample.scores.deals == deals else "to within chance"
        matched = f"the scores matched those tallies {check}"
        if sample.left_out:
            matched = "since a bot was left out, the scores could not be held against those tallies"
        paragraphs.append(
            "The ranking, the standings and any head to head come from the run's own tallies. For the rest, its bots"
            f" replayed {deals_text(findings, sample.scores.deals)}, and {matched}."
            + (" The bots are slow, so the sample was cut short for time." if sample.cut_short else "")
        )
    return paragraphs


def _is_isolated(findings: Findings) -> bool:
    return any(bot.source.isolated for bot in findings.run.entrants)


def deals_text(findings: Findings, deals: int) -> str:
    """Which deals a figure stands on, such as `the first 229 of the run's 14,286 deals (16,030 rounds)`."""
    rounds = counted((findings.sample or findings).job.all_rounds_per_deal * deals, "round")
    if findings.left_out:
        return f"{counted(deals, 'deal')} of the run, played without {listed(list(findings.left_out))} ({rounds})"
    if deals == findings.deals:
        return f"the whole run ({rounds}{', counting all tables' if findings.run.against else ''})"
    return f"the first {deals:,} of the run's {findings.deals:,} deals ({rounds})"


def isolation_option(findings: Findings) -> list[str]:
    """For every command on a page that runs the bots, so that none runs an isolated one unconfined."""
    return ["--isolate"] * _is_isolated(findings)


def spec_of(bot: PreparedBot) -> str:
    """The BOT for a command on a page. That may be passed on, so a path is relative to where the run began."""
    path, shipped, argument = Path(bot.argument), Path(bot.source.shipped_folder), bot.argument
    if path.is_absolute() and Path(bot.source.path).is_relative_to(shipped):
        argument = Path(bot.source.path).relative_to(shipped).with_suffix("").as_posix()
    elif path.is_absolute():
        with contextlib.suppress(ValueError):  # on another drive
            argument = os.path.relpath(path, bot.source.working_folder)
    return dataclasses.replace(bot, argument=argument).spec


def reproduction(findings: Findings) -> tuple[str, str]:
    """What to say, and the command or the Python call that plays the same rounds."""
    run = findings.run
    rounds = findings.result.rounds if findings.deals and not findings.result.complete else run.rounds
    entrants = run.entrants
    plain, by_wins = run.options.plain, run.options.by == "wins"
    words = f"With the same bots and chickensim {__version__}, this plays the run again from the folder where it began"
    if all(entrant.argument for entrant in entrants):
        # Joined to its option, a file's name may start with a dash.
        options = [*([f"--against={spec_of(run.against)}"] if run.against else []), *(["--plain"] if plain else [])]
        options += isolation_option(findings) + ["--by", "wins"] * by_wins
        arguments = [*rules_arguments(run.rules), "--rounds", rounds, "--seed", run.seed, *options]
        return f"{words}:", command_text("tourney", [spec_of(bot) for bot in run.bots], *arguments)

    spelled = [repr(spec_of(entrant)) if entrant.argument else entrant.source.shown for entrant in entrants]
    spelling = spelling_of(run.rules)
    keywords = {
        "against": run.against and spelled.pop(),
        "rules": repr(spelling.preset),
        "set": spelling.changes,
        "players": run.rules.players,
        "rounds": rounds,
        "seed": str(run.seed),
        "by": by_wins and "'wins'",
        "plain": plain,
        "isolate": _is_isolated(findings),
    }
    given = ", ".join(f"{name}={value}" for name, value in keywords.items() if value)
    bots = f"[{', '.join(spelled)}]"
    if any(bot.name != each.strip("'") for bot, each in zip(run.bots, spelled, strict=True)):
        bots = f"{{{', '.join(f'{bot.name!r}: {each}' for bot, each in zip(run.bots, spelled, strict=True))}}}"
    return f"{words}, given its Python functions:", f"chickensim.tourney({bots}, {given})"
