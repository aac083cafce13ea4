"""`python -m benchmarks batches`: how a batch's rate depends on its size and on its threads.

Threads save no CPU time, so these rates are by the clock. They need two idle cores.
"""

import time
from statistics import median

import llm_envs
from benchmarks.timing import ROUNDS, batch, rate

SMALL, LARGE = 1024, 16_384
WARM_UP_STEPS = 200  # Until the games are at different stages.
GOALS = "goals: 0.8 for the size, 1.6 for the threads"


def main():
    print(f"\ndecisions a second ({GOALS})")
    print(f"{'':16}{SMALL:>12,}{LARGE:>12,}{'ratio':>7}{'2 threads':>12}{'ratio':>7}")
    for game in llm_envs.game_names():
        workloads = [batch(game, SMALL), batch(game, LARGE), batch(game, LARGE, threads=2)]
        for workload in workloads:
            for _ in range(WARM_UP_STEPS if game != "web_of_lies" else 1):
                workload()
        rounds = [[rate(each, time.perf_counter) for each in workloads] for _ in range(ROUNDS)]
        small, large, shared = map(median, zip(*rounds, strict=True))
        line = f"  {game:<14}{small:>12,.0f}{large:>12,.0f}{large / small:>7.2f}"
        print(f"{line}{shared:>12,.0f}{shared / large:>7.2f}", flush=True)
