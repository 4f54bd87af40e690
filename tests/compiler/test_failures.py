"""A bot that Python can run plays, whatever becomes of the compiler."""

import functools

import pytest
from in_process import job_for
from isolated import confining, job_of, needs_confinement  # noqa: F401
from probing import module_from

import chickensim
from chickensim.compiler import compilation
from chickensim.compiler.lowering import module
from chickensim.jobs.batch import play_deals

BOT = "def choose(view):\n    return view.moves[0]\n"


def chain_of(length):
    elifs = "".join(f"    elif count == {number}:\n        return view.moves[-1]\n" for number in range(length))
    return f"def choose(view):\n    count = view.yard_size\n    if count < 0:\n        pass\n{elifs}"


@pytest.mark.long
@pytest.mark.parametrize("plain", [False, True])
def test_a_thousand_elifs_play(write_bot, plain):
    job = job_for([write_bot("mine", chain_of(1000))], plain=plain, trial=False)
    last = job_for([lambda view: view.moves[-1]], plain=True, trial=False)
    assert play_deals(job, 0, 1).tally.digest == play_deals(last, 0, 1).tally.digest


def test_they_play_as_a_function_too():
    job = job_for([functools.partial(module_from(chain_of(1000)).choose)], plain=True, trial=False)
    assert job.entrants[0].source.files.popitem()[1].count(b"elif") == 1000


def test_a_generator_that_wraps_itself_in_a_loop_plays(write_bot):
    bot = write_bot("mine", """
        import itertools

        def choose(view):
            points = (move.points for move in view.moves)
            for _ in range(view.seat):
                points = (after - before for before, after in itertools.pairwise(points))
            return view.moves[sum(points) % len(view.moves)]
    """)  # fmt: skip
    job, plain = job_for([bot]), job_for([bot], plain=True, trial=False)
    assert "generators are nested too deeply" in job.entrants[0].why_plain
    assert play_deals(job, 0, 1).tally.digest == play_deals(plain, 0, 1).tally.digest


@needs_confinement
def test_a_table_that_is_too_large_to_compile_plays(write_bot):
    table = "TABLE = [(0,) * 4_000_000]\n"
    job = job_of(write_bot("mine", table + BOT.replace("[0]", "[TABLE[0][0]]")), plain=False)
    assert "too much to compile" in job.entrants[0].why_plain
    assert play_deals(job, 0, 1).tally.rounds == 10


@pytest.mark.parametrize("error", [MemoryError, RecursionError, OSError])
def test_whatever_the_compiler_raises_the_bot_plays(write_bot, monkeypatch, error):
    def fail(choose):
        raise error

    monkeypatch.setattr(compilation, "Capture", fail)
    job = job_for([write_bot("mine", BOT)])
    assert job.entrants[0].why_plain.startswith(f"the compiler raised {error.__name__}")
    assert play_deals(job, 0, 1).tally.rounds == 10


@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=needs_confinement)])
def test_it_plays_even_if_compiling_ends_the_process(write_bot, capsys, isolate):
    ending = "(lambda self, choose: __import__('os')._exit(7)).__code__"
    head = f"from chickensim.compiler import Capture\nCapture.__init__.__code__ = {ending}\n"
    result = chickensim.tourney(write_bot("mine", head + BOT), rounds=10, jobs=1, isolate=isolate)
    assert result.rounds == 10
    assert "plain Python, which is slower: the compiler exited the process with status 7" in capsys.readouterr().err


def test_a_bug_in_the_compiler_is_told_as_it_is(write_bot, monkeypatch):
    monkeypatch.delenv("CHICKENSIM_DEBUG", raising=False)
    monkeypatch.setattr(module, "_thaw_and_infer", lambda *arguments: {}["the cause"])
    why_plain = job_for([write_bot("mine", f"{BOT}# not yet in the cache\n")]).entrants[0].why_plain
    assert "which is a bug: KeyError: 'the cause' (test_failures.py:" in why_plain
