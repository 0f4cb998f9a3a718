"""Building the Java half and starting it, always offline and in a scratch Weka folder."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from tests.helpers import ROOT, Outcome

WEKA_JAR = Path(distribution("python-weka-wrapper3").locate_file("weka/lib/weka.jar"))
CASCADE = "weka.classifiers.meta.CascadeRanker"
J48 = "weka.classifiers.trees.J48"


def find_jdk():
    """The folder with javac, found as the build script finds it."""
    home = os.environ.get("JAVA_HOME")
    javac = (home and shutil.which("javac", path=Path(home, "bin"))) or shutil.which("javac")
    return Path(javac).resolve().parent if javac else None


def run(*command, **environment):
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | {name: str(value) for name, value in environment.items()},
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


def build(*arguments, root=ROOT):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return run(root / "scripts" / "build-weka-package", *arguments, PATH=path)


def bundled(name):
    return ROOT / "arff" / f"{name}.arff"


class Java:
    def __init__(self, weka_home, *jars):
        self.weka_home = weka_home
        self.jars = jars

    def __call__(self, *arguments):
        return run(
            find_jdk() / "java",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Dweka.packageManager.offline=true",
            f"-Dweka.packageManager.loadPackages={str(not self.jars).lower()}",
            "-Djava.awt.headless=true",
            "-Duser.language=en",
            # These runs are too short to repay the optimising compiler.
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            os.pathsep.join(map(str, [WEKA_JAR, *self.jars])),
            *arguments,
            WEKA_HOME=self.weka_home,
        )

    def driver(self, *arguments, flags=()):
        outcome = self(*flags, "Driver", "-lists", *arguments)
        assert outcome.code == 0, outcome.err
        return [json.loads(line) for line in outcome.out.splitlines()]
