"""`rl.env`: one table as a PettingZoo environment. An agent is asked only when it has a choice, as a bot is."""

import copy
import operator
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from gymnasium.spaces import Dict, Discrete
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable
from pettingzoo.utils.env_logger import EnvLogger

from chickensim.bot.position_text import position_text
from chickensim.bot.sequences import moves_by_code
from chickensim.bot.snapshot import snapshot_of
from chickensim.bot.view import View
from chickensim.engine.episodes import ANSWERED, ENDED, TO_BEGIN
from chickensim.engine.table import OVER
from chickensim.errors import InputError, shown
from chickensim.jobs.seeds import seed_or_random
from chickensim.records.tables import record_of
from chickensim.rl import spaces
from chickensim.rl.encoding import Encoding, Observer
from chickensim.rl.lanes import Lanes, is_whole_game
from chickensim.rl.opponents import Opponent
from chickensim.roster.spec import Bot, parse_bot
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.tiles import Move

_MOST_ASKED_UNAUDITED = 2**16
_ATTACHED = ("_lane", "_table", "_observer", "_cells", "_mask", "_moves", "_streams", "_observed", "_views")


def env(
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    episode: Literal["round", "game"] = "round",
    render_mode: Literal["ansi", "human"] | None = None,
) -> "ChickenFoot":
    """Make one table as a turn-based (AEC) PettingZoo environment. This needs the extra `rl`.

    It has an agent for each seat, named `seat_0`, `seat_1` and so on, which is asked only when it has a choice. An
    observation is a dict of `observation` and `action_mask`. The action for a move is `covers * (highest + 1) +
    leaves`. Each round rewards a seat with its margin, which is the mean of the other seats' scores minus its own.

    Args:
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        episode: Whether an episode is one `"round"` or a whole `"game"`.
        render_mode: With `"ansi"`, `render()` returns the position as text. With `"human"`, it is printed after each
            step.

    Returns:
        The environment, which must be reset before its first step.

    Raises:
        InputError: An argument cannot be used as given.
    """
    whole_game = is_whole_game(episode)
    if render_mode not in (None, "ansi", "human"):
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}.")
    return ChickenFoot(load_rules(rules, players, set), whole_game, render_mode)


