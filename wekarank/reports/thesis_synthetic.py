"""Tables 4.15 and 4.16 of the thesis: the three Gaussian classes."""

from collections.abc import Iterator

from wekarank.reports.document import Block, Table, number
from wekarank.reports.thesis_plots import synthetic_gains_plot
from wekarank.reports.thesis_results import METRICS, PROTOCOLS, Replication, Scores, spread
from wekarank.reports.thesis_tables import comparison_cells, comparison_table
from wekarank.support.arrays import Floats
from wekarank.support.errors import counted

_COLUMNS = ("Acc.", "Prec.", "Rec.")


def tables(result: Replication) -> Iterator[Block]:
    if "4.15" in result.tables:
        yield _class_sizes(result)
    if result.synthetic:
        any_kind = next(iter(result.synthetic.values()))
        samples = counted(len(any_kind.sets), "simulated sample")
        yield _beside_published(
            result,
            any_kind.learners,
            "gain",
            "Table 4.16. The cascade's gain at level 2, in points of accuracy, macro precision and "
            f"macro recall, on the three near sets. Ours are means of {samples}.",
        )
        yield _beside_published(
            result,
            any_kind.learners,
            "cascade",
            "Table 4.16, continued. What the cascade reaches at level 2 on those sets, in percent.",
        )
        yield _all_nine(result, any_kind)
        yield synthetic_gains_plot(result.synthetic, result.published["synthetic"])


def _class_sizes(result: Replication) -> Table:
    rows = []
    for balance, published in result.published["class_sizes"].items():
        data = result.clouds[f"{balance}-near"]
        ours = [data.class_counts[data.classes.index(colour)] for colour in published]
        rows.append([balance, *comparison_cells(list(published.values()), ours, decimals=0)])
    return Table(
        ["Data", *["Green", "Blue", "Red"] * 3],
        rows,
        "Table 4.15. Rows of each class in the simulated sets.",
        [("", 1), ("Published", 3), ("Ours", 3), ("Difference", 3)],
    )


def _at_level_2(scores: Scores, protocol: str, learner: str, what: str) -> list[Floats]:
    """For each metric, every sample's ``gain`` or ``cascade`` figure."""
    if what == "gain":
        return [scores.gains(protocol, learner, metric)[:, 1] for metric in METRICS]
    return [scores.of(protocol, learner, what, metric)[:, 1] for metric in METRICS]


def _beside_published(
    result: Replication, learners: tuple[str, ...], what: str, caption: str
) -> Table:
    rows = []
    for learner in learners:
        for kind, published in result.published["synthetic"][learner].items():
            ours = (
                [each.mean() for each in _at_level_2(result.synthetic[kind], name, learner, what)]
                for name in PROTOCOLS
            )
            balance = kind.removesuffix("-near")
            rows.append([learner, balance, *comparison_cells(published[what], *ours)])
    return comparison_table(["Learner", "Data"], _COLUMNS, rows, caption)


def _all_nine(result: Replication, any_kind: Scores) -> Table:
    rows = [
        [learner, kind]
        + [
            _with_spread(samples)
            for protocol in PROTOCOLS
            for samples in _at_level_2(scores, protocol, learner, "gain")
        ]
        for learner in any_kind.learners
        for kind, scores in result.synthetic.items()
    ]
    count = len(any_kind.sets)
    basis = f"mean ± standard deviation of {count} samples" if count > 1 else "one sample"
    return Table(
        ["Learner", "Data", *_COLUMNS * 2],
        rows,
        f"Table 4.16, extended. The gain at level 2 on all nine simulated sets: {basis}. The "
        "thesis prints only the near sets.",
        [("", 2), ("Thesis protocol", 3), ("Corrected", 3)],
    )


def _with_spread(samples: Floats) -> str:
    mean, deviation = number(float(samples.mean()), signed=True), spread(samples)
    return mean if deviation is None else f"{mean} ±{deviation:.1f}"
