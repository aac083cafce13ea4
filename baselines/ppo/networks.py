"""The networks in torch, and the MaskablePPO policy around them."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn
from torch.nn import functional

from llm_envs.baselines.ppo.recipe import Recipe
from llm_envs.core.types import Array

# What a symmetry of the board does to four channels that look left, right, up and down.
_MIRRORED, _UPSIDE_DOWN, _TRANSPOSED = (1, 0, 2, 3), (0, 1, 3, 2), (2, 3, 0, 1)


class Network(nn.Module, ABC):
    """An actor and a critic. `forward` takes flattened features, and gives logits and a value."""

    @abstractmethod
    def actor_layers(self) -> list[tuple[Tensor, Tensor]]:
        """The actor's matrices and biases, in the form of `Weights.layers`."""

    def export(self) -> list[tuple[Array, Array]]:
        return [
            (matrix.detach().numpy().copy(), bias.detach().numpy().copy())
            for matrix, bias in self.actor_layers()
        ]

    def forward_actor(self, features: Tensor) -> Any:
        return self(features)[0]

    def forward_critic(self, features: Tensor) -> Any:
        return self(features)[1]


class DenseNetwork(Network):
    """Two separate perceptrons."""

    def __init__(self, inputs: int, widths: tuple[int, ...], actions: int) -> None:
        super().__init__()
        self.actor = _perceptron(inputs, widths, actions, 0.01)
        self.critic = _perceptron(inputs, widths, 1, 0.1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.actor(features), self.critic(features)

    def actor_layers(self) -> list[tuple[Tensor, Tensor]]:
        return _layers_of(self.actor)


def _layers_of(perceptron: nn.Sequential) -> list[tuple[Tensor, Tensor]]:
    return [(each.weight.T, each.bias) for each in perceptron if isinstance(each, nn.Linear)]


def _perceptron(inputs: int, widths: tuple[int, ...], outputs: int, gain: float) -> nn.Sequential:
    layers = [nn.Linear(*sizes) for sizes in pairwise((inputs, *widths, outputs))]
    for layer in layers:
        nn.init.orthogonal_(layer.weight, gain if layer is layers[-1] else 2**0.5)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(*[part for layer in layers for part in (layer, nn.ReLU())][:-1])


def _reordered(channels: int, directions: int, symmetry: tuple[int, ...]) -> Tensor:
    """The channels' order after a symmetry. It moves the first `directions`, in fours."""
    order = torch.arange(channels)
    order[:directions] = order[:directions].reshape(-1, 4)[:, symmetry].ravel()
    return order


def _directions(width: int) -> int:
    """How many of a layer's channels have a direction: about three quarters, in whole fours."""
    return width * 3 // 16 * 4


def _kinds(width: int) -> Tensor:
    """For each channel, the first of those that differ from it only in direction."""
    channels = torch.arange(width)
    return torch.where(channels < _directions(width), channels // 4 * 4, channels)


class CrossConvolution(nn.Module):
    """A convolution along rows and columns whose weights are tied, so that turning or flipping the
    board turns or flips the result. One example then teaches all eight."""

    def __init__(self, inputs: int, directions: int, outputs: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        spread = (inputs * (2 * reach + 1)) ** -0.5
        self.weight = nn.Parameter(torch.randn(outputs, inputs, 2 * reach + 1) * spread)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self._orders = [
            (_reordered(outputs, _directions(outputs), each), _reordered(inputs, directions, each))
            for each in (_MIRRORED, _UPSIDE_DOWN, _TRANSPOSED)
        ]

    def tied(self) -> tuple[Tensor, Tensor, Tensor]:
        """The kernel along a row, the one along a column, and the bias."""
        mirrored, upside_down, transposed = self._orders
        row = self.weight + self.weight[mirrored[0]][:, mirrored[1]].flip(2)
        row = (row + row[upside_down[0]][:, upside_down[1]]) / 3
        return row, row[transposed[0]][:, transposed[1]], self.bias[_kinds(len(row))]

    def forward(self, board: Tensor) -> Tensor:
        row, column, bias = self.tied()
        result = functional.conv2d(board, row[:, :, None, :], bias, padding=(0, self.reach))
        result += functional.conv2d(board, column[:, :, :, None], padding=(self.reach, 0))
        return result.relu_()


class BoardNetwork(Network):
    """Convolutions over a board, which give a logit for each cell. Any further actions get 0."""

    def __init__(self, shape: tuple[int, ...], recipe: Recipe) -> None:
        super().__init__()
        self._shape, self._actions = shape, recipe.game.actions
        widths = recipe.widths
        inputs = [(shape[-1], 0), *((width, _directions(width)) for width in widths[:-1])]
        sizes = zip(inputs, widths, recipe.reaches, strict=True)
        self.crosses = [CrossConvolution(*given, width, reach) for given, width, reach in sizes]
        self.body = nn.Sequential(*self.crosses)
        self._kinds = _kinds(widths[-1])
        self.head = nn.Parameter(torch.randn(widths[-1]) * 0.05)
        self.critic = _perceptron(widths[-1], (32,), 1, 0.1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        board = self.body(features.reshape(-1, *self._shape).permute(0, 3, 1, 2))
        cells = board.permute(0, 2, 3, 1).flatten(1, 2)
        logits = cells @ self.head[self._kinds]
        # The value of a position is mostly that of the cells that the player is about to choose.
        untried = features.reshape(len(cells), -1, self._shape[-1])[:, :, 0]
        attention = (logits.detach() - 1e4 * (1 - untried)).softmax(1)
        value = self.critic((attention[:, None] @ cells)[:, 0])
        return functional.pad(logits, (0, self._actions - logits.shape[1])), value

    def actor_layers(self) -> list[tuple[Tensor, Tensor]]:
        layers = []
        for row, column, bias in (cross.tied() for cross in self.crosses):
            layers.append((torch.cat([row, column], 2).permute(2, 1, 0).flatten(0, 1), bias))
        return [*layers, (self.head[self._kinds, None], torch.zeros(1))]


class SlotNetwork(Network):
    """One perceptron, which gives a logit for each used slot. The critic reads their mean."""

    def __init__(self, shape: tuple[int, ...], widths: tuple[int, ...]) -> None:
        super().__init__()
        self._shape = shape
        self.actor = _perceptron(shape[-1], widths, 1, 0.01)
        self.critic = _perceptron(shape[-1], widths, 1, 0.1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        slots = features.reshape(-1, *self._shape)
        used = (slots[:, :, 0] > 0).nonzero(as_tuple=True)
        rows = slots[used]
        logits = slots.new_zeros(slots.shape[:2]).index_put(used, self.actor(rows)[:, 0])
        sums = slots.new_zeros(len(slots), self._shape[-1]).index_add(0, used[0], rows)
        return logits, self.critic(sums / sums[:, :1].clamp(min=1))

    def actor_layers(self) -> list[tuple[Tensor, Tensor]]:
        return _layers_of(self.actor)


class RecipePolicy(MaskableActorCriticPolicy):
    """A policy for MaskablePPO whose whole network is the one that a recipe asks for."""

    def __init__(self, *args: Any, recipe: Recipe, **kwargs: Any) -> None:
        self._recipe = recipe
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        recipe, shape = self._recipe, self.observation_space.shape or ()
        network: Any
        if recipe.slots:
            network = SlotNetwork(shape, recipe.widths)
        elif recipe.reaches:
            network = BoardNetwork(shape, recipe)
        else:
            network = DenseNetwork(self.features_dim, recipe.widths, recipe.game.actions)
        self.mlp_extractor = network
        unchanged: Any = nn.Identity()
        self.action_net = self.value_net = unchanged
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)
