"""How PPO learns Web of Lies. It is shown which claims bear on the question, and has to learn
what a chain of them implies. It is not shown compound claims."""

import numpy as np

from llm_envs.baselines.ppo.recipe import Recipe
from llm_envs.core.types import Array, Mask
from llm_envs.games.web_of_lies.game import WebOfLies
from llm_envs.games.web_of_lies.logic import MAX_SUBJECTS, Answer
from llm_envs.games.web_of_lies.observe import ASKED

LONGEST_CHAIN = 8


class PuzzleRecipe(Recipe):
    steps = 2_000_000
    learning_rate = 3e-3
    greedy = True

    game: WebOfLies

    def essentials(self) -> dict[str, object]:
        return {}

    def features(self, views: Array, masks: Mask) -> Array:
        """The shortest chain of simple claims from the person asked about to a given fact or an
        earlier answer: +1 for each "tells the truth", and -1 for each "lies"."""
        questions, clues = np.split(views[:, 1:], [self.game.view_size.questions], axis=1)
        people = views[:, 1:, : 1 + MAX_SUBJECTS].max() + 1
        chains = np.zeros((len(views), people, LONGEST_CHAIN), np.float32)
        reached = np.zeros((len(views), people), bool)
        reached[:, 0] = True
        answers = questions[:, :, 1 + Answer.YES] - questions[:, :, 1 + Answer.NO]
        rows, answered = answers.nonzero()
        reached[rows, questions[rows, answered, 0]] = True
        chains[rows, questions[rows, answered, 0], 0] = answers[rows, answered]

        rows, simple = ((clues[:, :, 1] > 0) & (clues[:, :, 2] == 0)).nonzero()
        speakers, subjects, *_, if_lying, if_truthful = clues[rows, simple, : MAX_SUBJECTS + 3].T
        # A claim ties its two people together, whichever of them is settled first.
        rows, signs = np.tile(rows, 2), np.tile(if_truthful - if_lying, 2)
        sources, targets = np.r_[speakers, subjects], np.r_[subjects, speakers]
        for _ in range(LONGEST_CHAIN):
            new = (reached[rows, sources] & ~reached[rows, targets]).nonzero()[0]
            earlier = chains[rows[new], sources[new], :-1]
            chains[rows[new], targets[new]] = np.column_stack([signs[new], earlier])
            reached[rows[new], targets[new]] = True
        chain = chains[np.arange(len(views)), views[:, 0, ASKED]]
        return np.concatenate([chain, chain != 0], axis=1, dtype=np.float32)


RECIPE = PuzzleRecipe
