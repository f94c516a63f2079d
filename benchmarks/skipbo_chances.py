"""For checkpoints/README.md: whether Skip-Bo's chances are true in self-play, and what holding back gains.

python benchmarks/skipbo_chances.py --players 2 --stocks 10 --playouts 8000
"""

import argparse
from typing import NamedTuple

import numpy as np

from golf_env import Agent, BatchEnv, Positions, load_agent, load_rules
from golf_env.evaluation.statistics import Estimate
from golf_env.games import engine_for
from golf_env.games.skipbo.core.state import DISCARDING, PASS
from golf_env.games.skipbo.rules import PILES
from golf_env.plumbing.arrays import Bytes, Doubles, Floats, Indices
from golf_env.plumbing.display import Table

SEED, PLAYERS, STOCKS = 2026, (2, 3, 4), (3, 5, 10, 20, 30)
ASKED = 1 / 8  # of the positions
BANDS = 5  # of forecasts, of equal width
HEADINGS = ("players", "stock", "games", "sum", "at the deal", "mean gap", "worst gap", "held", "stalled")


class Played(NamedTuple):
    won: Doubles  # by game and seat
    games: Indices  # of each position that was asked about, beginning with the deals
    chances: Floats  # by those and seat
    held: Bytes  # the states in which a turn was ended although the stock card could be played
    turns: int


def play(agent: Agent, batch: BatchEnv, seed: int, first: Indices | None = None) -> Played:
    """Each game, until it ends or all seats pass in a row. Given `first` moves, only the start is asked."""
    players, random, games = batch.rules.players, np.random.default_rng(seed), batch.all_games
    won, passes = np.zeros((len(batch), players)), np.zeros(len(batch), np.int64)
    asked, chances, held, turns = [games], [chances_in(agent, batch, games)], [], 0
    actions = agent.act_batch(batch.positions()) if first is None else first
    while True:
        ends_turn = actions >= PILES * DISCARDING
        held.append(batch.states[games[ends_turn & batch.positions(games).action_masks()[:, :PILES].any(1)]])
        turns += int(ends_turn.sum())
        passes[games] = (passes[games] + 1) * (actions == PASS)
        outcome = batch.advance(games, actions)
        won[games] = outcome.rewards == 1
        if not len(games := games[~outcome.done & (passes[games] < players)]):
            return Played(won, np.concatenate(asked), np.concatenate(chances), np.concatenate(held), turns)
        if first is None:
            asked.append(games[random.random(len(games)) < ASKED])
            chances.append(chances_in(agent, batch, asked[-1]))
        actions = agent.act_batch(batch.positions(games))


def chances_in(agent: Agent, batch: BatchEnv, games: Indices) -> Floats:
    """Each seat's, from its own view."""
    seats = range(batch.rules.players)
    return np.stack([agent.values(batch.positions(games, np.full(len(games), seat))) for seat in seats], 1)


def gaps(played: Played) -> tuple[float, Estimate]:
    """In points, between a band's forecasts and its wins: on average, and in the worst band."""
    bands = np.minimum(played.chances * BANDS, BANDS - 1).astype(np.int64)
    errors, counts = np.zeros((2, BANDS, len(played.won)))  # by game, since one's positions share a winner
    np.add.at(errors, (bands, played.games[:, None]), 100 * (played.chances - played.won[played.games]))
    np.add.at(counts, (bands, played.games[:, None]), 1)
    means = errors.sum(1) / counts.sum(1).clip(min=1)
    worst = np.abs(means).argmax()
    spread = Estimate.of((errors[worst] - means[worst] * counts[worst]) / counts[worst].mean())
    return np.average(np.abs(means), weights=counts.sum(1)), Estimate(means[worst], spread.half_width)


def gain_of_holding(agent: Agent, held: Bytes, playouts: int, seed: int) -> tuple[float, Estimate]:
    """In points, over the best play of the stock card: as the agent claims it, and as playing on shows it."""
    positions = Positions(engine_for(agent.rules), held, np.arange(playouts) % len(held))
    scores, wins = agent.scores(positions), []
    seeds = np.random.default_rng(seed).integers(2**63, size=playouts).tolist()
    worlds = np.concatenate([positions[[index]].imagine(1, it).states for index, it in enumerate(seeds)])
    for first in (scores.argmax(1), scores[:, :PILES].argmax(1)):
        (batch := BatchEnv(agent.rules, playouts, seed)).set_state(worlds)
        wins.append(play(agent, batch, seed, first).won[batch.all_games, positions.seats])
    return 100 * (scores.max(1) - scores[:, :PILES].max(1)).mean(), Estimate.of(100 * (wins[0] - wins[1]))


def figures(played: Played) -> list[str]:
    games, sums, (mean, worst) = len(played.won), played.chances.sum(1), gaps(played)
    shares = sums[games:].mean(), sums[:games].mean(), len(played.held) / played.turns
    whole, dealt, held, stalled = (f"{share:.1%}" for share in (*shares, 1 - played.won.sum() / games))
    return [f"{games:,}", whole, dealt, f"{mean:.1f}", worst.brief(), held, stalled]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--agent", default="champion")
    parser.add_argument("--players", type=int, nargs="+", default=PLAYERS)
    parser.add_argument("--stocks", type=int, nargs="+", default=STOCKS)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of games")
    parser.add_argument("--playouts", type=int, default=0, help="of holding back, and as many of not")
    parser.add_argument("--seed", type=int, default=SEED)
    options, rows = parser.parse_args(), []
    for players in options.players:
        for stock in options.stocks:
            agent = load_agent(options.agent, load_rules("skip-bo", players=players, stock_cards=stock))
            games = round(options.scale * (1000 + 12_000 / stock))
            played = play(agent, BatchEnv(agent.rules, games, options.seed), options.seed)
            rows.append([str(players), str(stock), *figures(played)])
            if options.playouts and len(played.held):
                claimed, found = gain_of_holding(agent, played.held, options.playouts, options.seed)
                print(
                    f"{players} players, stock {stock}: holding gains {found.brief()}, claims {claimed:.2f}"
                )
    print(Table(f"The chances of {options.agent}", HEADINGS, rows).as_text())


if __name__ == "__main__":
    main()
