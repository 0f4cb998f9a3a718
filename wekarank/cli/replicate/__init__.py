"""``wekarank replicate``: one subcommand for each source paper."""

import click

from wekarank.cli.lazy_group import LazyGroup

PAPERS = {
    "thesis": "Marques (2015), chapter 4: the cascade.",
    "bireduct": "Liu and Pan: fuzzy-rough bireducts by particle swarm.",
    "irt": "Cardoso, Francês and Alves: a network evolved with Rasch fitness.",
    "submodular": "Bartalis (2021): submodular column selection.",
}


@click.group("replicate", cls=LazyGroup, package=__package__, summaries=PAPERS)
def command() -> None:
    """Rebuild a source paper's tables and figures, beside the published ones."""
