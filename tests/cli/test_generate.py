from pathlib import Path

import pytest

from wekarank import generate, read


@pytest.mark.parametrize("kind", ["network", "poker-hand", "balanced-near"])
def test_the_file_and_standard_output_hold_what_the_function_gives(cli, kind):
    written = cli("generate", kind, "--rows", 30, "-s", 4, "-o", "made.arff")
    assert (written.code, written.out) == (0, "")
    assert written.err == "Wrote 30 simulated rows to made.arff.\n"
    assert read("made.arff").fingerprint == generate(kind, seed=4, rows=30).fingerprint
    printed = cli("generate", kind, "--rows", 30, "-s", 4).out
    assert printed == Path("made.arff").read_text()
    assert printed.startswith(f"@relation simulated-{kind}")


def test_csv_by_its_name(cli):
    assert cli("generate", "normal-near", "--rows", 9, "-o", "made.csv").code == 0
    header, *rows = Path("made.csv").read_text().splitlines()
    assert (header, len(rows)) == ("x,y,class", 9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["poker"], "poker-hand"),
        ([], "network"),
        (["network", "--rows", 0], "rows must be"),
        (["network", "-o", "absent/made.arff"], "does not exist"),
    ],
)
def test_mistakes_are_explained(cli, arguments, message):
    outcome = cli("generate", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
