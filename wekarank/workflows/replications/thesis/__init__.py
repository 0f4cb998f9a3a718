"""Chapter 4 of Marques (2015), rebuilt beside the published figures."""

from wekarank.workflows.replications.thesis.replication import replicate_thesis

__all__ = ["replicate_thesis"]
