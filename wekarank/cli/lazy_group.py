"""A command group that imports a command only to run it, which keeps ``--help`` quick."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import click
from click.shell_completion import CompletionItem

from wekarank.cli import weka_flags
from wekarank.support.errors import did_you_mean


@dataclass
class Session:
    """What the entry point and a command need to know from each other."""

    debug: bool = False
    #: Whether the process ends with the command, so that nothing it loads is used again.
    is_whole_process: bool = False


def _remember_debug(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.ensure_object(Session).debug |= value


def _add_debug_option(command: click.Command) -> None:
    if all(parameter.name != "debug" for parameter in command.params):
        click.option(
            "--debug",
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=_remember_debug,
            help="Show tracebacks.",
        )(command)


class LazyGroup(click.Group):
    """Each name in ``summaries`` is that of a module of ``package``, which has a ``command``."""

    def __init__(self, package: str, summaries: Mapping[str, str], **kwargs: Any) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        super().__init__(context_settings=settings, **kwargs)
        self._package, self._summaries = package, summaries
        _add_debug_option(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._summaries:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"There is no command {cmd_name!r}.{did_you_mean(cmd_name, self._summaries)}")
        command: click.Command = importlib.import_module(f"{self._package}.{cmd_name}").command
        _add_debug_option(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command is not None and name in weka_flags.COMMANDS and not ctx.resilient_parsing:
            weka_flags.refuse_wekas_flags(command, words, click.Context(command, ctx, name))
        return name, command, words

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self._summaries.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        commands = [
            CompletionItem(name, help=summary)
            for name, summary in self._summaries.items()
            if name.startswith(incomplete)
        ]
        return commands if commands else click.Command.shell_complete(self, ctx, incomplete)
