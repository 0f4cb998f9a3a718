"""The thesis's replication as a report: verdicts first, then each table beside the published."""

from collections import Counter
from collections.abc import Iterator

from wekarank.reports import thesis_synthetic, thesis_tables
from wekarank.reports.document import Block, Facts, Heading, Paragraph, Report
from wekarank.reports.thesis_plots import cloud_figures
from wekarank.reports.thesis_results import NOT_RUN, Replication
from wekarank.support.errors import counted

_PROGRAMS = {"wekarank": "wekarank", "weka": "Weka", "java": "Java"}
_HOW_TO_READ = (
    "Published figures are copied from the thesis, and never enter ours. The thesis protocol gives "
    "the numbers of the original program, faults included. The corrected figures use the weka "
    "protocol: Weka's own shuffle of the training rows, no class twice in a list, and no tie fault."
)
_TIE_FAULT = (
    "The tie fault: where the benchmark gives the true class and a later class the same "
    "probability, the original program turns a hit back into a miss in precision and recall. That "
    "mostly lowers the benchmark, and so inflates the cascade's gain."
)
_HOW_JUDGED = (
    "A claim holds if it is true under both protocols. A gain or loss counts as reproduced if ours "
    "has its sign and at least two thirds of its size. On simulated data, a mean within one "
    "standard error of that line is too close to call."
)


def thesis_report(result: Replication) -> Report:
    sections = {
        "Verdicts": _summary(result),
        **{claim.verdict: _claims(result, claim.verdict) for claim in result.claims},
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


def _summary(result: Replication) -> Iterator[Block]:
    if not result.claims:
        return
    counts = Counter(claim.verdict for claim in result.claims)
    yield Facts([(verdict, counted(count, "claim")) for verdict, count in counts.items()])
    if result.public or result.synthetic:
        yield Paragraph(_HOW_JUDGED)
    if result.public:
        sets = counted(len(result.public.sets), "data set")
        yield Paragraph(
            f"The verdicts on Tables 4.9–4.14 rest on {sets}. The thesis had ten, so a gain that "
            "does not show here may come from the data that we lack."
        )


def _claims(result: Replication, verdict: str) -> Iterator[Block]:
    claims = [claim for claim in result.claims if claim.verdict == verdict]
    if verdict == NOT_RUN:
        yield Paragraph(
            f"{counted(len(claims), 'claim')} would need sets or learners that this run left out. "
            "Run without --sets and --learners to check them."
        )
        return
    for claim in claims:
        tables = f"Table{'s' * (',' in claim.tables)} {claim.tables}"
        yield Paragraph(f"{tables}: {claim.text} {claim.evidence}")


def _figures(result: Replication) -> Iterator[Block]:
    if plots := cloud_figures(result):
        files = ", ".join(f"{plot.name}.png" for plot in plots)
        yield Paragraph(f"Simulated anew from the thesis's distributions: {files}.")
        yield from plots
