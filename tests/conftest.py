import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import Outcome
from wekarank.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Keep the tests out of the user's own Weka folder.
_weka_home = tempfile.TemporaryDirectory(prefix="wekafiles-")
os.environ["WEKA_HOME"] = _weka_home.name


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, inside an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run
