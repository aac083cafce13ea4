"""`python -m benchmarks [--write] [NAME ...]`: the tables of docs/speed.md, or other benchmarks.

A name is that of a table or of a module here. `--write` puts the tables into the page.
"""

import sys
import warnings
from importlib import import_module

from benchmarks.page import TABLES, measure
from benchmarks.timing import rates


def compare(name, comparisons):
    print(f"\n{name:<44}{'per second':>12}  {'peer':<26}{'per second':>11}{'ratio':>9}")
    for comparison in comparisons:
        ours, *peers = rates(comparison)
        line = f"  {comparison.name:<42}{ours:>12,.0f}"
        for peer in peers:
            line += f"  {comparison.peer_name:<26}{peer:>11,.0f}{ours / peer:>8,.1f}x"
            if target := comparison.target:
                line += f"  (target {target:g}x{'' if ours / peer >= target else ', MISSED'})"
        print(line, flush=True)


def main(arguments):
    warnings.filterwarnings("ignore", ".*precision lowered")  # by PettingZoo's poker
    for name in [each for each in arguments if each != "--write"] or TABLES:
        if name in TABLES:
            measure(name, "--write" in arguments)
        elif hasattr(module := import_module(f"benchmarks.{name}"), "comparisons"):
            compare(name, module.comparisons())
        else:
            module.main()


main(sys.argv[1:])
