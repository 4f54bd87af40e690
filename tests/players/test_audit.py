"""A compiled bot that departs from plain Python is caught while it plays."""

import pytest
from in_process import job_for
from processes import figures
from strategies import TWO_FACED

import chickensim
from chickensim import rl
from chickensim.bot.view import view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.table import new_table
from chickensim.jobs.batch import play_deals
from chickensim.players import audit
from chickensim.players.asking import ask
from chickensim.players.preparation import players_of
from chickensim.players.redo import Mismatch

TABLE = {"players": 2, "seed": 10, "against": "heaviest"}


def test_the_figures_are_those_of_plain_python_at_any_jobs_and_after_a_resume(write_bot, tmp_path, capfd, cli):
    bot = write_bot("mine", TWO_FACED)
    plain = chickensim.tourney(bot, rounds=4000, plain=True, **TABLE)
    short = chickensim.tourney(bot, rounds=100, jobs=1, out=tmp_path / "run", **TABLE)
    assert short.standings["compiled"]["mine"], "the trial and the first deals should miss the difference"

    resumed = cli("resume", "run", "--rounds", 4000, "--jobs", 1, "--json")
    assert resumed.stderr.count("mine failed an audit") == 1
    assert figures(resumed.stdout) == figures(plain) == figures(chickensim.load(tmp_path / "run"))

    assert figures(chickensim.tourney(bot, rounds=4000, jobs=2, **TABLE)) == figures(plain)
    assert "played again in plain Python" in capfd.readouterr().err


def test_a_comparison_starts_again_too(write_bot, capfd):
    bots = write_bot("mine", TWO_FACED), write_bot("first", "def choose(view):\n    return view.moves[0]\n")
    found = chickensim.compare(*bots, tolerance=0, jobs=1, **TABLE)
    assert "mine failed an audit" in capfd.readouterr().err
    assert found == chickensim.compare(*bots, tolerance=0, plain=True, jobs=1, **TABLE)
    assert found.winner == "mine"


# Compiled, it counts the rounds that it hears of by ones. Python does otherwise, except in the deals of the trial.
TWO_MEMORIES = """
    import linecache

    SHOWN = (
        "class Bot:\\n    rounds = 0\\n"
        "    def round_over(self, view): self.rounds += STEP\\n"
        "    def choose(self, view): return view.moves[self.rounds % 2]\\n"
    )
    STEP = 1
    linecache.cache[__file__ + "c"] = (len(SHOWN), None, SHOWN.splitlines(keepends=True), __file__ + "c")
    exec(compile(SHOWN.replace("STEP", "WHEN == 0"), __file__ + "c", "exec"))
"""


@pytest.fixture
def trusting(monkeypatch):
    monkeypatch.setattr(audit, "_distrusted", {})


def test_the_trial_finds_a_difference_in_what_a_bot_remembers(write_bot):
    bot = write_bot("mine", TWO_MEMORIES.replace('"WHEN == 0"', '"STEP - 1"'))
    assert "as plain Python" in job_for([bot]).entrants[0].why_plain


def test_the_audit_finds_one_that_the_trial_has_missed(write_bot):
    job = job_for([write_bot("mine", TWO_MEMORIES.replace("WHEN", "STEP * view._table.deal % 10"))])
    assert job.entrants[0].compiled
    with pytest.raises(Mismatch):
        play_deals(job, 0, 20_000)


@pytest.mark.long
def test_the_coach_starts_again_too(write_bot, capfd, trusting):
    chickensim.coach(write_bot("mine", TWO_FACED), players=2, seed=11, rounds=30_000, jobs=1)
    assert "failed an audit" in capfd.readouterr().err


def test_an_audit_that_a_bot_catches_leaves_no_mark_on_its_memory(write_bot):
    job = job_for([write_bot("mine", """
        class Bot:
            last = 0
            def choose(self, view):
                try:
                    self.last += 2 * sum(range(view.yard_size)) + sum(0 for _ in range(1000))
                except:
                    self.last += 1
                if view.rounds_left == 0:
                    id(view)
                return view.moves[self.last % 2]
    """)], trial=False)  # fmt: skip
    (player,), table = players_of(job), new_table(job.rules)
    for _ in rounds(table, 1, deal=0):
        for seat in choices(table):
            move = audit.audited_move(player, table) or ask(player, table)
            assert move == view_of(table, seat).moves[0]
            answer(table, move._key)


def test_an_environments_opponents_are_audited(write_bot, trusting):
    bot = write_bot("mine", TWO_FACED)

    def play(steps):
        tables = rl.vector(500, opponents=bot, players=2)
        masks = tables.reset(seed=1)[0]["action_mask"]
        for _ in range(steps):
            masks = tables.step(masks.argmax(axis=1))[0]["action_mask"]

    with pytest.raises(chickensim.ChickensimError, match=r"mine failed an audit.*plays as plain Python"):
        play(10_000)
    assert not rl.vector(1, opponents=bot, players=2).unwrapped._lanes._opponents[0].player.native


def test_a_bot_that_is_asked_in_an_environment_is_audited(write_bot, trusting):
    env, bot = rl.env(players=2), write_bot("mine", TWO_FACED)
    env.reset(seed=1)

    def play(episodes):
        for _ in range(episodes):
            env.reset()
            for _ in env.agent_iter():
                env.step(None if env.last()[2] else env.unwrapped.ask(bot))

    with pytest.raises(chickensim.ChickensimError, match="mine failed an audit"):
        play(100)
