"""``wekarank doctor``."""

from dataclasses import asdict

import click

from wekarank.cli.diagnosis import diagnose
from wekarank.cli.options.common import json_option, print_json
from wekarank.cli.options.java import java_options
from wekarank.render.document import Facts, Paragraph, Report
from wekarank.render.text import render_text
from wekarank.support.errors import RunError


@click.command("doctor")
@json_option
@java_options
def command(as_json: bool) -> None:
    """Show the Python, Java and Weka that were found, and train a tiny model."""
    checks = diagnose()
    last = checks[-1]
    if as_json:
        print_json({"ok": last.ok, "checks": [asdict(check) for check in checks]})
    else:
        facts = Facts([(check.name, check.detail if check.ok else "FAILED") for check in checks])
        verdict = [Paragraph("Everything works.")] if last.ok else []
        click.echo(render_text(Report("Doctor", [facts, *verdict])), nl=False)
    if not last.ok:
        raise RunError(last.detail)
