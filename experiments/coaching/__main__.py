"""`python -m experiments.coaching [gains] [ladder] [marks] [follower]`. The status is 1 if a check fails."""

import csv
import itertools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import chickensim
from chickensim.text.wording import estimate_text
from experiments.coaching.follower import follower
from experiments.coaching.marks import marks

# The least that the coach must gain under `texas`, for a bot in a field of itself at so many seats.
LEAST_GAINS = {("heaviest", 4): 3.4, ("blocker", 4): 2.9, ("kitchen_table", 2): 2.5}
LADDER = Path(__file__).parents[2] / "results" / "ladder" / "results.csv"
_ROWS = ("Texas", "4", "margin")
REVIEWED_ROUNDS = 100
# Bots that the ladder puts closer than this, in points a round, are beyond so few rounds to order.
CLEAR_GAP = 2.0


def gains() -> Iterator[bool]:
    """Each written bot is measured again, in a tournament with another seed."""
    for (bot, players), least in LEAST_GAINS.items():
        with tempfile.TemporaryDirectory() as folder:
            found = chickensim.coach(bot, players=players, seed=1, out=Path(folder, "better.py"))
            assert found.out and found.gain, f"nothing was found for {bot}"
            result = chickensim.tourney(found.out, against=bot, players=players, rounds="400k", seed=2)
        margin = result.to_dict()["bots"][0]["margin"]
        claimed, played = estimate_text(found.gain, "+"), estimate_text(margin, "+")
        print(f"{bot}, {players} players: claims {claimed}, and plays {played}; must gain {least}", flush=True)
        yield margin["mean"] >= least


def ladder() -> Iterator[bool]:
    """Each bot sits alone among three of `heaviest`, as on the ladder."""
    with LADDER.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if (row["part"], row["players"], row["measure"]) == _ROWS]
    margins = {row["bot"]: float(row["mean"]) for row in sorted(rows, key=lambda row: -float(row["mean"]))}
    losses = {}
    for bot, margin in margins.items():
        records = chickensim.watch([bot, *["heaviest"] * 3], count=REVIEWED_ROUNDS, seed=1, quiet=True)
        loss = chickensim.review(records, seat=0, seed=1).seats[0].loss
        print(f"{bot:<15}margin {margin:+6.2f}   loses {estimate_text(loss)}", flush=True)
        losses[bot] = loss["mean"]
    pairs = [(a, b) for a, b in itertools.combinations(margins, 2) if margins[a] - margins[b] >= CLEAR_GAP]
    wrong = [(a, b) for a, b in pairs if losses[a] >= losses[b]]
    print(f"{len(pairs) - len(wrong)} of the {len(pairs)} pairs that are clearly apart are in order.", *wrong)
    yield not wrong


if __name__ == "__main__":
    checks = {"gains": gains, "ladder": ladder, "marks": marks, "follower": follower}
    outcomes = [passed for name in sys.argv[1:] or checks for passed in checks[name]()]
    sys.exit(not all(outcomes))
