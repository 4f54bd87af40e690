"""The networks that the bots load, and how each is trained. These settings made the shipped weights."""

import functools
import hashlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chickensim.bots import champion
from chickensim.bots._network import Network
from experiments.training.champion import ChampionLesson
from experiments.training.judge import CROWDS, DUELS, JudgeLesson
from experiments.training.learner import Learner, Recipe
from experiments.training.reader import ReaderLesson


class Course(NamedTuple):
    file: str  # in bots/
    new_lesson: Any
    steps: int
    rate: float


# The champion comes first, since the others learn from its play.
COURSES = {
    "champion": Course("champion.npz", ChampionLesson, 60_000, 0.003),
    "reader": Course("search/reader.npz", ReaderLesson, 25_000, 0.004),
    "duel_judge": Course("search/duel_judge.npz", functools.partial(JudgeLesson, settings=DUELS), 45_000, 0.003),
    "crowd_judge": Course("search/crowd_judge.npz", functools.partial(JudgeLesson, settings=CROWDS), 90_000, 0.003),
}


def new_learner(name: str, seed: int, steps: int | None, out: Path) -> Learner:
    course = COURSES[name]
    steps = steps or course.steps
    if name == "champion":
        return Learner(course.new_lesson, Recipe(seed, steps, course.rate))
    player = _latest_champion(out)
    digest = hashlib.sha256(b"".join(matrix.tobytes() for matrix in player)).hexdigest()[:12]
    return Learner(functools.partial(course.new_lesson, champion=player), Recipe(seed, steps, course.rate, digest))


def _latest_champion(out: Path) -> Network:
    path = out / COURSES["champion"].file
    if not path.exists():
        return champion.NETWORK
    with np.load(path, allow_pickle=False) as weights:
        return Network(**weights)
