"""Pins every public name, argument, flag and JSON key. Each is a promise once it is released.

To accept an addition, run ``python -m tests.test_public_interface`` and review the difference.
released_interface.json is that pin as it stood at the last release, and changes only with the next.
"""

import ast
import contextlib
import functools
import importlib
import inspect
import io
import json
import tempfile
from pathlib import Path

import click
import pytest

from tests.helpers import run_process
from wekarank.cli.main import cli, main
from wekarank.support.progress import no_progress

PINNED = Path(__file__).with_name("public_interface.json")
RELEASED = Path(__file__).with_name("released_interface.json")
PACKAGES = ["wekarank", "wekarank.bireduct", "wekarank.irt", "wekarank.submodular"]
#: The other classes are results, which only the package builds.
CONSTRUCTED = {
    "Attribute", "CascadeRanker", "Dataset", "EvolvedNetworkClassifier", "Function", "Responses",
    "Settings", "SubmodularSelector",
}  # fmt: skip

#: In an order in which each finds the files that it needs.
JSON_RUNS = [
    "doctor",
    "evaluate iris -x 2",
    "train iris -d cascade --confidence 0.9",
    "rank -l cascade iris",
    "plan iris -x 2 --confidence 0.99 --halves 0",
    "plan iris -x 2 --halves 1",
    "info cascade --show",
    "info iris",
    "batch iris wine -W J48 -W OneR -x 2 -o results",
    "report results",
    "bireduct iris",
    "select iris --rows 3",
    "evolve iris -d network --max-generations 3",
    "evolve -l network -T iris",
    "info network",
    "irt iris -W J48 -W OneR -W ZeroR -x 2",
    "replicate thesis 4.1 -o thesis",
]


def parameters(function):
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    shown = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    return shown.replace(repr(no_progress), "no_progress")


def members(kind):
    """Our own attributes and methods, and the constructor where users call it."""
    own = (vars(base) for base in kind.__mro__ if base.__module__.startswith("wekarank"))
    names = {name for attributes in own for name in attributes}
    names |= set(getattr(kind, "__dataclass_fields__", ()))
    public = [name for name in names if not name.startswith("_")]
    found = {}
    for name in sorted(public) + ["__init__"] * (kind.__name__ in CONSTRUCTED):
        member = getattr(kind, name, None)
        if not inspect.isfunction(member) and not inspect.ismethod(member):
            found[name] = ""
        elif member.__module__.startswith("wekarank"):
            found[name] = parameters(member)
    return found


def python_names():
    found = {}
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            value, full = getattr(package, name), f"{package.__name__}.{name}"
            found[full] = parameters(value) if inspect.isfunction(value) else ""
            if name in ("run_batch", "replicate_thesis"):
                value, full = inspect.signature(value).return_annotation, f"{full}()"
            if inspect.isclass(value):
                found |= {f"{full}.{member}": shape for member, shape in members(value).items()}
    return found


def flags(command=cli, name="wekarank"):
    options = (each for each in command.params if isinstance(each, click.Option))
    found = {
        name: " ".join(sorted(flag for each in options for flag in each.opts + each.secondary_opts))
    }
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            found |= flags(command.get_command(context, child), f"{name} {child}")
    return found


def key_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for entry in value for path in key_paths(entry, prefix)}
    if not isinstance(value, dict):
        return set()
    inner = (path for key, entry in value.items() for path in key_paths(entry, f"{prefix}{key}."))
    return {*(f"{prefix}{key}" for key in value), *inner}


@functools.cache
def json_keys():
    found = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for line in JSON_RUNS:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                assert main([*line.split(), "--json"]) == 0, line
            found[line] = " ".join(sorted(key_paths(json.loads(printed.getvalue()))))
    return found


PARTS = {"python": python_names, "flags": flags, "json": json_keys}


@pytest.mark.parametrize("part", PARTS)
def test_the_interface_is_as_pinned(part):
    assert PARTS[part]() == json.loads(PINNED.read_text())[part]


def accepts_every_call_of(now, before):
    """Old arguments keep their places and defaults, and new ones can be left out."""

    def parsed(signature):
        given = ast.parse(f"def f{signature}: ...".replace("<factory>", "factory")).body[0].args
        defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
        pairs = zip(given.args + given.kwonlyargs, defaults + given.kw_defaults, strict=True)
        names = {each.arg: default and ast.dump(default) for each, default in pairs}
        return [each.arg for each in given.args], names, bool(given.kwarg)

    (places, names, takes_any), (old_places, old_names, took_any) = parsed(now), parsed(before)
    return (
        places[: len(old_places)] == old_places
        and all(name in names and value in (None, names[name]) for name, value in old_names.items())
        and all(value is not None for name, value in names.items() if name not in old_names)
        and takes_any >= took_any
    )


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        ("(a, b=1, c=2, *, d=3, e=4)", True),
        ("(a, c=2, b=1, *, d=3)", False),
        ("(a, b=2, *, d=3)", False),
        ("(a, b=1)", False),
        ("(a, b=1, *, d=3, e)", False),
    ],
)
def test_a_changed_signature_is_noticed(now, holds):
    assert accepts_every_call_of(now, "(a, b=1, *, d=3)") == holds


@pytest.mark.parametrize("part", PARTS)
def test_all_that_was_released_is_still_there(part):
    def is_kept(name, before):
        if name not in found or part != "python":
            return name in found and set(before.split()) <= set(found[name].split())
        return accepts_every_call_of(found[name], before) if before else not found[name]

    found, released = PARTS[part](), json.loads(RELEASED.read_text())[part]
    assert [name for name, before in released.items() if not is_kept(name, before)] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("eva", "evaluate"), ("replicate th", "thesis"), ("evaluate --protocol t", "thesis")],
)
def test_shell_completion(typed, offered, monkeypatch):
    monkeypatch.setenv("_WEKARANK_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"wekarank {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run_process().out == f"plain,{offered}\n"


if __name__ == "__main__":
    PINNED.write_text(json.dumps({name: part() for name, part in PARTS.items()}, indent=1) + "\n")
