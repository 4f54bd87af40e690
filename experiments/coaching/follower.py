"""Whether a player who types each position in, and does as `advise` says, beats `champion` in a duel.

Its margin is the sum of what each of its moves gains over the champion's own, if the champion were to play on for both
seats. Each gain is measured with the real hands and many orders of the yard, so far fewer rounds are needed than if the
rounds' scores were counted.
"""

from collections.abc import Iterator

import numpy as np

from chickensim.bot.view import View, view_of
from chickensim.bot.world import World
from chickensim.bots import champion
from chickensim.bots._network import read_policy
from chickensim.coaching.estimates import estimate_of
from chickensim.coaching.judge import Choice, Judge
from chickensim.coaching.positions.typed_position import position
from chickensim.coaching.weighing import Weighing, weigh
from chickensim.learning.rollouts import Rollouts
from chickensim.players.describer import Describer, floats
from chickensim.rl.lanes import Lanes
from chickensim.rl.opponents import Opponent
from chickensim.roster.shipped import shipped_folder
from chickensim.roster.spec import parse_bot
from chickensim.rules import load_rules
from chickensim.text.wording import estimate_text
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

ROUNDS = 400
WORLDS = 1024  # a quarter of those of `advise`, to save time
_YARDS = 64


def follower() -> Iterator[bool]:
    rules, gains = load_rules("texas", 2), np.zeros(ROUNDS)
    lanes = Lanes([rules] * ROUNDS, [Opponent.of(parse_bot("champion", "the rival"), rules)])
    describer = Describer(_gain, lanes.tables, lanes.words, [floats()])
    with open_pool(None, DEFAULT_MOVE_TIMEOUT) as pool:
        judge, policy = Judge(pool, 1), read_policy(shipped_folder() / "duel.npz")
        for number, wave in enumerate(Rollouts(lanes).play(policy, np.random.default_rng(1))):
            views = {int(lane): view_of(lanes.tables[lane], int(seat)) for lane, seat in zip(*wave[:2], strict=True)}
            weighings = [Weighing([Choice.at(_as_typed(view))], (number, lane)) for lane, view in views.items()]
            weigh(judge, weighings, WORLDS)
            advised = np.array([weighing.best for weighing in weighings])
            gains[wave.lanes] += describer.describe(wave.lanes, advised=advised, usual=wave.played - wave.starts)[0]
            wave.played[:] = wave.starts + advised
    margin = estimate_of(gains)
    print(f"Following the advice in {ROUNDS} duels with champion: {estimate_text(margin, '+')} a round.", flush=True)
    yield margin["low"] > 0


def _as_typed(view: View) -> View:
    """All that `advise` can be told. Of the history, that is only which numbers the other seat is known to lack."""
    lacked: set[int] = set()
    for turn in (turn for turn in view.history if turn.seat != view.seat and turn.drew + turn.passed):
        # A tile that it drew and kept may show any number that was not wanted then.
        lacked = {*turn.wanted} if turn.passed and turn.drew else lacked | {*turn.wanted}
    return position(
        view.hand,
        [number for number in range(view.rules.highest + 1) for _ in range(view.ends(number))],
        view.foot,
        toes_left=view.toes_left or None,
        double=view.double,
        played=view.played,
        hand_sizes=[view.hand_size(1 - view.seat)],
        lacks={1: lacked},
        rules=view.rules,
    )


def _gain(real: World, advised: int, usual: int) -> tuple[np.ndarray]:
    view, gain = real.view(real.seat), np.zeros(1, np.float32)
    for _ in range(_YARDS * (advised != usual)):
        world = view.suppose({1 - view.seat: real.hand(1 - view.seat)})
        for place, sign in ((advised, 1), (usual, -1)):
            future = world.copy()
            future.play(view.moves[place])
            future.play_out(champion.choose)
            gain[0] += sign * future.margin(view.seat) / _YARDS
    return (gain,)
