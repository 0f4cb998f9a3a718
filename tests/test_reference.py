"""The reference is made from docstrings, so each must say what is taken, returned and raised."""

import importlib
import inspect
import re

import pytest

PACKAGES = ["wekarank", "wekarank.bireduct", "wekarank.irt", "wekarank.submodular"]
#: The other classes are results, which only the package builds.
CONSTRUCTED = {
    "Attribute", "CascadeRanker", "Dataset", "EvolvedNetworkClassifier", "Function", "Responses",
    "Settings", "SubmodularSelector",
}  # fmt: skip


def members(kind):
    """Our own attributes and methods, and the constructor where users call it."""
    own = (vars(base) for base in kind.__mro__ if base.__module__.startswith("wekarank"))
    names = {name for attributes in own for name in attributes}
    names |= set(getattr(kind, "__dataclass_fields__", ()))
    public = sorted(name for name in names if not name.startswith("_"))
    return [*public, "__init__"] if kind.__name__ in CONSTRUCTED else public


def public_values():
    for package in map(importlib.import_module, PACKAGES):
        for name in package.__all__:
            value = getattr(package, name)
            if inspect.isfunction(value) or inspect.isclass(value):
                yield pytest.param(value, id=f"{package.__name__}.{name}")


def section(value, title):
    found = re.search(
        rf"^{title}\n-+\n(.*?)(?=^\w+\n---|\Z)", inspect.getdoc(value) or "", re.M | re.S
    )
    return found[1] if found else ""


def named_in(value, *titles):
    entries = re.findall(r"^[*\w, ]+", "".join(section(value, title) for title in titles), re.M)
    return {name for entry in entries if entry[0] != " " for name in re.findall(r"\w+", entry)}


def gaps_of_function(function):
    signature = inspect.signature(function)
    yield from signature.parameters.keys() - {"self", "cls"} - named_in(function, "Parameters")
    gives = section(function, "Returns") or section(function, "Yields")
    if signature.return_annotation not in (None, "None") and not gives:
        yield "Returns"


def gaps_of_class(kind):
    bases = (base for base in kind.__mro__ if base.__module__.startswith("wekarank"))
    described = {name for base in bases for name in named_in(base, "Parameters", "Attributes")}
    for name in members(kind):
        member = inspect.getattr_static(kind, name, None)
        if name == "__init__":
            yield from inspect.signature(kind).parameters.keys() - described
        elif inspect.isroutine(getattr(kind, name, None)) and not hasattr(member, "attrname"):
            method = getattr(kind, name)
            yield from (f"{name}: {gap}" for gap in gaps_of_function(method))
            if not method.__doc__:
                yield name
        elif not (name in described or (hasattr(member, "__get__") and member.__doc__)):
            yield name


@pytest.mark.parametrize("value", list(public_values()))
def test_every_public_name_is_described(value):
    assert value.__doc__
    if inspect.isclass(value):
        assert sorted(gaps_of_class(value)) == []
    else:
        assert sorted(gaps_of_function(value)) == []
        assert section(value, "Raises")
