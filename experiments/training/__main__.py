"""The command behind `make train`: `python -m experiments.training`."""

import sys
import time
from pathlib import Path

import click

from chickensim.errors import InputError
from experiments.training.configs import CONFIGS, FORMER_NAMES, new_learner
from experiments.training.learner import save_arrays

_PROJECT = Path(__file__).parents[2]
_STEPS_PER_CHECKPOINT = 500
_FOLDER = click.Path(file_okay=False, path_type=Path)


def train(name: str, seed: int, steps: int | None, checkpoints: Path, out: Path) -> None:
    """Train one network, from its checkpoint if it has one, and write its weights under `out`."""
    learner, checkpoint = new_learner(name, seed, steps, out), _checkpoint_path(name, checkpoints)
    steps, started = learner.recipe.steps, time.process_time()
    if checkpoint.exists():
        learner.load_checkpoint(checkpoint)
        click.echo(f"Continuing {checkpoint} from step {learner.steps_done:,}.", err=True)
    learner.save_checkpoint(checkpoint)
    while learner.steps_done < steps:
        learner.step()
        if learner.steps_done % _STEPS_PER_CHECKPOINT == 0 or learner.steps_done == steps:
            learner.save_checkpoint(checkpoint)
            seconds = time.process_time() - started
            click.echo(f"{name}: step {learner.steps_done:,} of {steps:,}, {seconds:.0f} s of CPU", err=True)
    save_arrays(out / CONFIGS[name].file, learner.networks[0]._asdict())
    click.echo(f"Wrote {out / CONFIGS[name].file}.")


def _checkpoint_path(name: str, folder: Path) -> Path:
    former = folder / f"{FORMER_NAMES.get(name, name)}.npz"
    return former if former.exists() else folder / f"{name}.npz"


@click.command()
@click.argument("networks", nargs=-1, type=click.Choice([*CONFIGS, *FORMER_NAMES.values()]))
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--steps", type=click.IntRange(1), help="For each network, in place of its own number.")
@click.option("--checkpoints", type=_FOLDER, default=_PROJECT / "results/runs/training", help="Where progress is kept.")
@click.option("--out", type=_FOLDER, default=_PROJECT / "bots", help="Where the finished weights go.")
def command(networks: tuple[str, ...], seed: int, steps: int | None, checkpoints: Path, out: Path) -> None:
    """Train the named networks, or all. Stop it at any time: the same command continues from the last checkpoint."""
    try:
        for name in CONFIGS:
            if name in networks or FORMER_NAMES.get(name) in networks or not networks:
                train(name, seed, steps, checkpoints, out)
    except InputError as error:
        click.echo(error, err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        click.echo("Stopped. The same command continues from the last checkpoint.", err=True)
        sys.exit(130)


if __name__ == "__main__":
    command()
