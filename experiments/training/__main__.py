"""The command behind `make train`: `python -m experiments.training`."""

import hashlib
import sys
import time
from pathlib import Path

import click

from chickensim.bots import _generalist
from chickensim.bots._network import Network, arrays_of, load_network
from chickensim.errors import ChickensimError
from chickensim.learning.checkpoint import DamagedCheckpoint, npz_bytes, read_checkpoint, save_checkpoint, write_file
from experiments.training.configs import CONFIGS

_PROJECT = Path(__file__).parents[2]
_STEPS_PER_CHECKPOINT = 100
_FOLDER = click.Path(file_okay=False, path_type=Path)


def train_network(name: str, seed: int, steps: int | None, checkpoints: Path, out: Path) -> None:
    """Train one network, from its checkpoint if it has one, and write its weights under `out`."""
    config, checkpoint, player = CONFIGS[name], checkpoints / f"{name}.checkpoint.npz", _latest_generalist(out)
    digest = hashlib.sha256(b"".join(matrix.tobytes() for matrix in player)).hexdigest()[:12]
    settings = {"seed": seed} if name == "generalist" else {"seed": seed, "generalist": digest}
    saved = read_checkpoint(checkpoint) if checkpoint.exists() else None
    if saved:
        saved.require(settings)
    learner, done, steps, started = config.new_learner(seed, player), 0, steps or config.steps, time.process_time()
    if saved:
        learner.state, done = saved.restored(learner.state), saved.progress["steps"]
        click.echo(f"Continuing {checkpoint} from step {done:,}.", err=True)
    for number in range(done + 1, steps + 1):
        learner.state = learner.step(number)
        if number % _STEPS_PER_CHECKPOINT == 0 or number == steps:
            save_checkpoint(checkpoint, settings, {"steps": number}, learner.state)
            click.echo(f"{name}: step {number:,} of {steps:,}, {time.process_time() - started:.0f} s of CPU", err=True)
    network = learner.network
    write_file(out / config.file, npz_bytes(arrays_of(network) if isinstance(network, Network) else network._asdict()))
    click.echo(f"Wrote {out / config.file}.")


def _latest_generalist(out: Path) -> Network:
    path = out / CONFIGS["generalist"].file
    return load_network(path) if path.exists() else _generalist.NETWORK


@click.command()
@click.argument("networks", nargs=-1, type=click.Choice(list(CONFIGS)))
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--steps", type=click.IntRange(1), help="For each network, in place of its own number.")
@click.option("--checkpoints", type=_FOLDER, default=_PROJECT / "results/runs/training", help="Where progress is kept.")
@click.option("--out", type=_FOLDER, default=_PROJECT / "bots", help="Where the finished weights go.")
def command(networks: tuple[str, ...], seed: int, steps: int | None, checkpoints: Path, out: Path) -> None:
    """Train the named networks, or all that ship but the generalist. The same command continues from a checkpoint."""
    try:
        for name in CONFIGS:
            if name in networks or (not networks and CONFIGS[name].is_by_default):
                train_network(name, seed, steps, checkpoints, out)
    except ChickensimError as error:
        click.echo(f"{error}{' Move it away to start again.' * isinstance(error, DamagedCheckpoint)}", err=True)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        click.echo("Stopped. The same command continues from the last checkpoint.", err=True)
        sys.exit(130)


if __name__ == "__main__":
    command()
