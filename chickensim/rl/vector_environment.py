"""`rl.vector`: many tables on the compiled engine, as one Gymnasium vector environment."""

import copy
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from chickensim.bot.snapshot import snapshot_of
from chickensim.bot.view import View
from chickensim.engine.episodes import ANSWERED, ENDED, TO_BEGIN
from chickensim.errors import InputError, shown
from chickensim.limits import MAX_SEED
from chickensim.rl import spaces
from chickensim.rl.encoding import Encoding, Observer
from chickensim.rl.lanes import MOST_LANES, Lanes, is_whole_game
from chickensim.rl.opponents import Opponent
from chickensim.roster.spec import Bots, parse_bots
from chickensim.rules import Rules, load_rules
from chickensim.rules.loading import RulesSource
from chickensim.text.numbers import parse_whole

Observations = dict[str, np.ndarray]
Infos = dict[str, Any]


def vector(
    num_envs: int,
    *,
    opponents: Bots | None = "heaviest",
    rules: RulesSource = "texas",
    set: Mapping[str, object] | None = None,
    players: int | None = None,
    episode: Literal["round", "game"] = "round",
    autoreset_mode: AutoresetMode | Literal["NextStep", "SameStep", "Disabled"] = "NextStep",
) -> "ChickenFootVector":
    """Make many tables as one Gymnasium vector environment. This needs the extra `rl`.

    Its observations, actions and rewards are those of `rl.env`, with a row for each table.

    Args:
        num_envs: The number of tables.
        opponents: The bot that has the other seats, named as for `tourney`, or several that share them. They play in
            your process, with no limit on their time. With None, the learner has every seat.
        rules: The rules, as a preset's name, a TOML file, a mapping such as that file holds, or a `Rules`.
        set: Options of the rules to change, such as `{"arms": 4}`.
        players: The number of seats at a table. By default it is the number that the rules give, or else 4.
        episode: Whether an episode is one `"round"` or a whole `"game"`.
        autoreset_mode: When a table whose episode has ended starts its next: `"NextStep"`, `"SameStep"` or
            `"Disabled"`, or the `AutoresetMode` of that name.

    Returns:
        The environment, which must be reset before its first step.

    Raises:
        InputError: An argument or an opponent's file cannot be used as given.
    """
    count = parse_whole(num_envs, "num_envs", 1, MOST_LANES)
    table_rules, whole_games = load_rules(rules, players, set), is_whole_game(episode)
    try:
        mode = AutoresetMode(autoreset_mode)
    except ValueError:
        modes = ", ".join(repr(mode.value) for mode in AutoresetMode)
        raise InputError(f"autoreset_mode must be one of {modes}, not {shown(autoreset_mode)}.") from None
    bots = [] if opponents is None else [Opponent.of(spec, table_rules) for spec in parse_bots(opponents)]
    return ChickenFootVector(table_rules, Lanes([table_rules] * count, bots, whole_games), mode)


