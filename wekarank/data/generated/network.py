"""Faults in a made-up network, in the shape of the thesis's private Data-Zero.

42 nodes report latency, lost packets and load, and 75 links report traffic: 201 measurements. A
fault disturbs its own node most on average, but it also spills over to the neighbours, by
amounts that change from fault to fault. So a wrong guess is usually a neighbour.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from wekarank.data.attribute import Attribute
from wekarank.data.generated.drawing import Drawn, frozen_random
from wekarank.support.arrays import Floats, Ints

ROWS = 2846
NODES = 42
LINKS = 75

#: Each node's gauges, with the typical healthy reading and the size of its noise.
_GAUGES = {"latency_ms": (24, 2.0), "lost_packets": (9, 1.5), "load_percent": (38, 2.0)}
_LINK_TRAFFIC, _LINK_NOISE = 90, 2.0

#: Changing this seed changes the network, and so spoils every model trained on it.
_NETWORK_SEED = 2015
#: A typical fault's effect on its own node, in units of noise.
_STRENGTH = 9.0
#: The mean share of a disturbance that crosses a link.
_SPILL = 0.45
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Topology:
    """What stays the same whatever the seed."""

    links: Ints
    #: The chance that a fault is each node's.
    fault_rates: Floats
    #: For each measurement: its healthy reading, and how far it moves for a unit of disturbance.
    healthy: Floats
    signature: Floats

    @property
    def adjacency(self) -> Floats:
        matrix = np.zeros((NODES, NODES))
        matrix[self.links[:, 0], self.links[:, 1]] = 1
        return np.asarray(matrix + matrix.T)


def faults(random: np.random.RandomState, rows: int) -> Drawn:
    network = the_network()
    values = np.empty((rows, len(network.healthy) + 1))
    for start in range(0, rows, _BLOCK_ROWS):
        block = values[start : start + _BLOCK_ROWS]
        failed = random.choice(NODES, len(block), p=network.fault_rates)
        block[:, :-1] = _readings(random, network, _disturbances(random, network, failed))
        block[:, -1] = failed
    return values, _attributes(network)


@cache
def the_network() -> Topology:
    random = frozen_random(_NETWORK_SEED)
    links = _shortest_links(random.random_sample((NODES, 2)))
    rates = random.permutation(1 / (np.arange(NODES) + 6.0))
    typical = _per_measurement([level for level, _ in _GAUGES.values()], _LINK_TRAFFIC)
    # A fault raises a node's gauges, each by its own amount, and cuts its links' traffic.
    response = _per_measurement([1] * len(_GAUGES), -0.5) * random.uniform(0.5, 1.2, len(typical))
    healthy = typical * random.uniform(0.8, 1.2, len(typical))
    return Topology(links, rates / rates.sum(), healthy, response * _noise())


def _shortest_links(places: Floats) -> Ints:
    """The shortest spanning tree, and then the shortest other links."""
    pairs = sorted(
        combinations(range(NODES), 2), key=lambda p: ((places[p[0]] - places[p[1]]) ** 2).sum()
    )
    component = np.arange(NODES)
    tree, spare = [], []
    for first, second in pairs:
        if component[first] == component[second]:
            spare.append((first, second))
        else:
            tree.append((first, second))
            component[component == component[second]] = component[first]
    return np.array(sorted((tree + spare)[:LINKS]))


def _disturbances(random: np.random.RandomState, network: Topology, failed: Ints) -> Floats:
    """Rows × nodes: how hard each node is hit."""
    severity = _STRENGTH * random.lognormal(0, 0.25, (len(failed), 1))
    own = np.eye(NODES)[failed]
    spill = _SPILL * random.gamma(3, 1 / 3, own.shape)
    return np.asarray(severity * (own + network.adjacency[failed] * spill))


def _readings(random: np.random.RandomState, network: Topology, disturbances: Floats) -> Floats:
    on_links = disturbances[:, network.links].max(axis=2)
    felt = np.hstack([disturbances.repeat(len(_GAUGES), axis=1), on_links])
    # The time of day moves all readings together.
    busyness = random.normal(0, 0.5, (len(felt), 1))
    noise = (busyness + random.standard_normal(felt.shape)) * _noise()
    return np.asarray(np.maximum(network.healthy + felt * network.signature + noise, 0).round())


def _noise() -> Floats:
    return _per_measurement([noise for _, noise in _GAUGES.values()], _LINK_NOISE)


def _per_measurement(for_gauges: list[float], for_links: float) -> Floats:
    return np.array(for_gauges * NODES + [for_links] * LINKS, dtype=np.float64)


def _attributes(network: Topology) -> tuple[Attribute, ...]:
    nodes = [f"n{number:02}" for number in range(1, NODES + 1)]
    names = [f"{node}_{gauge}" for node in nodes for gauge in _GAUGES]
    names += [f"{nodes[first]}_{nodes[second]}_mbps" for first, second in network.links]
    return (*map(Attribute, names), Attribute.nominal("failed_node", nodes))
