"""Networks that give each action a score, and drawing moves from those."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import Rules
from golf_env.games import engine_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.games.encoding import Layout
from golf_env.plumbing.arrays import Floats, Indices, Masks
from golf_training.networks.token_layer import TokenLayer

ILLEGAL_SCORE = -1e9
_ROW_BLOCK = 128  # the matrix library tunes itself anew for each shape, so shapes are rounded up


def mlp(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def first_layer(layout: Layout, units: int) -> nn.Module:
    return nn.Linear(layout.size, units) if layout.sizes is None else TokenLayer(layout.sizes, units)


class Scorer(nn.Module, ABC):
    """`forward` gives a score to each action: a logit or a Q-value, as the learner trains it."""

    summary: slice  # the part of an observation that describes the position, whatever the move

    @abstractmethod
    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor: ...

    def score_of(self, observation: Tensor, action_mask: Tensor, actions: Tensor) -> Tensor:
        """The score of one legal action in each position."""
        return self(observation, action_mask).gather(1, actions[:, None])[:, 0]


class FlatScorer(Scorer):
    """A plain MLP. Its last output is the level of the legal scores, so the rest learn only differences."""

    def __init__(self, layout: Layout, actions: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.summary = slice(0, layout.size)
        self.layers = mlp(layout.size, *hidden, actions + 1)
        if layout.sizes is not None:
            self.layers[0] = TokenLayer(layout.sizes, hidden[0])

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        outputs, legal = self.layers(observation), (action_mask != 0).float()
        gaps, level = outputs[:, :-1], outputs[:, -1:]
        mean = (gaps * legal).sum(1, keepdim=True) / legal.sum(1, keepdim=True).clamp(min=1)
        return (gaps + (level - mean)).masked_fill(action_mask == 0, ILLEGAL_SCORE)


class RowScorer(Scorer):
    """Scores each row of the `moves` slice with the same weights, given all that comes before that slice.

    A row is in use when its first number is 1. A legal action without a row opens the way to the rows
    that are in use but not yet legal, and is worth the best of them, or 0 if there are none.
    """

    def __init__(self, layout: Layout, hidden: Sequence[int]) -> None:
        super().__init__()
        self.moves, (self.actions, self.width) = layout.slices["moves"], layout.shapes["moves"]
        self.summary = slice(0, self.moves.start)
        self.position = nn.Linear(self.moves.start, hidden[0])
        self.move = nn.Linear(self.width, hidden[0], bias=False)
        self.head = mlp(*hidden, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        live, legal = self._live(observation), action_mask != 0
        return self._scores(observation, live, live & ~legal).masked_fill(~legal, ILLEGAL_SCORE)

    def score_of(self, observation: Tensor, action_mask: Tensor, actions: Tensor) -> Tensor:
        """Much cheaper than `forward`, since most actions need just one row."""
        live = self._live(observation)
        own = live & (torch.arange(self.actions, device=actions.device) == actions[:, None])
        later = live & (action_mask == 0) & ~own.any(1, keepdim=True)
        return self._scores(observation, own | later, later).gather(1, actions[:, None])[:, 0]

    def _live(self, observation: Tensor) -> Tensor:
        return observation[:, self.moves.start : self.moves.stop : self.width] != 0

    def _scores(self, observation: Tensor, wanted: Tensor, later: Tensor) -> Tensor:
        """The score of each `wanted` row, and in every other place the best of the `later` ones."""
        places = wanted.reshape(-1).nonzero()[:, 0]
        if torch.compiler.is_exporting():
            rated = self._rate(observation, places)
        else:
            padded = nn.functional.pad(places, (0, -len(places) % _ROW_BLOCK))
            rated = self._rate(observation, padded)[: len(places)]
        blank = torch.zeros_like(wanted, dtype=rated.dtype)
        scores = blank.reshape(-1).scatter(0, places, rated).reshape(-1, self.actions)
        best = scores.masked_fill(~later, ILLEGAL_SCORE).amax(1, keepdim=True)
        return torch.where(wanted, scores, best.masked_fill(best == ILLEGAL_SCORE, 0))

    def _rate(self, observation: Tensor, places: Tensor) -> Tensor:
        games, moves = places // self.actions, observation[:, self.moves].unflatten(1, (self.actions, -1))
        rows = moves[games, places % self.actions]
        shared = self.position(observation[:, self.summary]).index_select(0, games)
        return self.head(shared.addmm_(rows, self.move.weight.T).relu_())[:, 0]


def make_scorer(layout: Layout, actions: int, hidden: Sequence[int]) -> Scorer:
    """An MLP for any encoding. Where that has a row for each move, the rows share their weights."""
    return RowScorer(layout, hidden) if "moves" in layout.shapes else FlatScorer(layout, actions, hidden)


def pick_encoding(rules: Rules, name: str) -> str:
    """`auto` prefers an encoding with a row for each move, from which learning is many times faster."""
    encodings = engine_for(rules).encodings
    if (name := engine_for(rules).encoding_name(name, "auto")) != "auto":
        return name
    return next((name for name in encodings if "moves" in encodings[name].layout.shapes), DEFAULT_ENCODING)


def sample_actions(
    scores: Floats, mask: Masks, temperature: float | Floats, random: np.random.Generator
) -> Indices:
    """Draw from the softmax of `scores / temperature`. The move is legal even if the scores are NaN."""
    uniform = np.maximum(random.random(scores.shape, np.float32), np.float32(1e-9))
    return np.where(mask, scores - temperature * np.log(-np.log(uniform)), -np.inf).argmax(1)
