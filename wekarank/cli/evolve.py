"""``wekarank evolve``: evolve and test small networks, or predict with a saved one."""

from pathlib import Path
from typing import Any

import click

from wekarank.cli.options.common import (
    PATH,
    given_flags,
    json_option,
    output_option,
    plot_option,
    print_json,
    seed_option,
)
from wekarank.cli.options.companions import setting
from wekarank.cli.options.data import Reader, main_file, reading_options
from wekarank.cli.outputs import check_outputs, show
from wekarank.cli.progress_bar import progress_bar
from wekarank.cli.sections import Command
from wekarank.data.bundled import locate
from wekarank.irt import Settings, defaults
from wekarank.support.errors import counted


def _parse_widths(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    try:
        return [] if text.lower() == "none" else [int(width) for width in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"give widths such as 4,8, or none, not {text!r}.") from None


@click.command("evolve", cls=Command)
@main_file(required=False, joins=False)
@click.option("-T", "--test", type=PATH, metavar="FILE", help="Test on this file, matched by name.")
@click.option(
    "-split-percentage",
    "--split-percentage",
    type=float,
    metavar="P",
    help="Train on P% of each class and test on the rest.  "
    f"[default: {defaults.SPLIT_PERCENTAGE:g}]",
)
@setting(
    "--runs", int, "Networks to evolve, each with its own seed and split.", default=defaults.RUNS
)
@seed_option
@setting("--population", int, "Networks in each generation.", default=Settings.population)
@click.option(
    "--hidden",
    callback=_parse_widths,
    metavar="WIDTHS",
    help="Hidden layers, such as 4,8 or none.  [default: m,2m for m inputs]",
)
@setting("--fitness", defaults.FITNESSES, "What selection goes by.", default=Settings.fitness)
@setting("--mutation", defaults.MUTATIONS, "How mutation changes.", default=Settings.mutation)
@setting(
    "--max-generations", int, "Stop after this many generations.", default=Settings.max_generations
)
@setting(
    "--patience", int, "Stop after this many generations with no gain.", default=Settings.patience
)
@setting(
    "--refine", int, "Then take up to N gradient steps. The paper takes 0.", default=Settings.refine
)
@click.option("-d", "--save", type=PATH, metavar="MODEL", help="Save the best network.")
@click.option("-l", "--load", type=PATH, metavar="MODEL", help="Predict with a saved network.")
@json_option
@output_option("With -l, write the predictions to this CSV file.")
@plot_option("Draw fitness, difficulty and mutation by generation.")
@reading_options
def command(
    path: Path | None,
    test: str | None,
    load: str | None,
    output: str | None,
    reader: Reader,
    as_json: bool,
    seed: int,
    **training: Any,
) -> None:
    """Evolve a small neural network with Rasch fitness, and test it. Needs no Java.

    \b
    wekarank evolve iris --plot generations.png -d iris.network
    wekarank evolve glass --refine 0
    wekarank evolve -l iris.network -T new.csv
    """
    test_path = None if test is None else locate(test)
    if load is not None:
        if flags := given_flags(["class_attribute", "ignore", *training]):
            raise click.UsageError(f"{flags[0]} does nothing with -l. Leave it out.")
        if (rows := path or test_path) is None or (path and test_path):
            raise click.UsageError("With -l, name one file of rows to predict, as in: -T new.csv")
        _predict(load, rows, reader, output, as_json)
    elif path is None:
        raise click.UsageError("Name a data file or a bundled set, as in: wekarank evolve iris")
    elif output is not None:
        raise click.UsageError("-o writes predictions, and needs -l. To save a network, use -d.")
    elif test is not None and training["split_percentage"] is not None:
        raise click.UsageError("-T and -split-percentage are different tests. Give only one.")
    else:
        _evolve(path, test_path, reader, as_json, seed=seed, **training)


def _evolve(
    path: Path,
    test_path: Path | None,
    reader: Reader,
    as_json: bool,
    *,
    split_percentage: float | None,
    runs: int,
    seed: int,
    save: str | None,
    plot: str | None,
    **search: Any,
) -> None:
    from wekarank.irt import run_trials
    from wekarank.irt.network_report import best_run_number, trials_json, trials_report

    settings = Settings(**search)
    check_outputs([path, test_path], model=save, plot=plot)
    data = reader.read(path)
    test = None if test_path is None else reader.read_matching(test_path, data, new_classes=True)
    with progress_bar("Evolving"):
        trials = run_trials(
            data, settings, test=test, split_percentage=split_percentage, runs=runs, seed=seed
        )
    if save is not None:
        trials.best.network.save(save)
    show(trials_report(trials), lambda: trials_json(trials), as_json=as_json, plot=plot)
    if save is not None:
        chosen = f"run {best_run_number(trials)}, the most accurate in training,"
        click.echo(f"Saved {chosen if runs > 1 else 'the network'} to {save}.", err=True)


def _predict(load: str, path: Path, reader: Reader, output: str | None, as_json: bool) -> None:
    from wekarank.data.io.csv.output import write_csv
    from wekarank.irt import load_network
    from wekarank.irt.network_report import prediction_rows, predictions_json

    check_outputs([load, path], csv_files=[output])
    network = load_network(load)
    data = reader.read_matching(path, network.header, new_classes=True)
    result = predictions_json(network, data)
    if output is not None or not as_json:
        write_csv(prediction_rows(data, result["predictions"]), output)
    if as_json:
        print_json(result)
    elif result["accuracy"] is not None:
        rows = counted(result["labelled_rows"], "labelled row")
        click.echo(f"Accuracy: {result['accuracy']:.2f}% of {rows}.", err=True)
