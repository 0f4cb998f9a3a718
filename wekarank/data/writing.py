"""Writing data files."""

from itertools import chain
from pathlib import Path

from wekarank.data.csv_output import cell_text
from wekarank.data.dataset import Dataset
from wekarank.data.spelling import dense_rows, spellers
from wekarank.support.files import PathLike, atomic_text


def write(data: Dataset, path: PathLike) -> None:
    """Write ARFF, or CSV if the name ends in ``.csv``."""
    from wekarank.data.arff_output import arff_lines

    with atomic_text(path) as stream:
        if Path(path).suffix.lower() == ".csv":
            rows = dense_rows(data, spellers(data.attributes, cell_text, ""))
            names = [cell_text(name) for name in data.names]
            stream.writelines(",".join(row) + "\n" for row in chain([names], rows))
        else:
            stream.writelines(arff_lines(data))
