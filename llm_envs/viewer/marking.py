"""Marking a move and a better one on a picture."""

from llm_envs.core.drawing.inks import GREEN, MUTED, PAPER, RED
from llm_envs.core.drawing.picture import Picture


def mark_moves(picture: Picture, played: str, better: str) -> bool:
    """Outline the targets of both moves. False if no target tells them apart."""
    differs = False
    for target in picture.targets:
        if not (carried := target.carried([played, better])):
            continue
        ink = MUTED if len(carried) == 2 else RED if carried == [played] else GREEN
        picture.line(*target.outline, target.outline[0], stroke=ink, weight=2)
        if ink != MUTED:
            # A sign at the top right corner, for a reader who cannot tell the colours apart.
            x, y = max(target.outline, key=lambda point: point[0] - point[1])
            picture.disc(x, y, 5.5, ink, PAPER)
            (picture.cross if ink == RED else picture.tick)(x, y, 2.4, PAPER, 1.3)
            differs = True
    return differs
