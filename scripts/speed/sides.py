"""Running a piece of work on the Java baseline and on wekarank, and reading their answers."""

import hashlib
import json
import os
import sys
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

from scripts.harness import ROOT, Failed, Skip, Usage, bundled, by_turns, measure, median_run
from wekarank.bridge.runtime import find_runtime

CORES = 2
SAVED_BASELINES = ROOT / "build" / "benchmark"
JVM_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS")
WEKA_JAR = Path(distribution("python-weka-wrapper3").locate_file("weka/lib/weka.jar"))


@dataclass(frozen=True)
class Work:
    """Every file with every learner."""

    files: tuple[Path, ...]
    learners: tuple[str, ...]
    k: int = 3
    folds: int = 10

    @property
    def pairs(self):
        return [(file, learner) for file in self.files for learner in self.learners]

    @property
    def arguments(self):
        """The same for the driver and for wekarank."""
        learners = [word for learner in self.learners for word in ("-W", learner)]
        return [*map(str, self.files), "-k", str(self.k), "-x", str(self.folds), *learners]


@dataclass(frozen=True)
class Answer:
    """One pair's accuracies by level, in percent, and the number of models behind them."""

    cascade: list[float]
    benchmark: list[float]
    models: int
    lists: list[list[int]] | None = None

    def has_accuracies_of(self, other):
        mine, theirs = self.cascade + self.benchmark, other.cascade + other.benchmark
        return len(mine) == len(theirs) and all(
            abs(first - second) < 1e-9 for first, second in zip(mine, theirs, strict=True)
        )


def driver_answers(usage):
    return [
        Answer(
            [100 * hits / line["rows_scored"] for hits in line["cascade_hits"]],
            [100 * hits / line["rows_scored"] for hits in line["benchmark_hits"]],
            line["cascade_models"] + line["benchmark_models"],
            line["lists"],
        )
        for line in map(json.loads, usage.out.splitlines())
    ]


def our_answer(result):
    """From what ``evaluate --json`` prints."""
    accuracies = (result[method]["accuracy"] for method in ("cascade", "benchmark"))
    return Answer(*accuracies, result["models_trained"], result.get("lists"))


@dataclass
class Bench:
    """One run of the benchmark. Processes start in ``folder``, which is theirs to fill."""

    folder: Path
    data: Path
    quick: bool
    reuse_baseline: bool
    turns: int = 1
    baseline_turns: int = 1
    #: The baselines that this run has measured, for parts that share one.
    measured: dict[Work, Usage] = field(default_factory=dict)
    is_warm: bool = False

    def python(self, *arguments):
        return measure([sys.executable, *arguments], self._environment(), self.folder)

    def wekarank(self, *arguments):
        return self.python("-m", "wekarank", *arguments)

    def java(self, *arguments):
        """With the default heap, collector and compilers, on the Java that wekarank uses."""
        flags = [
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Dweka.packageManager.offline=true",
        ]
        environment = self._environment(without=JVM_VARIABLES)
        return measure([self._launcher, *flags, *arguments], environment, self.folder)

    def warm_up(self):
        """Fills the file cache. wekarank builds its archive of Java classes on its second run."""
        if not self.is_warm:
            # As pip does on installing. With PYTHONDONTWRITEBYTECODE, every run would compile.
            self.python("-m", "compileall", "-q", ROOT / "wekarank")
            self.java("-cp", WEKA_JAR, "weka.classifiers.trees.J48", "-t", bundled("iris"))
            for _ in range(2):
                self.wekarank("evaluate", "-t", "iris")
            self.is_warm = True

    def generated(self, kind, rows=None, suffix="arff"):
        path = self.folder / f"{kind}-{rows or 'whole'}.{suffix}"
        self.wekarank("generate", kind, "-o", path, *(["--rows", rows] if rows else []))
        return path

    def take_turns(self, run_baseline, run_ours):
        """Each side's median."""
        self.warm_up()
        baselines, ours = by_turns(run_baseline, run_ours, turns=(self.baseline_turns, self.turns))
        for side, usages in (("The baseline", baselines), ("wekarank", ours)):
            print(f"{side}'s turns:", ", ".join(f"{usage.wall:.2f} s" for usage in usages))
        return median_run(baselines), median_run(ours)

    def saved_baseline(self, work):
        """The last measurement of this work, if it may stand in for a new one."""
        path = _saved_path(work)
        if self.reuse_baseline and path.exists():
            return Usage(**json.loads(path.read_text()))
        return None

    def baseline(self, work):
        # Like wekarank, it spends no time on looking for Weka packages.
        flags = ["-Dweka.packageManager.loadPackages=false", "-cp", self._class_path]
        usage = self.java(*flags, "Driver", "-lists", *work.arguments)
        SAVED_BASELINES.mkdir(parents=True, exist_ok=True)
        draft = SAVED_BASELINES / f"{os.getpid()}.part"
        draft.write_text(json.dumps(asdict(usage)))
        draft.replace(_saved_path(work))
        return usage

    def _environment(self, without=()):
        kept = {name: value for name, value in os.environ.items() if name not in without}
        return kept | {"WEKA_HOME": str(self.folder / "wekafiles"), "PYTHONPATH": str(ROOT)}

    @cached_property
    def _launcher(self):
        for home in find_runtime().library.parents:
            if (home / "bin" / "java").is_file():
                return home / "bin" / "java"
        raise Skip("the Java that wekarank uses has no java command")

    @cached_property
    def _class_path(self):
        script = ROOT / "scripts" / "build-weka-package"
        try:
            measure([script, "--weka-jar", WEKA_JAR, "-o", self.folder])
        except Failed as failure:
            if "javac was not found" in str(failure):
                raise Skip("the baseline needs javac; install a JDK") from failure
            raise
        return os.pathsep.join([str(WEKA_JAR), str(self.folder / "driver.jar")])


def _saved_path(work):
    """Named by all that decides the baseline's answers."""
    digest = hashlib.sha256(repr((work.learners, work.k, work.folds)).encode())
    sources = [*(ROOT / "java").glob("src/**/*.java"), *(ROOT / "java").glob("driver/*.java")]
    for path in (*work.files, *sorted(sources), WEKA_JAR):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return SAVED_BASELINES / f"baseline-{digest.hexdigest()[:16]}.json"