class ChickenFootVector(VectorEnv):
    """Many tables as a Gymnasium `VectorEnv`, which `rl.vector` makes.

    Attributes:
        parts: The slice of an observation that each of its parts takes up, by the part's name.
    """

    def __init__(self, rules: Rules, lanes: Lanes, mode: AutoresetMode) -> None:
        self._rules, self._players, self._lanes, self._mode = rules, rules.players, lanes, mode
        self._encoding = encoding = Encoding(rules)
        self._attach()
        self.parts = dict(encoding.parts)
        self.num_envs = len(lanes.rows)
        self.metadata = {"name": "chicken_foot_v0", "render_modes": [], "autoreset_mode": mode}
        self.single_observation_space = spaces.observation_space(encoding)
        self.single_action_space = spaces.action_space(encoding)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._every_table = np.arange(self.num_envs)
        self._rows["seed"] = secrets.randbits(62) + self._every_table
        self._is_ready = False

    def _attach(self) -> None:
        """Set the fields that lead into the memory of the lanes."""
        self._rows, self._observer = self._lanes.rows, Observer(self._rules, self._encoding, self._lanes.tables)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_rows", "_observer")}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)
        self._attach()
        if self._is_ready:
            self._look()

    def __copy__(self) -> "ChickenFootVector":
        """Two environments cannot share their tables."""
        return copy.deepcopy(self)

    def view(self, index: int) -> View:
        """Look at one table as a bot in the learner's seat would.

        Args:
            index: The table, from 0.

        Returns:
            The view of the present position. It stays as it is when play goes on.

        Raises:
            InputError: There is no such table.
            ResetNeeded: The environment has not been reset.
        """
        self._require_reset()
        index = parse_whole(index, "the table's index", 0, self.num_envs - 1)
        return snapshot_of(self._lanes.tables[index], self._lanes.lanes[index].seat)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Begin a new episode at each table, and play up to the learner's first choice.

        Args:
            seed: A number `S` gives table `i` the seed `S + i`, and a list gives each table its own. A table that gets
                no seed goes on to its next deal.
            options: If this holds a `"reset_mask"`, with a truth value for each table, only those tables are reset.

        Returns:
            The observations, and the infos, which hold each table's `seat` and `deal`.

        Raises:
            InputError: A seed or the mask cannot be used as given.
            BotError: An opponent broke.
        """
        seeds, chosen = self._seeds_of(seed), self._chosen_by(options)
        if seeds and seeds[0] is not None:
            super().reset(seed=seeds[0])
        for index, own in enumerate(seeds):
            if own is not None and chosen[index]:
                self._lanes.lanes[index].seed, self._lanes.lanes[index].next_deal = own, 0
        self._rows["state"][chosen] = TO_BEGIN
        return self._play(), self._infos()

    def step(self, actions: ArrayLike) -> tuple[Observations, np.ndarray, np.ndarray, np.ndarray, Infos]:
        """Make the learner's move at each table, and play up to its next choice or the end of the episode.

        Args:
            actions: A whole number for each table. It is ignored at a table whose episode has ended.

        Returns:
            The observations, the rewards, whether each episode has terminated, whether it was truncated (which it never
            is), and the infos. Those also hold `rewards`, by table and seat.

        Raises:
            InputError: An action is not allowed by its mask. Nothing has then changed at any table.
            BotError: An opponent broke.
            ResetNeeded: The environment, or with `"Disabled"` a table that has ended, must be reset first.
        """
        self._require_reset()
        rows = self._rows
        acting, actors = rows["state"] != ENDED, rows["seat"].copy()
        if self._mode is AutoresetMode.DISABLED and not acting.all():
            raise ResetNeeded(f"table {acting.argmin()} has ended: reset it with options={{'reset_mask': terminated}}")
        rows["answer"] = self._codes_of(actions, acting)
        rows["state"] = np.where(acting, ANSWERED, TO_BEGIN)
        observations = self._play()

        # What is earned before an episode's first choice is kept for its first step.
        margins = rows["margins"][:, : self._players]
        earned = margins * acting[:, None]
        margins -= earned
        by_seat = earned / (self._players - 1)
        terminated, infos = rows["state"] == ENDED, self._infos(rewards=by_seat)
        if self._mode is AutoresetMode.SAME_STEP and terminated.any():
            final = self._finals(observations, infos, terminated)
            rows["state"][terminated] = TO_BEGIN
            observations = self._play()
            infos = self._infos(rewards=by_seat) | final
        return observations, by_seat[self._every_table, actors], terminated, np.zeros_like(terminated), infos

    def _require_reset(self) -> None:
        if not self._is_ready:
            raise ResetNeeded("call reset() first, and again after an opponent has broken or been interrupted")

    def _play(self) -> Observations:
        self._is_ready = False
        self._lanes.play()
        self._look()
        self._is_ready = True
        return {"observation": self._observer.observations.copy(), "action_mask": self._observer.masks.copy()}

    def _look(self) -> None:
        self._observer.seats[:] = self._rows["seat"]
        self._observer.fill(self.num_envs)

    def _infos(self, **more: np.ndarray) -> Infos:
        infos = {"seat": self._rows["seat"].astype(np.int64), "deal": self._rows["next_deal"].copy(), **more}
        return infos | {f"_{name}": np.ones(self.num_envs, bool) for name in infos}

    def _finals(self, observations: Observations, infos: Infos, ended: np.ndarray) -> Infos:
        final = np.full(self.num_envs, None)
        final[ended] = [
            {"observation": observation, "action_mask": mask}
            for observation, mask in zip(
                observations["observation"][ended], observations["action_mask"][ended], strict=True
            )
        ]
        final_infos = {name: ended.copy() if name.startswith("_") else values for name, values in infos.items()}
        return {"final_obs": final, "_final_obs": ended.copy(), "final_info": final_infos, "_final_info": ended.copy()}

    def _codes_of(self, actions: Any, acting: np.ndarray) -> np.ndarray:
        """Each table's move. An action at a table whose episode has ended is ignored."""
        wanted = f"step takes {self.num_envs} whole numbers, an action for each table"
        try:
            given = np.asarray(actions)
        except ValueError:
            raise InputError(f"{wanted}, not {shown(actions)}.") from None
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise InputError(f"{wanted}, not an array of {given.dtype} with the shape {given.shape}.")
        given, masks = given.astype(np.int64, copy=False), self._observer.masks
        within = np.minimum(np.maximum(given, 0), self._encoding.action_count - 1)  # np.clip is slower
        refused = acting & ((within != given) | (masks[self._every_table, within] == 0))
        if refused.any():
            index = refused.argmax()
            allowed = ", ".join(map(str, np.flatnonzero(masks[index])))
            raise InputError(f"table {index} cannot take action {given[index]}. Its mask allows {allowed}.")
        return self._encoding.codes[within]

    def _seeds_of(self, seed: object) -> list[int | None]:
        if seed is None:
            return []
        if np.ndim(seed) == 0:  # type: ignore[arg-type]
            first = parse_whole(seed, "seed", 0, MAX_SEED)
            return [(first + index) % (MAX_SEED + 1) for index in range(self.num_envs)]
        seeds = [None if own is None else parse_whole(own, "a seed", 0, MAX_SEED) for own in seed]  # type: ignore[attr-defined]
        if len(seeds) != self.num_envs:
            raise InputError(f"a list of seeds needs one for each of the {self.num_envs} tables, not {len(seeds)}.")
        return seeds

    def _chosen_by(self, options: Mapping[str, Any] | None) -> np.ndarray:
        if not options or "reset_mask" not in options:
            return np.ones(self.num_envs, bool)
        chosen = np.asarray(options["reset_mask"])
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} truth values, one for each table.")
        if not chosen.all():
            self._require_reset()
        return chosen
