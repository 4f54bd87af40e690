"""The qualifying rounds, which a bot plays against itself. They admit it to a league, and `check` plays them too."""

import dataclasses
import math

import numpy as np

from chickensim.faults.fault import Fault, FaultError, SlowBotError
from chickensim.jobs.batch import play_deals
from chickensim.jobs.job import Job
from chickensim.jobs.move_timer import seconds_a_move
from chickensim.players.external.external_player import ExternalPlayer
from chickensim.players.preparation import players_of
from chickensim.roster.prepared import PreparedBot
from chickensim.rules import Rules
from chickensim.workers import bot_limits

QUALIFYING_ROUNDS = 100

# These games count for nothing, so their deals need be no secret.
_SEED, _SEED_OF_TIMING = 1, 2
_TIMINGS, _ROUNDS_A_TIMING = 5, 20


def qualifying(bot: PreparedBot, rules: Rules, rounds: int = QUALIFYING_ROUNDS) -> tuple[Job, range]:
    """The job and its deals. More rounds are the same ones and then others."""
    job = Job.of(rules, _SEED, (bot,), None)
    return job, range(job.deals_for(rounds))


def time_moves(job: Job) -> float | None:
    """In a worker, after the qualifying rounds: the mean seconds of the bot's move, or None if it breaks meanwhile.

    Raises SlowBotError if a bot in a process of its own keeps passing the limit.
    """
    (player,) = players_of(job)
    job, deals = dataclasses.replace(job, seed=_SEED_OF_TIMING), job.deals_for(_ROUNDS_A_TIMING)
    try:
        if isinstance(player, ExternalPlayer):
            return _time_processes(job, player, deals)
        played = play_deals(dataclasses.replace(job, is_timed=True), 0, deals)
    except SlowBotError:
        raise
    except FaultError:
        # Only the dispatcher can tell whether that recurs, and it will if the bot meets it in a pair.
        return None
    seconds = float(seconds_a_move(played.move_times, 1).mean[0])
    return None if math.isnan(seconds) else seconds


def _time_processes(job: Job, player: ExternalPlayer, deals: int) -> float:
    """A process's clock begins with a grace, so that it may warm up, and a slow bot can qualify before that runs out.

    So the bot plays on until it has kept to the limit for a stretch of so many deals, as most do in the first.
    """
    processes, seconds = player.processes.values(), 0.0
    for start in range(0, _TIMINGS * deals, deals):
        before = {process: (process.seconds, process.moves) for process in processes}
        play_deals(job, start, start + deals)
        taken = np.array([np.subtract((each.seconds, each.moves), before.get(each, 0)) for each in processes])
        # Its processes sleep side by side, so only the one that is waited for first shows all of its sleep.
        seconds = max(own / moves if moves else 0.0 for own, moves in (taken.sum(axis=0), taken[0]))
        if seconds <= bot_limits.current.mean_move_seconds:
            return float(seconds)
    raise too_slow(job.entrants[0], seconds)


def too_slow(bot: PreparedBot, seconds: float) -> SlowBotError:
    return SlowBotError(Fault(bot.name, f"{bot_limits.current.slowness_text}: about {seconds:.2g} s"))
