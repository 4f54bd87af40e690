"""`python -m experiments.benchmark [PART...]`, on Linux with two cores or more."""

import click

from experiments.benchmark.commands import new_workshop
from experiments.benchmark.measures import EXTRA_PARTS, PARTS, SIGNATURE_ROUNDS, signature


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, *EXTRA_PARTS]))
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True, help="Samples for each figure.")
def command(parts: tuple[str, ...], repeats: int) -> None:
    """Measure speed and memory through the real command. The status is 1 if a "must" is missed."""
    missed = False
    with new_workshop() as shop:
        for name, part in (PARTS | EXTRA_PARTS).items():
            if name in (parts or PARTS):
                for row in part(shop, repeats):
                    click.echo(row)
                    missed |= not row.meets(row.must)
        click.echo(f"signature {signature(shop.tourney(shop.kinds, SIGNATURE_ROUNDS).result)}")
    raise SystemExit(missed)


if __name__ == "__main__":
    command()
