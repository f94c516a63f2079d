"""For docs/thinking-ahead.md: how fast games are imagined, and what `search` wins from the champions.

python benchmarks/thinking_ahead.py [SCALE] [DEPTH]    # SCALE multiplies the number of games
"""

import sys
import time

from golf_env import BatchEnv, Game, Rules, evaluate, load_agent, load_rules
from golf_env.agents.players.search import DEFAULT_DEPTH

SEED = 2026
MATCHES = [
    ("nine-card", {"holes": 1}, 6000),
    ("four-card", {"holes": 1}, 12000),
    ("nine-card", {"holes": 1, "players": 4}, 1600),
]


def worlds_per_second(preset: str) -> float:
    """Of CPU time, with 64 worlds for each of 256 positions, and the making of the batch included."""
    batch = BatchEnv(preset, 256, SEED)
    for _ in range(10):
        batch.step(batch.positions().greedy_actions())
    positions = batch.positions()
    positions.imagine(1)
    start = time.process_time()
    worlds = sum(len(positions.imagine(64, seed)) for seed in range(30))
    return worlds / (time.process_time() - start)


def milliseconds_per_move(rules: Rules, depth: int, moves: int = 1000) -> tuple[float, float]:
    """The mean and the most CPU time, when asked for one move at a time."""
    agent, game, times = load_agent("search", rules, depth=depth), Game(rules, SEED), []
    while len(times) < moves + 20:
        game = Game(rules, SEED + len(times)) if game.over else game
        start = time.process_time()
        game.step(agent.act(game.view(game.player)))
        times.append(1000 * (time.process_time() - start))
    del times[:20]  # these load compiled code
    return sum(times) / moves, max(times)


def main(scale: float = 1.0, depth: int = DEFAULT_DEPTH) -> None:
    for preset in ("nine-card", "four-card", "skip-bo"):
        print(f"{preset}: {worlds_per_second(preset) / 1e6:.1f} million worlds a second", flush=True)
    for preset, options, games in MATCHES:
        rules = load_rules(preset, **options)
        mean, most = milliseconds_per_move(rules, depth)
        print(f"{preset} for {rules.players}: {mean:.1f} ms a move, and at most {most:.1f}", flush=True)
        search = load_agent("search", rules, depth=depth)
        result = evaluate(search, "champion", rules, games=round(games * scale), seed=SEED, luck=search)
        print(f"  {result.games:,} games against the champion: margin {result.margin}", flush=True)


if __name__ == "__main__":
    main(*(kind(word) for kind, word in zip((float, int), sys.argv[1:], strict=False)))
