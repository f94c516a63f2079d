"""Several sets of rules of one shape, played in one batch. A game's seed says which it has."""

import copy
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from golf_env.compiled import kernel
from golf_env.games import RulesLike, engine_for, rules_for
from golf_env.games.base import Engine, Rules
from golf_env.games.kernels import RULES_HEADER, variant_of
from golf_env.plumbing.arrays import Bytes, Floats
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import differences

MAX_VARIANTS = 10_000

MixedRules = RulesLike | Sequence[RulesLike] | Engine


def engine_for_any(caller: Callable[..., Any], rules: Any, options: Mapping[str, Any]) -> Engine:
    """For one set of rules or a list of them, each with `options` as in `rules_for`."""
    if isinstance(rules, Engine):
        return rules
    listed = rules if isinstance(rules, list | tuple) else [rules]
    if not 1 <= len(listed) <= MAX_VARIANTS:
        raise InputError(f"A list of rules must hold from 1 to {MAX_VARIANTS:,}, not {len(listed):,}.")
    variants = [rules_for(caller, each, options) for each in listed]
    for number, each in enumerate(variants, 1):
        if changes := differences(variants[0].shape(), each.shape()):
            raise InputError(f"Rules 1 and {number} of the list differ in shape ({'; '.join(changes)}).")
    return MixedEngine(variants) if len(variants) > 1 else engine_for(variants[0])


@kernel
def _variant_of(seed: np.uint64, variants: int) -> int:
    return variant_of(seed, variants)


class MixedEngine(Engine):
    """`rules` is the first of the `variants`, which stands for their shape.

    Where shapes differ it must be the largest in every way, and a smaller game fills only part of an output.
    """

    def __init__(self, variants: Sequence[Rules]) -> None:
        self._engines = engines = [engine_for(rules) for rules in variants]
        self._largest = largest = copy.copy(max(engines, key=lambda engine: engine.state_size))
        largest.packed = np.concatenate([engine.packed for engine in engines])
        header = largest.packed[: RULES_HEADER.itemsize].view(RULES_HEADER)
        header["variants"], header["stride"] = len(engines), len(engines[0].packed)
        refusals = {name: reason for engine in engines for name, reason in engine.refusals.items()}
        encodings = {
            name: dataclasses.replace(encoding, bound=max(each.encodings[name].bound for each in engines))
            for name, encoding in engines[0].encodings.items()
            if name not in refusals
        }
        super().__init__(variants[0], largest.packed, largest.state_type, encodings)
        self.variants, self.refusals = tuple(variants), refusals
        self.size_without_history = max(engine.size_without_history for engine in engines)
        self.kernels, self.greedy = largest.kernels, largest.greedy  # type: ignore[misc]
        self.play_greedy, self.write_worlds = largest.play_greedy, largest.write_worlds

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.variants,)

    def for_seed(self, seed: int) -> Engine:
        return self._engines[_variant_of(np.uint64(seed), len(self._engines))]

    def _own(self, state: Bytes) -> tuple[Engine, Bytes]:
        engine = self.for_seed(int(self.fields(state)["seed"]))
        return engine, state[: engine.state_size]

    def view(self, state: Bytes, seat: int) -> Any:
        engine, state = self._own(state)
        return engine.view(state, seat)

    def are_valid(self, states: Bytes) -> bool:
        return all(engine.are_valid(state[None]) for engine, state in map(self._own, states))

    def progress(self, states: Bytes) -> Floats:
        return self._largest.progress(states)

    def describe_action(self, action: int) -> str:
        return self._largest.describe_action(action)

    def _needs_one_game(self, *_: Any, **__: Any) -> Any:
        raise InputError("This needs the rules of one game, and these are mixed.")

    write_view = worst = revealed = hidden_cards = render = picture = _needs_one_game
