"""Gathering the data sets: bundled, simulated, downloaded or the user's own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wekarank.bridge.folds import check_folds
from wekarank.data.attribute import Attribute
from wekarank.data.bundled import bundled_folder, locate
from wekarank.data.dataset import Dataset
from wekarank.data.generated import gaussians, generate
from wekarank.data.generated.drawing import frozen_random
from wekarank.data.io.formats import data_files
from wekarank.data.io.reading import read
from wekarank.data.io.text_source import table_name
from wekarank.data.io.writing import write
from wekarank.replications.thesis import design
from wekarank.support.errors import InputError, RunError, argument, counted, note, some_of
from wekarank.support.files import PathLike, output_folder

_COVERTYPE_ROWS = 5810
_FIGURE_3_2_SIZES = (250, 250, 3000)


@dataclass(frozen=True)
class PublicSet:
    """One of Table 4.7's data sets, and where our copy is from."""

    data: Dataset
    origin: str


def public_sets(
    folder: Path,
    data: Iterable[PathLike],
    download: bool,
    sets: design.Names,
    read_options: Mapping[str, Any],
) -> dict[str, PublicSet]:
    """Table 4.7's sets by name. A file in ``data`` replaces the set of its name, or adds one."""
    files = _named_files(data)
    by_data, by_download, by_sets = map(argument, ("data", "download", "sets"))
    if download and design.COVERTYPE in files:
        raise InputError(f"{by_data} already gives {design.COVERTYPE}. Leave out {by_download}.")
    asked_for = [design.COVERTYPE] * download + list(files)
    available = list(dict.fromkeys([*design.OFFLINE_SETS, *asked_for]))
    if design.COVERTYPE in set(design.listed("sets", sets)) - set(available):
        raise InputError(f"{design.COVERTYPE} is not bundled. Add {by_download}, or {by_data}.")
    names = design.chosen_names("set", sets, available)
    if download and design.COVERTYPE not in names:
        raise InputError(
            f"{by_sets} leaves out {design.COVERTYPE}, so {by_download} would do nothing."
        )
    if files and not set(files) & set(names):
        raise InputError(
            f"{by_sets} leaves out {some_of(list(files))}, so {by_data} would do nothing."
        )
    # The user's files come first, so that a fault in one shows before a long download.
    given = {
        name: _given(read(file, **{"class_attribute": "last", **read_options}), file)
        for name, file in files.items()
        if name in names
    }
    return {name: given.get(name) or _own(name, folder) for name in names}


def bundled(name: str) -> Dataset:
    """By its full path, since a file of the same name in the working folder would win."""
    return read(bundled_folder() / f"{name}.arff")


def clouds() -> dict[str, Dataset]:
    """One sample of each Gaussian set, and of the two in Figure 3.2."""
    drawn = {kind: generate(kind, seed=design.SEED) for kind in gaussians.KINDS}
    for position in ("distant", "near"):
        values, attributes = gaussians.clouds_of(
            frozen_random(design.SEED),
            sum(_FIGURE_3_2_SIZES),
            _FIGURE_3_2_SIZES,
            gaussians.POSITIONS[position],
        )
        drawn[f"fig3.2-{position}"] = Dataset(values, attributes, 2, relation="simulated-fig3.2")
    return drawn


def _named_files(data: Iterable[PathLike]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for entry in data:
        for file in _thesis_files(entry) if Path(entry).is_dir() else [locate(entry)]:
            name = _set_name(file)
            if not files.setdefault(name, file).samefile(file):
                raise InputError(
                    f"{files[name]} also gives the set {name!r}. Leave one out, or rename it.", file
                )
    return files


def _set_name(file: Path) -> str:
    name = table_name(file)
    return name.lower() if name.lower() in design.THESIS_SETS else name


def _thesis_files(folder: PathLike) -> list[Path]:
    """A folder gives only sets of Table 4.7, so that whatever else it holds shifts no mean."""
    files = data_files(folder)
    wanted = [file for file in files if _set_name(file) in design.THESIS_SETS]
    if not wanted:
        raise InputError(
            f"no file here is named after a set of the thesis ({', '.join(design.THESIS_SETS)}). "
            "To add another set, name its file.",
            folder,
        )
    if others := len(files) - len(wanted):
        note(
            f"{folder}: took {', '.join(file.name for file in wanted)}, and passed over "
            f"{counted(others, 'file')} that the thesis does not use. To add one, name it."
        )
    return wanted


def _given(data: Dataset, file: Path) -> PublicSet:
    if data.relation.startswith("simulated-network"):
        raise InputError(
            "the simulated network has only Data-Zero's shape, so it stays out of the thesis's "
            "means. Use evaluate or batch on it.",
            file,
        )
    data.require_two_classes()
    if len(data.classes) < design.K:
        raise InputError(
            f"the thesis ranks {design.K} classes, and {data.class_attribute.name!r} has only "
            f"{len(data.classes)}. Use evaluate or batch on this file.",
            file,
        )
    check_folds(data, design.FOLDS)
    if data.relation.startswith("simulated-"):
        return PublicSet(data, f"simulated, from {file.name}")
    return PublicSet(data, f"from {file.name}")


def _own(name: str, folder: Path) -> PublicSet:
    if name == design.POKER:
        return PublicSet(generate(name, seed=design.SEED), "simulated stand-in")
    if name == design.COVERTYPE:
        return PublicSet(_covertype(folder), "a random 1% of Covertype")
    return PublicSet(bundled(name), "bundled, another sample" if name == "nursery" else "bundled")


def _covertype(folder: Path) -> Dataset:
    """The sample is kept in the output folder, so a later run needs no network."""
    kept = output_folder(folder / "data") / f"{design.COVERTYPE}.arff"
    if not kept.exists():
        write(_download_covertype(), kept)
    return read(kept)


def _download_covertype() -> Dataset:
    from sklearn import datasets

    note("fetching Covertype through scikit-learn, which keeps a copy in its own data folder.")
    try:
        source = datasets.fetch_covtype()
    except (OSError, EOFError, ValueError) as error:
        raise RunError(
            f"Covertype could not be downloaded ({error}). Try again when online, give a copy "
            f"named {design.COVERTYPE}.arff to {argument('data')}, or leave the set out."
        ) from error
    rows = frozen_random(design.SEED).permutation(len(source.target))[:_COVERTYPE_ROWS]
    labels = np.unique(source.target)
    values = np.column_stack([source.data[rows], np.searchsorted(labels, source.target[rows])])
    target = Attribute.nominal("class", map(str, labels))
    attributes = (*map(Attribute, source.feature_names), target)
    return Dataset(values, attributes, len(attributes) - 1, relation=design.COVERTYPE)
