import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from wekarank.render.document import (
    Facts,
    Heading,
    Paragraph,
    Plot,
    Report,
    Table,
    Verbatim,
    number,
)
from wekarank.render.folder import write_report
from wekarank.render.html import render_html
from wekarank.render.markdown import render_markdown
from wekarank.render.painter import drawn_meanwhile, painter
from wekarank.render.plots import plot_bytes
from wekarank.render.text import render_text

pytestmark = pytest.mark.filterwarnings("ignore:.*drawn as boxes")

AWKWARD = r"[1] <script>a&b_c 5% =1 $x^2$ #{} ~|\input{x} " + '"frêne" wiąz 樫'


def draw(figure):
    axes = figure.subplots()
    axes.loglog([1, 100], [1, 1000])
    axes.set_title(AWKWARD + r" $\broken{$")


def awkward_report():
    table = Table([AWKWARD, "n"], [[AWKWARD, "1"], ["*", "-2"]] * 30, AWKWARD, [(AWKWARD, 2)])
    texts = [Heading(AWKWARD), Paragraph(AWKWARD), Verbatim(f"{AWKWARD}\n\n  b")]
    return Report(AWKWARD, [*texts, Facts([(AWKWARD, AWKWARD)] * 2), table, Plot("p", draw)])


def test_text_aligns_figures_right_and_names_left():
    table = Table(["Class", "n"], [["樫", "5"], ["a\nb", "120"]], groups=[("", 1), ("Count", 1)])
    assert render_text(Report("Title", [table])).splitlines() == [
        "=== Title ===",
        "",
        "       Count",
        "Class      n",
        "樫         5",
        "a\\nb     120",
    ]


def test_what_takes_no_room_does_not_shift_a_column():
    table = Table(["Class", "n"], [["e\u0301", "1"], ["a\u200bb", "2"]])
    assert render_text(Report("", [table])).splitlines()[1:] == ["e\u0301      1", "a\u200bb     2"]


def test_a_wide_table_breaks_between_its_parts_and_loses_no_cell():
    figures = [f"{at:020}" for at in range(6)]
    groups = [("", 1), *((name, 2) for name in "ABC")]
    table = Table(["Set", *"xy" * 3], [["iris", *figures]], "Once.", groups, parts=[1, 3, 5])
    _, first, second = render_text(Report("", [table])).split("\n\n")
    assert re.findall(r"\w+", first) == ["A", "B", "Set", *"xyxy", "iris", *figures[:4]]
    assert re.findall(r"\w+", second) == ["C", "Set", *"xy", "iris", *figures[4:]]


def test_html_has_rules_between_parts_and_rows_and_minus_signs_only_in_figures():
    rows = [["-5", "-1.5", "v", "2"], ["J48 -C", "3", "", "4"]]
    table = Table(["Set", "A", "", "B"], rows, best={(1, 3)}, parts=[1, 3], rules=[1])
    page = render_html(Report("", [table]))
    assert re.findall(r'<colgroup class="part" span="(.)"', page) == ["2", "1"]
    assert re.findall(r'<tr( class="ruled")?><td>(.*?)<', page) == [
        ("", "-5"),
        (' class="ruled"', "J48 -C"),
    ]
    assert (">−1.5<" in page, re.findall("<strong>(.)", page)) == (True, ["4"])


def test_numbers_have_no_negative_zero():
    cells = [number(value, signed=True) for value in (-0.001, 1.5, None, float("nan"))]
    assert cells == ["0.00", "+1.50", "-", "-"]


def test_html_keeps_text_as_text():
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(render_html(awkward_report()))
    assert "script" not in tags
    assert texts.count(AWKWARD) == 41


def test_markdown_keeps_text_as_text():
    lines = render_markdown(Report("t", [Table(["a|b"], [["<i>*x*&"]])])).splitlines()
    assert lines[2:] == [r"| a\|b |", "|:--|", r"| &lt;i&gt;\*x\*&amp; |"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_with_awkward_text(tmp_path):
    write_report(awkward_report(), tmp_path)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_long_command_stays_on_the_page(cli, tmp_path):
    learners = ("-W", "J48 -C 0.1 -M 3 -doNotMakeSplitPointActualValue", "-W", "ZeroR")
    flags = ("--reduce", "sample rows=90%", "--ignore", "sepalwidth", "-x", "2")
    assert cli("batch", "iris", *learners, *flags, "-o", tmp_path / "out").code == 0
    assert "best.model" in (tmp_path / "out" / "tables.tex").read_text()
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path / "out", capture_output=True, text=True)
    assert (done.returncode, "Overfull \\hbox" in done.stdout) == (0, False), done.stdout


@pytest.mark.parametrize("file_format", ["png", "svg", "pdf"])
def test_equal_plots_give_equal_files(file_format):
    assert plot_bytes(Plot("a", draw), file_format) == plot_bytes(Plot("b", draw), file_format)
    assert not re.search(rb"CreationDate|<dc:date>", plot_bytes(Plot("a", draw), file_format))


def test_what_a_painter_fails_to_draw_is_drawn_here():
    plot = Plot("a", draw)
    with painter("no_such_module"), drawn_meanwhile([plot], "svg"):
        pass
    assert plot_bytes(plot, "svg") == plot_bytes(Plot("b", draw), "svg")


def test_a_plot_needs_a_known_suffix(cli):
    done = cli("evaluate", "iris", "--plot", "plot.jpeg")
    assert (done.code, ".png, .svg or .pdf" in done.err) == (2, True)
