"""A policy with weights shared between the cells of a grid. It is told no points, and no way to score.

Every card has one learnt embedding, wherever it lies, and one small network reads each of the learner's
cells with its neighbours. Its only other bias is that it can see whether two cards are alike.
"""

import numpy as np
import torch
from torch import Tensor, nn

from golf_env import Rules
from golf_env.games.encoding import Layout
from golf_training.networks.policies import SharedPolicy
from golf_training.networks.scorers import ILLEGAL_SCORE, mlp
from golf_training.networks.token_layer import TokenLayer

_EMBEDDING, _CHANNELS = 4, 32
_LIES = 3
_TRACE = 12  # features of a cell that its memory adds to
_BY_RANK = ("points", "never_cancel")  # rules that the observation states for each rank


class CellPolicy(SharedPolicy):
    facts: Tensor
    neighbours: Tensor

    def __init__(self, rules: Rules, layout: Layout, hidden: int) -> None:
        super().__init__()
        assert layout.sizes is not None
        self.layout, self.width, (players, cells) = layout, hidden, layout.shapes["cards"]
        by_card = [layout.slices[name] for name in ("cards", "lies", *_BY_RANK) if name in layout.slices]
        facts = np.delete(np.arange(layout.size), np.r_[tuple(by_card)])
        self.register_buffer("facts", torch.tensor(facts), persistent=False)
        self.register_buffer("neighbours", _neighbours(rules.shape()["rows"], cells), persistent=False)
        self.read = TokenLayer(layout.sizes[facts], hidden)
        self.ranks = nn.Parameter(0.3 * torch.randn(len(rules.ranks) + 1, _EMBEDDING))
        self.stated = nn.ParameterDict(
            {
                name: torch.zeros(layout.sizes[layout.slices[name]][0], _EMBEDDING)
                for name in _BY_RANK
                if name in layout.slices
            }
        )
        per_card = _EMBEDDING + _LIES + 2
        self.context = nn.Linear(players * per_card + _EMBEDDING, hidden)
        self.to_cells = nn.Linear(hidden + _EMBEDDING, _CHANNELS)
        self.cell = nn.Linear(per_card + 3 * 8, _CHANNELS)
        self.deeper = mlp(_CHANNELS, _CHANNELS)
        self.cell_moves = nn.Linear(_CHANNELS, 2)
        self.rest = mlp(hidden + 2 * _CHANNELS, hidden, rules.num_actions - 2 * cells + 1)

    def see(self, observation: Tensor) -> tuple[Tensor, ...]:
        parts = self.layout.split(observation.long())
        cards, offer = parts["cards"], torch.where(parts["held"] > 0, parts["held"], parts["discard"])
        embedded = self._embed(torch.cat([offer, cards.flatten(1)], 1), parts)
        lies = parts.get("lies", 2 * (cards > 0))[..., None] == torch.arange(_LIES, device=cards.device)
        flags = torch.cat([lies, torch.stack([cards == 0, cards == offer[..., None]], -1)], -1).float()
        per_card = torch.cat([embedded[:, 1:].unflatten(1, cards.shape[1:]), flags], -1)
        whole = [per_card.sum(2).flatten(1) / 3, embedded[:, 0]]
        context = (self.read(observation[:, self.facts]) + self.context(torch.cat(whole, 1))).relu()

        own = cards[:, 0]
        around = nn.functional.pad(own, (0, 1), value=-1)[:, self.neighbours]
        alike = [around == offer[..., None], (around == own[..., None]) & (around > 0), around == 0]
        cells = self.cell(torch.cat([per_card[:, 0], torch.cat(alike, -1).float()], -1))
        return context, cells, embedded[:, 0]

    def heads(self, action_mask: Tensor, features: Tensor, *seen: Tensor) -> tuple[Tensor, Tensor]:
        context, (cells, offer) = features, seen
        cells = (cells + self.to_cells(torch.cat([context, offer], 1))[:, None]).relu()
        cells = self.deeper(cells).relu()
        rest = self.rest(torch.cat([context, cells.mean(1), cells.amax(1)], 1))
        logits = torch.cat([rest[:, 1:], self.cell_moves(cells).transpose(1, 2).flatten(1)], 1)
        return logits.masked_fill(action_mask == 0, ILLEGAL_SCORE), rest[:, 0]

    def _embed(self, cards: Tensor, parts: dict[str, Tensor]) -> Tensor:
        embedded = _look_up(self.ranks, cards)
        for name, table in self.stated.items():
            stated = parts[name].gather(1, (cards - 1).clamp(min=0))
            embedded = embedded + _look_up(table, stated) * (cards > 0)[..., None]
        return embedded


class TracingCellPolicy(CellPolicy):
    """For a memory, of which each of the learner's cells then has its own, with shared weights.

    A cell's features begin as what is shown of it now. What comes back is compared with the card on offer
    and with the neighbours, as the cards that show are.
    """

    def __init__(self, rules: Rules, layout: Layout, hidden: int) -> None:
        super().__init__(rules, layout, hidden)
        self.width, self.parts = _TRACE, layout.shapes["cards"][1]
        self._first_replacement = rules.num_actions - 2 * self.parts
        self.keys = nn.Parameter(0.5 * torch.randn(len(rules.ranks) + 1, _TRACE))
        self.on_offer, self.replaced = nn.Linear(_TRACE, _TRACE), nn.Parameter(torch.randn(_TRACE))
        self.traced, self.summed = nn.Linear(_TRACE + 1 + 2 * 8, _CHANNELS), nn.Linear(_CHANNELS, hidden)

    def see(self, observation: Tensor) -> tuple[Tensor, ...]:
        parts = self.layout.split(observation.long())
        own, offer = parts["cards"][:, 0], torch.where(parts["held"] > 0, parts["held"], parts["discard"])
        if "peeked" in parts:  # the last row
            own = own.maximum(nn.functional.pad(parts["peeked"], (self.parts - parts["peeked"].shape[1], 0)))
        key = _look_up(self.keys, offer)
        trace = _look_up(self.keys, own) + self.on_offer(key)
        if "last_action" in parts:
            moves = self._first_replacement + torch.arange(self.parts, device=own.device)
            trace = trace + (parts["last_action"][:, :1] == moves)[..., None] * self.replaced
        return trace, key, *super().see(observation)

    def heads(self, action_mask: Tensor, features: Tensor, *seen: Tensor) -> tuple[Tensor, Tensor]:
        key, context, cells, offer = seen
        as_offer = nn.functional.pad((features * key).sum(2), (0, 1))
        pairs = nn.functional.pad(features @ features.transpose(1, 2), (0, 1))
        around = [as_offer[:, :-1, None], as_offer[:, self.neighbours]]
        around.append(pairs.gather(2, self.neighbours.expand(pairs.shape[0], -1, -1)))
        traced = self.traced(torch.cat([features, torch.cat(around, 2) / 3], 2))
        return super().heads(action_mask, context + self.summed(traced.relu().mean(1)), cells + traced, offer)


def _look_up(table: Tensor, tokens: Tensor) -> Tensor:
    """As a product, whose gradient is many times quicker on a processor than an embedding's."""
    return (tokens[..., None] == torch.arange(len(table), device=tokens.device)).float() @ table


def _neighbours(rows: int, cells: int) -> Tensor:
    """The eight cells around each cell, and `cells` where that is off the grid."""
    padded = np.pad(np.arange(cells).reshape(rows, -1), 1, constant_values=cells)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).reshape(cells, 9)
    return torch.tensor(np.delete(windows, 4, axis=1))
