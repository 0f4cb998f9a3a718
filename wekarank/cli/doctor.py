"""``wekarank doctor``: checking an installation, from Python's packages to a trained model."""

import importlib.metadata
import platform
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass

import click

from wekarank.bridge import fast_parts, jvm, launch
from wekarank.bridge.launch import JavaSettings
from wekarank.bridge.runtime import find_runtime
from wekarank.cli.options.common import json_option
from wekarank.cli.options.java import java_options
from wekarank.cli.outputs import show
from wekarank.cli.sections import Command
from wekarank.data.bundled import bundled_folder
from wekarank.evaluation.validation import cross_validate
from wekarank.render.document import Facts, Paragraph, Report
from wekarank.support.errors import RunError, WekarankError, counted, marked
from wekarank.support.installing import install_command
from wekarank.support.run import core_count, spelled
from wekarank.support.version import __version__

_LIBRARIES = (
    "python-weka-wrapper3",
    "jpype1",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "skops",
    "liac-arff",
    "matplotlib",
    "jinja2",
    "rich",
)
#: What Weka prints for ``J48 -t iris.arff``.
_J48_ON_IRIS = 96.0


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


@click.command("doctor", cls=Command)
@json_option
@java_options
def command(as_json: bool) -> None:
    """Show the Python, Java and Weka that were found, and train a tiny model."""
    checks = _diagnose()
    last = checks[-1]
    facts = Facts([(check.name, check.detail if check.ok else "FAILED") for check in checks])
    report = Report("Doctor", [facts, Paragraph("Everything works.")] if last.ok else [facts])
    show(report, lambda: {"ok": last.ok, "checks": list(map(asdict, checks))}, as_json=as_json)
    if not last.ok:
        raise RunError(last.detail)


def _diagnose() -> list[Check]:
    """Run the checks in order. Each needs those before it, so the first failure is the last."""
    steps: dict[str, Callable[[], str]] = {
        "Python": _python,
        "Libraries": _libraries,
        "Cluster": _cluster,
        "Java": _java,
        "JVM": _running_jvm,
        "Weka": _weka,
        "Fast parts": _fast_parts,
        "Packages": _packages,
        "Weka package": _weka_package,
        "Training": _training,
    }
    checks = []
    for name, step in steps.items():
        try:
            checks.append(Check(name, True, step()))
        except WekarankError as error:
            return [*checks, Check(name, False, spelled(marked(error)))]
    return checks


def _version_of(library: str) -> str | None:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:
        return None


def _python() -> str:
    return f"{platform.python_version()} at {sys.executable}, wekarank {__version__}"


def _libraries() -> str:
    found = {library: _version_of(library) for library in _LIBRARIES}
    if missing := [library for library, version in found.items() if version is None]:
        raise RunError(f"some are missing. Run: {install_command(*missing)}")
    return ", ".join(f"{library} {found[library]}" for library in _LIBRARIES[:3])


def _cluster() -> str:
    version = _version_of("distributed")
    return f"Dask {version}" if version else "no Dask; only --scheduler needs it (cluster extra)"


def _java() -> str:
    runtime = find_runtime()
    return f"{runtime.library}, found through {runtime.found_by}"


def _running_jvm() -> str:
    heap = f"heap up to {jvm.max_heap_bytes() >> 20:,} MB"
    return f"Java {jvm.versions()['java']}, {heap}, {counted(core_count(), 'core')}"


def _weka() -> str:
    return f"{jvm.versions()['weka']} from {launch.class_path(JavaSettings.from_environment())[0]}"


def _fast_parts() -> str:
    reason = fast_parts.why_off()
    return f"off: {reason}" if reason else "on, for J48, SMO, IBk, NaiveBayes and RandomForest"


def _weka_package() -> str:
    return f"{fast_parts.WEKA_PACKAGE}, for Weka's package manager"


def _packages() -> str:
    descriptions = launch.weka_home().glob("packages/*/Description.props")
    names = sorted(description.parent.name for description in descriptions)
    if not names:
        return f"none installed in {launch.weka_home()}"
    state = "loaded" if JavaSettings.from_environment().packages else "add --packages to load them"
    return f"{', '.join(names)} in {launch.weka_home()} ({state})"


def _training() -> str:
    accuracy = cross_validate("J48", bundled_folder() / "iris.arff").cascade.accuracy[0]
    if abs(accuracy - _J48_ON_IRIS) > 1e-9:
        raise RunError(
            f"J48 on iris scores {accuracy:g}%, where Weka gives {_J48_ON_IRIS:g}%. "
            "Try without --weka-jar and --jar, or reinstall python-weka-wrapper3."
        )
    return f"J48 on iris scores {accuracy:g}%, as in Weka"
