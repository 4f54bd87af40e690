"""Whether the marks of `review` stand when another strong policy plays the rounds out, and to their end."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import chickensim
from chickensim.coaching.judge import Case, Choice, Judge, weights_of_judge
from chickensim.coaching.recorded import choices_in
from chickensim.rules import Rules, load_rules
from chickensim.rules.spelling import rules_name
from chickensim.store.migrations.shipped_bots import released_files
from chickensim.workers.bot_limits import DEFAULT_MOVE_TIMEOUT
from chickensim.workers.pool import open_pool

MOST_BACKWARDS, LEAST_REAL = 0.05, 0.75
# Each table, its rounds, and the weights of 0.1.0 that weigh its marks again. With none, a bot is trained for it.
TABLES = [
    (load_rules("texas", 2), 30, "duel_champion.npz"),
    (load_rules("texas", 4), 80, "crowd_champion.npz"),
    (load_rules("texas", 6, {"highest": 12}), 50, "large_set_champion.npz"),
    (load_rules("texas", 2, {"blank": 25, "out_on_double": 50, "toes": 2}), 20, ""),
]
_WORLDS = 2000
_TRAINING_STEPS = 64


def marks() -> Iterator[bool]:
    for rules, rounds, released in TABLES:
        with tempfile.TemporaryDirectory() as folder:
            other = Path(folder, "other.py")
            if released:
                other.with_suffix(".npz").write_bytes(released_files()[released])
            else:
                chickensim.train(out=other, rules=rules, steps=_TRAINING_STEPS, seed=1)
            yield _marks_stand(rules, rounds, weights_of_judge(other))


def _marks_stand(rules: Rules, rounds: int, weights: str) -> bool:
    """The rounds are between `champion`, in the even seats, and `tuned`."""
    records = chickensim.watch(["champion", "tuned"], rules=rules, count=rounds, seed=1, quiet=True)
    mistakes = chickensim.review(records, seed=1).mistakes
    with open_pool(None, DEFAULT_MOVE_TIMEOUT) as pool:
        cases = [_case_of(records[mistake.round - 1], mistake) for mistake in mistakes]
        losses = np.array([margins[:, 1] - margins[:, 0] for margins in Judge(pool, 2, weights).margins(cases)])
    backwards = np.mean(losses.mean(axis=1) < -2 * losses.std(axis=1, ddof=1) / _WORLDS**0.5)
    real = losses.mean(axis=1).sum() / sum(mistake.loss["mean"] for mistake in mistakes)
    print(
        f"{rules_name(rules)}: {len(mistakes)} marks in {rounds} rounds, "
        f"{sum(mistake.seat % 2 == 0 for mistake in mistakes)} of them champion's. "
        f"{backwards:.1%} are backwards, and {real:.0%} of the claimed loss is real.",
        flush=True,
    )
    return bool(backwards <= MOST_BACKWARDS and real >= LEAST_REAL)


def _case_of(record: Any, mistake: Any) -> Case:
    view = next(view for turn, view, _ in choices_in(record) if turn == mistake.turn)
    moves = {str(move): move for move in view.moves}
    return Case(Choice.at(view), (moves[mistake.played], moves[mistake.better]), _WORLDS, (mistake.round, mistake.turn))
