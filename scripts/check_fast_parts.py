"""Compare the fast parts with stock Weka, bit for bit, on more cases than the tests have time for.

    .venv/bin/python scripts/check_fast_parts.py [--cases N] [--rows N] [PART...]

A case is a simulated data set and a choice of options, with three models. Exits 1 if any differs.
"""

import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness import argument_parser, parse

from tests.java.differential import LINES, compare_on_simulated
from wekarank import WekarankWarning


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--cases", type=int, default=2000, help="for each part [default: 2000]")
    parser.add_argument("--rows", type=int, default=200, help="the most in a set [default: 200]")
    parser.add_argument("--first-seed", type=int, default=0)
    chosen = parse(parser, LINES)
    warnings.simplefilter("ignore", WekarankWarning)
    seeds = range(chosen.first_seed, chosen.first_seed + chosen.cases)
    has_failed = False
    for part in chosen.parts:
        verdicts = {seed: compare_on_simulated(part, seed, chosen.rows) for seed in seeds}
        differing = [seed for seed, verdict in verdicts.items() if verdict.differing]
        ran = sum(verdict.fast for verdict in verdicts.values())
        models = sum(verdict.models for verdict in verdicts.values())
        print(
            f"{part:13} {len(seeds):,} cases, {ran:,} of {models:,} models by the part.",
            f"{len(differing):,} differ, with the seeds" if differing else "0 differ",
            *differing[:20],
            flush=True,
        )
        has_failed |= bool(differing) or not ran
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
