# shellcheck shell=bash
# Sourced by the other scripts. `ensure_venv [EXTRA]` leaves a ready environment in $VENV.
# Set WEKARANK_VENV to keep it somewhere other than .venv, and PYTHON to choose the interpreter.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
VENV=${WEKARANK_VENV:-$ROOT/.venv}

fail() {
  echo "Error: $1" >&2
  exit 1
}

find_python() {
  local candidate
  for candidate in ${PYTHON:+"$PYTHON"} python3 python python3.{14,13,12,11}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  fail "wekarank needs Python 3.11 or newer. Install it, or set PYTHON to one."
}

# Installs once for each state of pyproject.toml and constraints.txt, and each place of the checkout.
install_once() {
  local stamp="$VENV/.wekarank-${1:-base}" state pins
  state="$ROOT $(cat "$ROOT/pyproject.toml" "$ROOT/constraints.txt" | cksum)"
  [ "$(cat "$stamp" 2>/dev/null)" = "$state" ] && return
  echo "Installing wekarank${1:+[$1]} into $VENV. This takes a minute, once." >&2
  # Variables reach pip's build environments, where --constraint does not: older pips read the
  # first there, and newer ones the second. pip splits them at spaces, so the file is a URL.
  pins=$("$VENV/bin/python" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' \
    "$ROOT/constraints.txt")
  PIP_CONSTRAINT=$pins PIP_BUILD_CONSTRAINT=$pins \
    "$VENV/bin/python" -m pip install --quiet --disable-pip-version-check \
    --editable "$ROOT${1:+[$1]}" >&2 || fail "pip failed; its message is above."
  # pip compiles what it copies, but not an editable checkout.
  "$VENV/bin/python" -m compileall -q "$ROOT/wekarank" >/dev/null || true
  echo "$state" >"$stamp"
  # Every extra includes the base, and dev includes test.
  echo "$state" >"$VENV/.wekarank-base"
  [ "$1" != dev ] || echo "$state" >"$VENV/.wekarank-test"
}

has_java() {
  # Nothing is asked again while the Java that was found last time is still there.
  [ -f "$(cat "$VENV/.wekarank-java" 2>/dev/null)" ] && return
  "$VENV/bin/python" -W ignore -c \
    'from wekarank.bridge.runtime import find_runtime; print(find_runtime().library)' \
    >"$VENV/.wekarank-java" 2>/dev/null
}

ensure_venv() {
  if [ ! -x "$VENV/bin/python" ] || [ ! -x "$VENV/bin/pip" ]; then
    local python
    python=$(find_python) || exit 1
    "$python" -m venv "$VENV" >&2 ||
      fail "could not create $VENV. On Debian and Ubuntu, install python3-venv."
  fi
  install_once "${1:-}"
  has_java || install_once jre
}
