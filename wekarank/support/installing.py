"""What to type when a package is missing."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec

from wekarank.support.errors import InputError


def install_command(*packages: str) -> str:
    """A command that adds packages to the running Python, whichever ``pip`` is on PATH.

    Name an extra's own packages: wekarank is not on PyPI, so pip may not find ``wekarank[...]``.
    """
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    with_pip = join([sys.executable, "-m", "pip", "install", *packages])
    if find_spec("pip"):
        return with_pip
    if shutil.which("uv"):
        return join(["uv", "pip", "install", "--python", sys.executable, *packages])
    return f"{join([sys.executable, '-m', 'ensurepip'])} && {with_pip}"


def require_extra(module: str, package: str, source: str | None) -> None:
    """Stop unless a file format's library is installed."""
    if find_spec(module) is None:
        message = f"this format needs {package}. Install it with: {install_command(package)}"
        raise InputError(message, source)
