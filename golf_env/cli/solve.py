"""`golf solve`."""

from golf_env.cli.options import JsonOption, PlayersOption, RulesOption, SetOption, print_json, rules_from
from golf_env.games import DEFAULT_PRESET
from golf_env.solver import solve


def solve_game(
    rules: RulesOption = DEFAULT_PRESET,
    players: PlayersOption = None,
    assignments: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Solve a small two-player game exactly, such as --rules mini. The agent `optimal` then plays it."""
    solution = solve(rules_from(rules, players, assignments))
    if as_json:
        print_json(solution.to_dict())
        return
    print(f"Solved {solution.positions:,} positions.")
    print(f"With perfect play, the leader's margin is {solution.value:+.4f} points per hole.")
