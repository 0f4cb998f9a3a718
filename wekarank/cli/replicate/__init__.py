"""``wekarank replicate``: one subcommand for each source paper."""

import click

from wekarank.cli.lazy_group import LazyGroup

PAPERS = {
    "thesis": ("replicate.thesis", "Marques (2015), chapter 4: the cascade."),
    "bireduct": ("replicate.bireduct", "Liu and Pan: fuzzy-rough bireducts by particle swarm."),
    "irt": ("replicate.irt", "Cardoso, Francês and Alves: a network evolved with Rasch fitness."),
    "submodular": ("replicate.submodular", "Bartalis (2021): submodular column selection."),
}


@click.group("replicate", cls=LazyGroup, modules=PAPERS)
def command() -> None:
    """Rebuild a source paper's tables and figures, beside the published ones."""
