"""Agents with memory, which raise if they are ever shown a game out of order or another seat's."""

import numpy as np

import golf_env


class Listener:
    """Counts the moves that it hears of, and plays by that count."""

    def __init__(self):
        self.heard = None  # until `reset`

    def reset(self):
        self.heard, self.last, self.chose = 0, None, None

    def inform(self, view, player, action):
        if self.last is not None:
            assert (view.seat, player) == (self.last.seat, self.last.player)
        self.heard, self.last = self.heard + 1, view

    def act(self, view):
        assert view == self.last if self.heard else (view.hole, view.turn, view.phase) == (0, 0, "choose")
        return view.legal_actions[(self.heard + self.heard // 3) % len(view.legal_actions)]


class Counter:
    """Plays by how many decisions it has made in this game."""

    def reset(self):
        self.made = 0

    def act(self, view):
        self.made += 1
        return view.legal_actions[(self.made + self.made // 3) % len(view.legal_actions)]


class BatchedCounter:
    """The same player, keeping its counts by slot."""

    def __init__(self):
        self.made = {}

    def act_batch(self, positions):
        actions = []
        for slot, fresh, mask in zip(positions.slots, positions.fresh, positions.action_masks(), strict=True):
            made = self.made[slot] = 1 if fresh else self.made[slot] + 1
            actions.append(np.flatnonzero(mask)[(made + made // 3) % mask.sum()])
        return actions


def listener(rules, seed):
    return Listener()


def counter(rules, seed):
    return Counter()


def batched_counter(rules, seed):
    return BatchedCounter()


def replay_alone(rules, seed, moves, players):
    """Check a game against plain instances, one for each seat in `players`, with nothing of ours between."""
    game = golf_env.Game(rules, seed)
    for player in players.values():
        player.reset()
    for action in moves:
        mover = game.player
        if mover in players:
            assert players[mover].act(game.view(mover)) == action
        game.step(action)
        for seat, player in players.items():
            if hasattr(player, "inform"):
                player.inform(game.view(seat), mover, action)
    return game
