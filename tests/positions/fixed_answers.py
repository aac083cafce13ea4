"""Players that give the same answer whatever they read."""

from collections import Counter

import numpy as np


def fixed_answer_scores(rows):
    """The score of each that prefers one name, verb or end of the list, and otherwise guesses."""
    gains = Counter()
    for row in rows:
        names, values = list(row["values"]), np.array(list(row["values"].values()))
        rewards = (values - values.min()) / np.ptp(values)
        gain = dict(zip(names, rewards - row["chance"], strict=True))
        gains.update({"the first": gain[names[0]], "the last": gain[names[-1]], **gain})
        gains.update({f"the first to {name.split()[0]}": gain[name] for name in reversed(names)})
        gains.update({f"the last to {name.split()[0]}": gain[name] for name in names})
    room = sum(1 - row["chance"] for row in rows)
    return {answer: gain / room for answer, gain in gains.items()}
