"""`python -m experiments.training`"""

import sys
import time
from pathlib import Path

import click

from chickensim.errors import InputError
from experiments.training.learner import Learner, Recipe, save_arrays

_PROJECT = Path(__file__).parents[2]
_STEPS_PER_CHECKPOINT = 500
_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


def train(recipe: Recipe, checkpoint: Path, out: Path) -> None:
    learner = Learner(recipe)
    if checkpoint.exists():
        learner.load_checkpoint(checkpoint)
        click.echo(f"Continuing {checkpoint} from step {learner.steps_done:,}.", err=True)
    learner.save_checkpoint(checkpoint)
    while learner.steps_done < recipe.steps:
        learner.step()
        if learner.steps_done % _STEPS_PER_CHECKPOINT == 0 or learner.steps_done == recipe.steps:
            learner.save_checkpoint(checkpoint)
            click.echo(f"Step {learner.steps_done:,} of {recipe.steps:,}, {time.process_time():.0f} s of CPU", err=True)
    for name, network in (("champion.npz", learner.network), ("search/critic.npz", learner.critic)):
        save_arrays(out / name, network._asdict())
        click.echo(f"Wrote {out / name}.")


@click.command()
@click.option("--seed", type=click.IntRange(0), default=Recipe.seed, show_default=True)
@click.option("--steps", type=click.IntRange(1), default=Recipe.steps, show_default=True)
@click.option(
    "--heaviest-share",
    type=click.FloatRange(0, 1),
    default=Recipe.heaviest_share,
    show_default=True,
    help="The share of the rounds played in a field of heaviest; 0 is pure self-play.",
)
@click.option(
    "--checkpoint", type=_FILE, default=_PROJECT / "results/runs/training.npz", help="Where progress is kept."
)
@click.option("--out", type=_FOLDER, default=_PROJECT / "bots", help="Where the finished weights go.")
def command(seed: int, steps: int, heaviest_share: float, checkpoint: Path, out: Path) -> None:
    """Train champion's network. Stop it at any time: the same command continues from the last checkpoint."""
    try:
        train(Recipe(seed=seed, steps=steps, heaviest_share=heaviest_share), checkpoint, out)
    except InputError as error:
        click.echo(error, err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        click.echo("Stopped. The same command continues from the last checkpoint.", err=True)
        sys.exit(130)


if __name__ == "__main__":
    command()
