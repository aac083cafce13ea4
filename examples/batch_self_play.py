"""Learn Kuhn poker by self-play on a batch, with policy gradients in NumPy.

    python examples/batch_self_play.py

One table of logits plays both seats. The part to copy is `seat_returns`: in a batch the seats take
turns within each column, and a seat is often paid on another seat's move.
"""

import numpy as np

import llm_envs
from llm_envs.arena import exploit

GAMES, STEPS, UPDATES = 256, 12, 150
LEARNING_RATE, ENTROPY = 20.0, 0.1


def seat_returns(seats, rewards, done):
    """What each move's own seat was paid from that move to the end of its game.

    `seats` and `done` have a row for each step and a column for each game, and `rewards` a further
    axis for the seats. A move whose game was not finished gets NaN; with a critic, start `ahead`
    from its values for each seat.
    """
    returns, ahead = np.empty(seats.shape), np.full(rewards.shape[1:], np.nan)
    for step in reversed(range(len(seats))):
        ahead = rewards[step] + np.where(done[step, :, None], 0, ahead)
        returns[step] = ahead[np.arange(len(ahead)), seats[step]]
    return returns


class Table(llm_envs.Policy):
    """Logits for each view that a seat has had. It samples its moves, as a bluffer must."""

    def __init__(self, game, seed=None):
        super().__init__(game, seed)
        self.rows, self.logits = {}, np.zeros((100, game.actions))

    def rows_of(self, views):
        return np.array([self.rows.setdefault(view.tobytes(), len(self.rows)) for view in views])

    def chances(self, rows, masks):
        weights = np.exp(self.logits[rows]) * masks
        return weights / weights.sum(axis=-1, keepdims=True)

    def probabilities(self, observation):
        return self.chances(
            self.rows_of([observation["observation"]])[0], observation["action_mask"]
        )

    def act(self, observation):
        return self.rng.choice(self.game.actions, p=self.probabilities(observation))


def train(seed=0):
    batch = llm_envs.make_batch("kuhn_poker", GAMES, seed=seed)
    table, step = Table(batch.game, seed), batch.reset()
    for rate in np.linspace(LEARNING_RATE, 0, UPDATES):
        played = []
        for _ in range(STEPS):
            # These belong to the move. The step that follows shows the next seat, or a new game.
            seats, rows = step.seat, table.rows_of(step.observation)
            chances = table.chances(rows, step.action_mask)
            moves = table.rng.multinomial(1, chances)
            step = batch.step(moves.argmax(axis=1))
            played.append((seats, rows, chances, moves, step.rewards, step.done))
        seats, rows, chances, moves, rewards, done = map(np.array, zip(*played, strict=True))
        # The bonus for unlikely moves keeps the two seats from chasing each other in circles.
        gains = seat_returns(seats, rewards, done) - ENTROPY * np.log(
            (chances * moves).sum(axis=-1)
        )
        gradients = gains[..., None] * (moves - chances)
        # Leaving out single unfinished games would favour the moves that end a game soon.
        known = ~np.isnan(gains).any(axis=1)
        np.add.at(table.logits, rows[known], rate * gradients[known] / rows[known].size)
    return table


if __name__ == "__main__":
    print(exploit("kuhn_poker", {"random": "random", "self-play": train()}))
