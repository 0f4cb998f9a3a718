"""What every paper's replication shares: the result, its report and its folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from wekarank.data.io.csv.output import write_csv
from wekarank.render.document import Block, Heading, Report, Table
from wekarank.render.folder import write_report
from wekarank.render.notebook import Displayed
from wekarank.replications.claims import Claim, by_verdict, claim_sections
from wekarank.support.files import PathLike, check_output, filling_folder, output_folder


@dataclass(frozen=True, eq=False, repr=False)
class Replication(Displayed):
    """A paper's ``claims`` with their verdicts. Each paper adds its figures and their tables."""

    claims: Sequence[Claim] = field(default=(), kw_only=True)
    _TITLE: ClassVar[str]

    def __repr__(self) -> str:
        counts = (f"{name}: {len(claims)}" for name, claims in by_verdict(self.claims).items())
        return f"<{self._TITLE}. {'; '.join(counts) or 'No claims'}>"

    def to_dict(self) -> dict[str, Any]:
        """The figures and the claims, as ``wekarank replicate --json`` prints them.

        Returns
        -------
        dict
            Plain values, by name.
        """
        claims = [vars(c) | {"tables": c.tables, "evidence": c.evidence} for c in self.claims]
        return self._figures() | {"claims": claims}

    def to_frame(self) -> Any:
        """The claims as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each, with the fields of `Claim`.
        """
        import pandas as pd

        return pd.DataFrame(map(vars, self.claims), columns=list(Claim.__dataclass_fields__))

    def save(self, folder: PathLike) -> None:
        """Write ``report.html``, ``.tex`` and ``.txt``, the plots, and any tables as CSV.

        Parameters
        ----------
        folder
            Made if need be.

        Raises
        ------
        InputError
            If that would replace a file in ``folder`` that wekarank did not write.
        """
        report, tables = replication_report(self), self._csv_files()
        names = [*tables, *(f"{plot.name}.png" for plot in report.plots)]
        with report_folder(type(self), folder, names) as target:
            for name, rows in tables.items():
                write_csv(rows, target / name)
            write_report(report, target)

    def _csv_files(self) -> Mapping[str, Iterable[Sequence[object]]]:
        return {}

    def _figures(self) -> dict[str, Any]:
        raise NotImplementedError

    def _method(self) -> Iterable[Block]:
        raise NotImplementedError

    def _sections(self) -> Mapping[str, Iterable[Block]]:
        raise NotImplementedError

    def _report(self) -> Report:
        return _short_report(self)


_Result = TypeVar("_Result", bound=Replication)


def judged(result: _Result, judge: Callable[[_Result], Iterable[Claim]]) -> _Result:
    """``result`` with its claims, in the order of their verdicts."""
    return replace(result, claims=tuple(chain(*by_verdict(judge(result)).values())))


def replication_report(result: Replication) -> Report:
    """The method, the claims by verdict, and then the paper's tables and plots."""
    blocks = list(result._method())
    for heading, section in (*claim_sections(result.claims), *result._sections().items()):
        if content := list(section):
            blocks += [Heading(heading), *content]
    return Report(result._TITLE, blocks)


def _short_report(result: Replication) -> Report:
    rows = [[claim.source, claim.text, claim.verdict] for claim in result.claims]
    return Report(result._TITLE, [Table(["Source", "Claim", "Verdict"], rows)])


@contextmanager
def report_folder(
    kind: type[Replication],
    path: PathLike,
    others: Iterable[str],
    inputs: Sequence[PathLike | None] = (),
) -> Iterator[Path]:
    """Refuse before the work a folder that cannot take a report and the ``others``."""

    def holds(name: str, text: str) -> bool:
        file = Path(path, name)
        return file.is_file() and text.encode() in file.read_bytes()

    def is_ours(file: Path) -> bool:
        # The first release kept no list of its files, but its report shows whose they are. The
        # text alone does not, since a user may have saved the command's output under that name.
        return (
            holds("report.txt", kind._TITLE)
            and holds("report.html", f"<title>{kind._TITLE}</title>")
            and (file.suffix != ".png" or holds("report.tex", file.name))
        )

    names = ["report.txt", "report.tex", "report.html", *others]
    for name in names:
        check_output(output_folder(path) / name, inputs)
    with filling_folder(path, names, is_ours) as folder:
        yield folder


def grouped(
    caption: str, rows: Iterable[Sequence[str]], names: Sequence[str], groups: Mapping[str, Any]
) -> Table:
    """A table whose rows start with ``names``, and go on with each titled group's columns."""
    columns = [*names, *(column for group in groups.values() for column in group)]
    spans = [("", len(names)), *((title, len(group)) for title, group in groups.items())]
    return Table(columns, list(rows), caption, spans)


def deviation(samples: ArrayLike) -> float | None:
    """The standard deviation, which one sample does not have."""
    return float(np.std(np.asarray(samples), ddof=1)) if np.size(samples) > 1 else None


def legend_below(axes: Any, columns: int = 5) -> None:
    """One legend for a figure's panels, where it can cover no curve."""
    entries = axes.get_legend_handles_labels()
    axes.figure.legend(*entries, loc="outside lower center", ncols=columns)


def legend_beside(axes: Any) -> None:
    """Likewise, for axes that may lie in the caller's own figure."""
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
