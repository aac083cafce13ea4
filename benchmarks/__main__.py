"""`python -m benchmarks [NAME ...]`: each benchmark beside its peer, in the same run."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.timing import rates

# These print tables of their own.
WITHOUT_PEERS = ("first_use", "everything", "batches", "store", "calls", "viewer")


def main():
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    names = [file.stem for file in files if "def comparisons(" in file.read_text()]
    for name in sys.argv[1:] or [*names, *WITHOUT_PEERS]:
        if name in WITHOUT_PEERS:
            import_module(f"benchmarks.{name}").main()
            continue
        print(f"\n{name:<44}{'per second':>12}  {'peer':<26}{'per second':>11}{'ratio':>9}")
        for comparison in import_module(f"benchmarks.{name}").comparisons():
            ours, *peers = rates(comparison)
            line = f"  {comparison.name:<42}{ours:>12,.0f}"
            for peer in peers:
                line += f"  {comparison.peer_name:<26}{peer:>11,.0f}{ours / peer:>8,.1f}x"
                if target := comparison.target:
                    line += f"  (target {target:g}x{'' if ours / peer >= target else ', MISSED'})"
            print(line, flush=True)


main()
