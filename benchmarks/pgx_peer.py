"""Pgx at its fastest, for speed.py. JAX's default generator is kept: `rbg` is slower on a CPU."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import pgx
from pgx.experimental import auto_reset


def pgx_loop(name: str, games: int, seed: int, steps_per_call: int) -> Callable[[], int]:
    """Choosing, stepping and restarting are all in one jitted call."""
    env = pgx.make(name)
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def step(carry: Any, _: None) -> tuple[Any, None]:
        state, key = carry
        keys = jax.random.split(key, games + 2)
        # One random number per game: cheaper than `jax.random.categorical`, which takes one per action.
        counts = jnp.cumsum(state.legal_action_mask, axis=1)
        picks = jax.random.uniform(keys[1], (games, 1)) * counts[:, -1:]
        return (step_all(state, (counts <= picks).sum(axis=1), keys[2:]), keys[0]), None

    @functools.partial(jax.jit, donate_argnums=0)
    def steps(carry: Any) -> Any:
        return jax.lax.scan(step, carry, length=steps_per_call)[0]

    first, key = jax.random.split(jax.random.key(seed))
    carry = jax.jit(jax.vmap(env.init))(jax.random.split(first, games)), key

    def run() -> int:
        nonlocal carry
        carry = jax.block_until_ready(steps(carry))
        return games * steps_per_call

    return run