class ChickenFoot(AECEnv):
    """One table as a PettingZoo `AECEnv`, which `rl.env` makes.

    Attributes:
        parts: The slice of an observation that each of its parts takes up, by the part's name.
    """

    # It checks the order of calls itself, since PettingZoo's wrapper for that takes longer than a step.

    metadata: ClassVar[dict[str, Any]] = {
        "name": "chicken_foot_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, whole_game: bool, render_mode: str | None) -> None:
        super().__init__()
        self._rules, self.render_mode = rules, render_mode
        self._encoding = encoding = Encoding(rules)
        self.parts = dict(encoding.parts)
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.action_space(encoding) for agent in self.possible_agents}
        self.observation_spaces = {agent: spaces.observation_space(encoding) for agent in self.possible_agents}

        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._lanes = Lanes([rules], whole_games=whole_game)
        self._attach()
        self._lane.seed = seed_or_random(None)
        self._codes: list[int] = encoding.codes.tolist()
        self._bots: dict[Bot, Opponent] = {}
        self._bots_asked = 0
        self._was_reset = self._has_moved_on = False

    def _attach(self) -> None:
        """Set the fields of `_ATTACHED`, which lead into the memory of the lanes."""
        self._lane, self._table = self._lanes.lanes[0], self._lanes.tables[0]
        self._observer = Observer(self._rules, self._encoding, self._lanes.tables)
        self._cells, self._mask = self._observer.observations[0], self._observer.masks[0]
        self._moves = moves_by_code(self._table.rules)
        self._streams = dict(zip(self.possible_agents, self._table.streams, strict=False))
        self._observed: str | None = None  # the agent whose observation of this position the observer holds
        self._views: dict[str, View] = {}  # of this position

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, int]]:
        fields = {name: value for name, value in vars(self).items() if name not in _ATTACHED}
        # Pickle refuses a lambda as a key, and a function that remembers nothing can be loaded again.
        fields["_bots"] = {bot: each for bot, each in self._bots.items() if not callable(bot) or each.questions}
        return fields, {agent: view._stream.position for agent, view in self._views.items()}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, int]]) -> None:
        fields, draws = state
        self.__dict__.update(fields)
        self._attach()
        for agent, position in draws.items():
            self.view(agent)._stream.position = position

    def __copy__(self) -> "ChickenFoot":
        """Two environments cannot share a table."""
        return copy.deepcopy(self)

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable:
        if not self._was_reset:
            EnvLogger.error_agent_iter_before_reset()
        return _Turns(self, max_iter)

    def view(self, agent: str) -> View:
        """Look at the table as a bot in an agent's seat would.

        Args:
            agent: The agent's name, such as `"seat_0"`.

        Returns:
            The view of the present position. It stays as it is when play goes on.

        Raises:
            InputError: There is no such agent.
        """
        if agent not in self._views:
            seat, moves = self._seat_of(agent), None
            if agent == self._observed == self.agent_selection:
                moves = tuple(
                    map(self._moves.__getitem__, sorted(self._encoding.codes[self._mask.view(bool)].tolist()))
                )
            self._views[agent] = snapshot_of(self._table, seat, moves)
        return self._views[agent]

    def action_of(self, move: Move) -> int:
        """Turn a move into an action.

        Args:
            move: One of a view's moves.

        Returns:
            The action to give to `step`.
        """
        return move.covers * (self._rules.highest + 1) + move.leaves

    def ask(self, bot: Bot) -> int:
        """Ask a bot what it would do for the agent to move. This does not take the step.

        Args:
            bot: The bot, named as for `tourney`. It is compiled if it can be.

        Returns:
            The action for the bot's move.

        Raises:
            InputError: No agent is to move, the bot cannot be loaded, or it has a `round_over`.
            BotError: The bot broke.
        """
        if not self._was_reset or self._lane.state == ENDED:
            raise InputError("no agent is to move, so there is nothing to ask a bot.")
        if bot not in self._bots:
            opponent = Opponent.of(parse_bot(bot, "ask"), self._rules)
            if opponent.player.hears_of_rounds:
                raise InputError(f"{opponent.name} has a round_over, which ask cannot call. Seat it in rl.vector.")
            self._bots[bot] = opponent
        self._keep_draws()
        self._bots_asked += 1
        # The first few questions are audited, and then ever fewer.
        is_audited = self._bots_asked.bit_count() == 1 or self._bots_asked % _MOST_ASKED_UNAUDITED == 0
        return self.action_of(self._bots[bot].move(self._table, is_audited))

    def reset(self, seed: int | None = None, options: object = None) -> None:
        if seed is not None:
            self._lane.seed, self._lane.next_deal = seed_or_random(seed), 0
        self._was_reset = False
        self._play(TO_BEGIN)
        self._was_reset = True
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def step(self, action: Any) -> None:
        if not self._was_reset:
            EnvLogger.error_step_before_reset()
        self._has_moved_on = True
        if not self.agents:
            EnvLogger.warn_step_after_terminated_truncated()
            return
        agent, lane = self.agent_selection, self._lane
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        lane.answer = self._code_of(action)
        self._play(ANSWERED)
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if lane.has_earned:
            margins = lane.margins[: len(self.agents)]
            self.rewards = {name: margins[seat] / (len(margins) - 1) for name, seat in self._seats.items()}
            lane.margins[: len(margins)], lane.has_earned = [0] * len(margins), False
            self._accumulate_rewards()
        if lane.state == ENDED:
            self.terminations = dict.fromkeys(self.agents, True)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        self._look(agent)
        return {"observation": self._cells.copy(), "action_mask": self._mask.copy()}

    def render(self) -> str | None:
        if not self._was_reset:
            EnvLogger.error_render_before_reset()
        if self.render_mode is None:
            return None
        if self._table.step == OVER:
            record = record_of(self._table)
            text = f"{record.end}: {' '.join(map(str, record.points))} points"
        else:
            text = f"{self.agent_selection} to move\n{position_text(self.view(self.agent_selection))}"
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        pass

    def _seat_of(self, agent: str) -> int:
        if not self._was_reset:
            EnvLogger.error_observe_before_reset()
        if agent not in self._seats:
            raise InputError(f"there is no agent {shown(agent)}. They are seat_0 to {self.possible_agents[-1]}.")
        return self._seats[agent]

    def _look(self, agent: str) -> None:
        if agent != self._observed:
            self._observer.seats[0] = self._seat_of(agent)
            self._observer.fill(1)
            self._observed = agent

    def _keep_draws(self) -> None:
        """Move each seat's random stream on by what was drawn through its view, so that the next view draws afresh."""
        for agent, view in self._views.items():
            self._streams[agent].position = view._stream.position
        self._views.clear()

    def _play(self, state: int) -> None:
        if self._views:
            self._keep_draws()
        self._lane.state, self._observed, self._has_moved_on = state, None, True
        self._lanes.play()
        self.agent_selection = self.possible_agents[self._table.seat]

    def _code_of(self, action: Any) -> int:
        self._look(self.agent_selection)
        try:
            if (index := operator.index(action)) >= 0 and self._mask[index]:
                return self._codes[index]
        except (IndexError, TypeError):
            pass
        allowed = ", ".join(map(str, np.flatnonzero(self._mask)))
        raise InputError(f"{self.agent_selection} cannot take action {action!r}. Its mask allows {allowed}.")


class _Turns(AECIterable):
    def __iter__(self) -> Iterator[str]:
        env, turns = self.env, 0
        while env.agents and turns < self.max_iter:
            assert env._has_moved_on, "need to call step() or reset() in a loop over `agent_iter`"
            env._has_moved_on, turns = False, turns + 1
            yield env.agent_selection
