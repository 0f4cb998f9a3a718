"""``python -m wekarank``."""

from wekarank.cli.main import run

if __name__ == "__main__":
    run()
