"""A batch, a single table, a sandbox, the judge and an environment must all ask a bot alike, and blame it alike."""

import dataclasses

import numpy as np
import pytest
from isolated import confining, job_of, needs_confinement  # noqa: F401

from chickensim import rl
from chickensim.engine.driver import answer, choices, rounds
from chickensim.faults.fault import FaultError
from chickensim.jobs.batch import play_deals
from chickensim.players.asking import ask, tell_round_over
from chickensim.players.preparation import players_of
from chickensim.players.supervised_table import supervised_table
from chickensim.records.tables import record_of

# Compiled code draws and then, at about every other move, hands back. Python must find the stream as it was.
DRAWS_AND_HANDS_BACK = """
    def choose(view):
        move = view.choice(view.moves)
        if view.random() < 0.4:
            print(end="")
        return move
"""
MISPLAYS = {
    "1 / 0": "raised ZeroDivisionError: division by zero",
    "None": "returned no move (None)",
    "view.moves[0].tile": "returned the Tile",
    "STRAY": "returned the illegal move 9-9",
    "exit(3)": "tried to exit the process, with status 3",
}
MISPLAYING = """
    from sys import exit
    from chickensim import position
    STRAY = position("9-9", ends=[9], double=8).moves[0]

    def choose(view):
        return {} if view.double == 9 else view.moves[0]
"""


def as_plain(job):
    return dataclasses.replace(job, entrants=(dataclasses.replace(job.entrants[0], compiled=False),))


def in_a_batch(job):
    return play_deals(job, 0, 1).details["records"]


def at_one_table(job):
    players, table, records = players_of(job), supervised_table(job), []
    players[0].forget_games()
    for _ in rounds(table, job.seed, 0):
        for _ in choices(table):
            answer(table, ask(players[0], table, job)._key)
        tell_round_over(players, table, job)
        records.append(record_of(table))
    return records


def fault_of(play, *arguments):
    with pytest.raises(FaultError) as caught:
        play(*arguments)
    return caught.value.fault


def in_an_environment(bot):
    env = rl.vector(1, opponents=bot, episode="game")
    _, info = env.reset(seed=1)
    for _ in range(100):
        *_, info = env.step(np.argmax(info["action_mask"], axis=1))


@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=needs_confinement)])
def test_a_hand_back_rewinds_the_stream_in_every_way_of_asking(write_bot, isolate):
    job = job_of(write_bot("dicey", DRAWS_AND_HANDS_BACK), "records", isolate=isolate, plain=False)
    plain = as_plain(job)
    assert job.entrants[0].compiled and play_deals(job, 0, 1).handed_back.total() > 50
    assert in_a_batch(job) == at_one_table(job) == in_a_batch(plain) == at_one_table(plain)


@needs_confinement
@pytest.mark.parametrize(("reply", "what"), MISPLAYS.items())
def test_every_way_of_asking_finds_the_same_fault(write_bot, reply, what):
    bot = write_bot("broken", MISPLAYING.format(reply))
    job, isolated = (job_of(bot, "records", isolate=isolate) for isolate in (False, True))
    fault = fault_of(in_a_batch, job)
    assert fault.what.startswith(what) and fault.command.startswith("chickensim watch")
    assert fault_of(at_one_table, job) == fault
    assert fault_of(in_a_batch, isolated) == fault_of(at_one_table, isolated) == dataclasses.replace(fault, command="")


def test_an_environment_finds_that_fault_too(write_bot):
    bot = write_bot("broken", MISPLAYING.format("1 / 0"))
    fault, in_a_run = fault_of(in_an_environment, bot), fault_of(in_a_batch, job_of(bot, "records", isolate=False))
    assert (fault.bot, fault.what, fault.place) == (in_a_run.bot, in_a_run.what, in_a_run.place)
