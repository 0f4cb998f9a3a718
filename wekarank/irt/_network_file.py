"""A network's file. Files of older formats are upgraded here, as they are read."""

from typing import Any

import numpy as np

from wekarank.irt._genetic import STOP_REASONS
from wekarank.irt._layers import Layers
from wekarank.irt._network import Network
from wekarank.support.archive import ArchiveFormat, array_bytes, open_archive, write_archive
from wekarank.support.files import PathLike

NETWORK_FORMAT = ArchiveFormat("wekarank-network", 2, "network")

_WEIGHTS = "weights.npy"


def save_network(network: Network, path: PathLike) -> None:
    manifest = network._state()
    weights = array_bytes(manifest.pop("parameters"))
    write_archive(path, NETWORK_FORMAT, manifest, [(_WEIGHTS, weights)])


def load_network(path: PathLike) -> Network:
    """Read what `Network.save` wrote. Nothing in the file is run.

    Parameters
    ----------
    path
        The network's file.

    Returns
    -------
    Network

    Raises
    ------
    InputError
        If the file is no network, is damaged, or is from a newer version.
    """
    network = object.__new__(Network)
    with open_archive(path, NETWORK_FORMAT) as archive:
        weights = archive.read_array(_WEIGHTS).astype(float)
        network._take_state(_upgraded(archive.manifest) | {"parameters": weights})
        _check_parts_fit(network)
    return network


def _upgraded(manifest: dict[str, Any]) -> dict[str, Any]:
    """Format 2 added ``refine`` to the settings."""
    if manifest["format_version"] == 1:
        manifest["training"]["settings"]["refine"] = 0
    return manifest


def _check_parts_fit(network: Network) -> None:
    if not set(network.coder.owners.tolist()) <= set(network.header.feature_indices):
        raise ValueError("its coding names attributes that it does not have")
    n_inputs = network.coder.transform(network.header).shape[1]
    expected = Layers.sized_for(n_inputs, len(network.known_classes), network.widths[1:-1])
    if (
        network.layers != expected
        or network.weights.shape != (network.n_parameters,)
        or not np.isfinite(network.weights).all()
        or not set(network.known_classes.tolist()) <= set(range(len(network.classes)))
        or network.training.stop_reason not in STOP_REASONS
    ):
        raise ValueError("its weights, layers and attributes do not fit together")
