"""The thesis's replication as a report: verdicts first, then each table beside the published."""

from collections.abc import Iterator
from itertools import groupby

from wekarank.reports import thesis_synthetic, thesis_tables
from wekarank.reports.document import Block, Facts, Heading, Paragraph, Report
from wekarank.reports.thesis_plots import cloud_figures
from wekarank.reports.thesis_results import Replication
from wekarank.support.errors import counted

_HOW_TO_READ = (
    "Published figures are copied from the thesis, and never enter ours. The thesis protocol gives "
    "the numbers of the original program, faults included. The corrected figures use the weka "
    "protocol: Weka's own shuffle of the training rows, no class twice in a list, and no tie fault."
)
_TIE_FAULT = (
    "The tie fault: where the benchmark gives the true class and a later class the same "
    "probability, the original program turns a hit back into a miss in precision and recall. That "
    "lowers the benchmark, and so inflates the cascade's gain."
)
_HOW_JUDGED = (
    "A claim holds if it is true under both protocols. A gain or loss counts as reproduced if ours "
    "has its sign and at least two thirds of its size. On simulated data, a mean within one "
    "standard error of that line is too close to call."
)


def thesis_report(result: Replication) -> Report:
    sections = {
        "Verdicts": _verdicts(result),
        "Worked examples": thesis_tables.examples(result),
        "Learners and data": thesis_tables.set_up(result),
        "Times": thesis_tables.times(result),
        "Means and wins on the public data": thesis_tables.public(result),
        "Simulated data": thesis_synthetic.tables(result),
        "Figures": _figures(result),
    }
    blocks: list[Block] = [Facts(_facts(result))]
    if result.public or result.synthetic:
        blocks += [Paragraph(_HOW_TO_READ), Paragraph(_TIE_FAULT)]
    for heading, section in sections.items():
        if content := list(section):
            blocks += [Heading(heading), *content]
    return Report("Replication of Marques (2015), chapter 4", blocks)


def _facts(result: Replication) -> list[tuple[str, str]]:
    versions = (f"{_PROGRAMS[name]} {version}" for name, version in result.versions.items())
    facts = [("Versions", ", ".join(versions))]
    if result.public or result.synthetic or result.times:
        facts.append(("Test mode", "10-fold cross-validation, seed 1, lists of 3 classes"))
    return facts


_PROGRAMS = {"wekarank": "wekarank", "weka": "Weka", "java": "Java"}


def _verdicts(result: Replication) -> Iterator[Block]:
    if result.public or result.synthetic:
        yield Paragraph(_HOW_JUDGED)
    if result.public:
        sets = counted(len(result.public.sets), "data set")
        yield Paragraph(f"The verdicts on Tables 4.9–4.14 rest on {sets}; the thesis had ten.")
    for verdict, group in groupby(result.claims, key=lambda claim: claim.verdict):
        for claim in group:
            tables = f"Table{'s' * (',' in claim.tables)} {claim.tables}"
            yield Paragraph(f"{verdict.upper()} ({tables}). {claim.text} {claim.evidence}")


def _figures(result: Replication) -> Iterator[Block]:
    if plots := cloud_figures(result):
        files = ", ".join(f"{plot.name}.png" for plot in plots)
        yield Paragraph(f"Simulated anew from the thesis's distributions: {files}.")
        yield from plots
