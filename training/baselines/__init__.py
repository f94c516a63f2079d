"""The suite's baselines. Each is a generator as a user's algorithm is, and its defaults serve every task."""

_ENTRIES = {
    "ppo": "ppo",
    "dqn": "dqn",
    "ppo-gru": "ppo_gru",
    "maskable-ppo": "maskable_ppo",
    "ppo-cells": "ppo_cells",
}
BASELINES = {name: f"{__name__}.entries:{function}" for name, function in _ENTRIES.items()}
