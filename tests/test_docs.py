"""Runs the examples of every page, in order, in an empty folder.

A ``python`` or ``sh`` block is run unless ``<!-- not run: why -->`` stands above it. In a ``text``
block under ``<!-- output -->``, every line must be one that the page's last command printed.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n+)?```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_shell(code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command, environment = ["bash", "-e", "-c", code], {**os.environ, "PATH": path}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, f"{code}\n{done.stderr}"
    return done.stdout


@each_page
@pytest.mark.filterwarnings("ignore::wekarank.WekarankWarning")
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace, printed = {}, ""
    for remark, language, code in BLOCK.findall(page.read_text()):
        if remark.startswith("not run:"):
            continue
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "sh":
            printed = run_shell(code)
        elif remark == "output":
            assert set(code.splitlines()) - {"...", ""} <= set(printed.splitlines()), printed


@each_page
def test_every_output_that_a_page_shows_is_checked(page):
    blocks = BLOCK.findall(page.read_text())
    assert [code for remark, kind, code in blocks if kind == "text" and remark != "output"] == []


def test_the_notebook_runs_and_shows_tables_and_plots(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    shown = {
        cell.source.splitlines()[-1]: output.get("data", {})
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    }
    assert "Pairwise" in shown["result"]["text/html"]
    assert "Hit rate" in shown["plan"]["text/html"]
    assert "image/png" in shown["result.plot();"].keys() & shown["plan.plot();"].keys()


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
