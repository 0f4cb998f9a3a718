"""``wekarank generate``."""

import sys

import click

from wekarank.cli.options.common import output_option, seed_option
from wekarank.cli.sections import Command
from wekarank.data.generated import KINDS, generate
from wekarank.data.io.arff.output import arff_lines
from wekarank.data.io.writing import write
from wekarank.support.errors import counted
from wekarank.support.files import check_output


@click.command("generate", cls=Command)
@click.argument("kind", type=click.Choice(KINDS, case_sensitive=False), metavar="KIND")
@output_option("Write this file; its suffix is the format.  [default: ARFF on standard output]")
@click.option("--rows", type=int, metavar="N", help="Number of rows.  [default: as in the thesis]")
@seed_option
def command(kind: str, output: str | None, rows: int | None, seed: int) -> None:
    """Write a simulated data set. KIND is one of:

    \b
    network           2,846 faults: 201 measurements, and which of 42 nodes failed.
                      Another seed gives new faults in the same network.
    poker-hand        3,712 deals of five cards, in 10 classes.
    BALANCE-POSITION  4,500 points in the thesis's three Gaussian classes.
                      BALANCE is balanced, normal or unbalanced.
                      POSITION is near, adjacent or distant.

    \b
    wekarank generate network -o faults.arff
    wekarank generate network --seed 2 --rows 5 -o tonight.arff
    wekarank generate unbalanced-near -o clouds.arff
    """
    if output is not None:
        check_output(output)
    data = generate(kind, seed=seed, rows=rows)
    if output is None:
        sys.stdout.writelines(arff_lines(data))
        sys.stdout.flush()
    else:
        write(data, output)
        click.echo(f"Wrote {counted(data.n_rows, 'simulated row')} to {output}.", err=True)
