"""A trained network as plain arrays: its file, and its forward pass in NumPy."""

import json
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any, Self
from zipfile import BadZipFile, ZipFile

import numpy as np

from llm_envs.core.errors import UsageError
from llm_envs.core.types import Array

MAX_BYTES = 500_000_000
_CELLS_AT_ONCE = 4096


@dataclass(frozen=True)
class Weights:
    """An actor's layers, each a matrix and a bias, with a ReLU between them.

    Over a board of shape (side, side, channels), a layer's matrix has rows for each channel of
    each cell that it sees: those along the row, then those along the column, or else one cell.
    Features of shape (slots, facts) pass through the layers a used slot at a time.
    """

    layers: list[tuple[Array, Array]]
    game: str
    options: dict[str, Any]
    training: dict[str, Any]
    """The opponents, seed and number of steps that made it."""

    def save(self, file: IO[bytes]) -> None:
        about = {"game": self.game, "options": self.options, "training": self.training}
        arrays: dict[str, Any] = {"about": json.dumps(about)}
        for index, (matrix, bias) in enumerate(self.layers):
            arrays |= {f"matrix{index}": matrix, f"bias{index}": bias}
        np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise ValueError(f"it unpacks to over {MAX_BYTES:,} bytes")
            with np.load(path, allow_pickle=False) as saved:
                about = json.loads(str(saved["about"]))
                count = max(len(saved.files) // 2, 1)
                layers = [(saved[f"matrix{at}"], saved[f"bias{at}"]) for at in range(count)]
            if not all(np.isfinite(part).all() for layer in layers for part in layer):
                raise ValueError("its weights are not all finite")
            return cls(layers, about["game"], dict(about["options"]), about["training"])
        except FileNotFoundError:
            raise UsageError(f"There is no checkpoint at {path}.") from None
        except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{path} is not a checkpoint of `llm-envs train`: {error}.") from None

    def logits(self, features: Array) -> Array:
        """A row for each row of features, with a number for each action, cell or slot."""
        if features.ndim == 3:
            used, logits = features[:, :, 0] > 0, np.zeros(features.shape[:2], np.float32)
            if used.any():
                logits[used] = self._forward(features[used])[:, 0]
            return logits
        rows = max(_CELLS_AT_ONCE * features.shape[-1] // features[0].size, 1)
        parts = [self._forward(features[at : at + rows]) for at in range(0, len(features), rows)]
        return np.concatenate(parts)

    def _forward(self, features: Array) -> Array:
        count, side = features.shape[:2]
        signal = features.reshape(-1, features.shape[-1])
        for index, (matrix, bias) in enumerate(self.layers):
            if index:
                np.maximum(signal, 0, out=signal)
            channels = signal.shape[1]
            if features.ndim > 2 and len(matrix) > channels:
                padded = np.zeros((count, side * side + 1, channels), np.float32)
                padded[:, :-1] = signal.reshape(count, -1, channels)
                seen = padded.take(_cross(side, len(matrix) // channels // 4), axis=1)
                signal = seen.reshape(len(signal), -1)
            signal = signal @ matrix + bias
        return signal.reshape(count, -1)

    def __deepcopy__(self, memo: object) -> Self:
        return self


@cache
def _cross(side: int, reach: int) -> Array:
    """For each cell, those within reach along its row and its column. Off the board is side**2."""
    board = np.pad(np.arange(side * side).reshape(side, side), reach, constant_values=side * side)
    around = np.lib.stride_tricks.sliding_window_view(board, (2 * reach + 1, 2 * reach + 1))
    return np.concatenate([around[:, :, reach, :], around[:, :, :, reach]], axis=2).ravel()
