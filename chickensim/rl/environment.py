"""The environment itself. An agent is asked only when it has a choice, as a bot is."""

import itertools
import operator
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from chickensim.bot.position_text import position_text
from chickensim.bot.view import View, view_of
from chickensim.engine.driver import answer, choices, rounds
from chickensim.engine.score import round_score
from chickensim.engine.table import OVER, new_table
from chickensim.errors import InputError
from chickensim.records.tables import record_of
from chickensim.rl.encoding import Encoding
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.tiles import Move
from chickensim.tournament.job import seed_or_random

_MOST_DEALS_WITHOUT_A_CHOICE = 1000


def env(
    *,
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    episode: Literal["round", "game"] = "round",
    render_mode: Literal["ansi", "human"] | None = None,
) -> Any:
    """A turn-based (AEC) environment with an agent for each seat: `seat_0`, `seat_1` and so on.

    An observation holds `observation` and `action_mask`. The action for a move is `covers * (highest + 1) + leaves`.
    Each round rewards a seat with its margin: the other seats' mean score minus its own.
    """
    if episode not in ("round", "game"):
        raise InputError(f"episode must be 'round' or 'game', not {episode!r}.")
    if render_mode not in (None, "ansi", "human"):
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}.")
    return OrderEnforcingWrapper(ChickenFoot(load_rules(rules, players, set), episode == "game", render_mode))


class ChickenFoot(AECEnv):
    metadata: ClassVar[dict[str, Any]] = {
        "name": "chicken_foot_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, whole_game: bool, render_mode: str | None) -> None:
        super().__init__()
        self._rules, self._whole_game, self.render_mode = rules, whole_game, render_mode
        self._encoding = encoding = Encoding(rules)
        self.parts = dict(encoding.parts)
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(encoding.action_count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(np.zeros_like(encoding.most), encoding.most, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (encoding.action_count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._table = new_table(rules)
        self._seed, self._next_deal = seed_or_random(None), 0
        self._margins = np.zeros(rules.players)  # earned, and not yet given as rewards

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def view(self, agent: str) -> View:
        """What a bot in that seat would be given. It follows the table as play goes on."""
        return view_of(self._table, self.possible_agents.index(agent))

    def action_of(self, move: Move) -> int:
        """The action for one of a view's moves."""
        return self._encoding.action_of(move)

    def reset(self, seed: int | None = None, options: object = None) -> None:
        if seed is not None:
            self._seed, self._next_deal = seed_or_random(seed), 0
        for _ in range(_MOST_DEALS_WITHOUT_A_CHOICE):
            self._begin_episode()
            if self._reach_choice():
                break
        else:
            raise InputError(f"under these rules, no seat had a choice in {_MOST_DEALS_WITHOUT_A_CHOICE} deals.")
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._table.seat]

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        move = self._move_for(action)
        answer(self._table, move._key)
        goes_on = self._reach_choice()
        self.rewards = dict(zip(self.agents, self._margins.tolist(), strict=True))
        self._margins[:] = 0
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, not goes_on)
        self.agent_selection = self.agents[self._table.seat]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        mask = np.zeros(self._encoding.action_count, np.int8)
        if agent == self.agent_selection:
            mask[list(self._legal_actions())] = 1
        return {"observation": self._encoding.observation(self.view(agent)), "action_mask": mask}

    def render(self) -> str | None:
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

    def _begin_episode(self) -> None:
        # The seed has a part in this, so that episodes that are each given a seed still meet every double.
        first = 0 if self._whole_game else (self._seed + self._next_deal) % len(self._rules.doubles)
        self._choices = self._choices_of_episode(self._next_deal, first)
        self._next_deal += 1
        self._margins[:] = 0

    def _choices_of_episode(self, deal: int, first: int) -> Iterator[int]:
        """The seat to move at each choice. Each round is scored as it ends."""
        played = len(self._rules.doubles) if self._whole_game else 1
        for _ in itertools.islice(rounds(self._table, self._seed, deal, first), played):
            yield from choices(self._table)
            points = np.array([round_score(self._table, seat) for seat in range(self._rules.players)])
            self._margins += (points.sum() - points) / (len(points) - 1) - points

    def _reach_choice(self) -> bool:
        """Play on. False once the episode is over."""
        return next(self._choices, None) is not None

    def _legal_actions(self) -> dict[int, Move]:
        moves = () if self._table.step == OVER else view_of(self._table, self._table.seat).moves
        return {self.action_of(move): move for move in moves}

    def _move_for(self, action: Any) -> Move:
        legal = self._legal_actions()
        try:
            return legal[operator.index(action)]
        except (KeyError, TypeError):
            allowed = ", ".join(map(str, sorted(legal)))
            raise InputError(
                f"{self.agent_selection} cannot take action {action!r}. Its mask allows {allowed}."
            ) from None
