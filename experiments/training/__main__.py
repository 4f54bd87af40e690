"""The command behind `make train`: `python -m experiments.training`."""

import hashlib
import sys
import time
from pathlib import Path

import click

from chickensim.errors import ChickensimError, InputError
from chickensim.learning.bot_files import write_networks
from chickensim.learning.checkpoint import DamagedCheckpoint, read_checkpoint, save_checkpoint
from experiments.training.recipes import RECIPES

_PROJECT = Path(__file__).parents[2]
_STEPS_PER_CHECKPOINT = 100
_FOLDER = click.Path(file_okay=False, path_type=Path)


def train_network(name: str, seed: int, steps: int | None, checkpoints: Path, out: Path) -> None:
    """Follow one recipe, from its checkpoint if it has one, and write its weights."""
    recipe, checkpoint = RECIPES[name], checkpoints / f"{name}.checkpoint.npz"
    settings: dict[str, object] = {"seed": seed}
    files = {other: (out if each.is_shipped else checkpoints) / each.file for other, each in RECIPES.items()}
    for other in recipe.needs:
        if not files[other].exists():
            raise InputError(f"{name} learns from {files[other]}. Train {other} first.")
        settings[other] = hashlib.sha256(files[other].read_bytes()).hexdigest()[:12]
    saved = read_checkpoint(checkpoint) if checkpoint.exists() else None
    if saved:
        saved.require(settings)
    learner = recipe.new_learner(seed, *map(files.get, recipe.needs))
    done, steps, started = 0, steps or recipe.steps, time.process_time()
    if saved:
        learner.state, done = saved.restored(learner.state), saved.progress["steps"]
        click.echo(f"Continuing {checkpoint} from step {done:,}.", err=True)
    for number in range(done + 1, steps + 1):
        learner.state = learner.step(number)
        if number % _STEPS_PER_CHECKPOINT == 0 or number == steps:
            save_checkpoint(checkpoint, settings, {"steps": number}, learner.state)
            click.echo(f"{name}: step {number:,} of {steps:,}, {time.process_time() - started:.0f} s of CPU", err=True)
    write_networks(files[name], learner.networks)
    click.echo(f"Wrote {files[name]}.")


@click.command()
@click.argument("networks", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--steps", type=click.IntRange(1), help="For each network, in place of its own number.")
@click.option("--checkpoints", type=_FOLDER, default=_PROJECT / "results/runs/training", help="Where progress is kept.")
@click.option("--out", type=_FOLDER, default=_PROJECT / "bots", help="Where the finished weights go.")
def command(networks: tuple[str, ...], seed: int, steps: int | None, checkpoints: Path, out: Path) -> None:
    """Train the named networks, or else all of them. The same command continues from a checkpoint."""
    try:
        for name in RECIPES:
            if name in networks or not networks:
                train_network(name, seed, steps, checkpoints, out)
    except ChickensimError as error:
        click.echo(f"{error}{' Move it away to start again.' * isinstance(error, DamagedCheckpoint)}", err=True)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        click.echo("Stopped. The same command continues from the last checkpoint.", err=True)
        sys.exit(130)


if __name__ == "__main__":
    command()
