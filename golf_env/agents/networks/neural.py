"""Playing by a network, whether it is in a file or live: its scores, its value, its memory and its draws."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golf_env.agents.base import Agent, draw_actions, softmax
from golf_env.agents.networks.agent_file import AgentInfo
from golf_env.games.base import Rules
from golf_env.plumbing.arrays import Doubles, Floats, Indices, Masks
from golf_env.plumbing.errors import AgentError, InputError
from golf_env.plumbing.settings import check_seed, differences
from golf_env.plumbing.threads import in_chunks
from golf_env.positions import Positions

Feed = dict[str, NDArray[Any]]  # `observation`, `action_mask` and, with memory, `state`


def _differences(trained: dict[str, Any], wanted: dict[str, Any]) -> str:
    shared = [name for name in trained if name in wanted]
    before, after = ({name: options[name] for name in shared} for options in (trained, wanted))
    return "; ".join(differences(before, after))


def check_shape(name: str, trained: Rules, rules: Rules) -> None:
    if difference := _differences(trained.shape(), rules.shape()):
        raise InputError(f"{name} does not fit these rules ({difference}).")


def check_fit(name: str, trained: Rules, rules: Rules, any_rules: bool = False) -> None:
    """Refuse rules that the agent cannot play, and warn of those that it was not trained for."""
    if any_rules and trained.game == rules.game:
        return
    check_shape(name, trained, rules)
    if difference := _differences(trained.play_options(), rules.play_options()):
        warnings.warn(f"{name} was trained on other rules, and may play worse ({difference}).", stacklevel=2)


class _Memory:
    """Each slot's state, which is zeros at the start of a game."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._blank = np.zeros(shape, np.float32)
        self._kept: dict[int, tuple[int, Floats]] = {}  # with the id of its game

    def recall(self, positions: Positions) -> Floats:
        states = np.zeros((len(positions), *self._blank.shape), np.float32)
        slots, games = positions.slots.tolist(), positions.game_ids.tolist()
        for index in np.flatnonzero(~positions.fresh).tolist():
            game, state = self._kept.get(slots[index], (None, self._blank))
            if game == games[index]:
                states[index] = state
        return states

    def keep(self, positions: Positions, states: Floats) -> None:
        kept = zip(positions.game_ids.tolist(), map(np.copy, states), strict=True)
        self._kept.update(zip(positions.slots.tolist(), kept, strict=True))


class NeuralAgent(Agent):
    """Plays the legal action with the highest score, or one drawn from their softmax.

    Only a move advances its memory: `scores`, `values` and `probabilities` leave that as it was.
    """

    self_contained = True
    _chunk = 256  # positions per call: enough to be efficient, few enough to stay in the cache
    _not_finite = AgentError
    _fitting: Rules | None = None  # the last that were checked, which is slow beside one move

    def __init__(
        self, name: str, rules: Rules, info: AgentInfo, state_shape: tuple[int, ...] | None, seed: int | None
    ) -> None:
        super().__init__(name, rules)
        self.info, self.trained_rules = info, None if info.any_rules else info.nearest(rules)
        self.scores_are_points, self.states_probabilities = info.scores == "points", info.sampled
        self.scores_are_chances = info.scores == "chances"
        self.remembers = state_shape is not None
        self._memory = None if state_shape is None else _Memory(state_shape)
        self._generator = np.random.default_rng(check_seed(seed))

    def __repr__(self) -> str:
        origin = f", trained by {self.info.origin}" if self.info.origin else ""
        return f"<agent {self.name}{origin}>"

    @abstractmethod
    def forward(self, outputs: Sequence[str], feed: Feed) -> list[NDArray[Any]]:
        """Some of `scores`, `value` and `next_state`, unchecked."""

    def seeded(self, seed: int) -> Self:
        if not (self.info.sampled or self.remembers):
            return self
        twin = self._twin()
        twin._generator = np.random.default_rng(seed)
        return twin

    def act_batch(self, positions: Positions) -> Indices:
        if self.remembers:
            scores = self._run_in_chunks("scores", positions, remember=True)
        else:
            scores = self.scores(positions)  # which a subclass may have changed
        return draw_actions(scores, self._generator) if self.info.sampled else scores.argmax(axis=1)

    def probabilities(self, positions: Positions) -> Doubles:
        scores = self.scores(positions)
        return softmax(scores) if self.info.sampled else np.eye(scores.shape[1])[scores.argmax(axis=1)]

    def scores(self, positions: Positions) -> Floats:
        return self._run_in_chunks("scores", positions)

    def values(self, positions: Positions) -> Floats:
        if not self.has_value:
            raise InputError(f"{self.name} gives no value.")
        return self._run_in_chunks("value", positions)

    def run(
        self, output: str, observations: NDArray[Any], masks: Masks, state: Floats | None = None
    ) -> Floats:
        """One output of the network, for observations in its own encoding."""
        feed: Feed = {"observation": observations, "action_mask": masks}
        if self.remembers:
            if state is None:
                raise InputError(f"{self.name} has a memory, so it cannot judge a position without its past.")
            feed["state"] = state
        return self._checked([output], feed)[0]

    def _run_in_chunks(self, output: str, positions: Positions, remember: bool = False) -> Floats:
        results = np.empty((len(positions), *[self.rules.num_actions] * (output == "scores")), np.float32)

        def run(part: slice, chunk: Positions) -> None:
            observations, masks = chunk.observe(self.info.encoding)
            feed: Feed = {"observation": observations, "action_mask": masks}
            if self._memory:
                feed["state"] = self._memory.recall(chunk)
            results[part], *states = self._checked([output, *["next_state"] * remember], feed)
            if self._memory and remember:
                self._memory.keep(chunk, states[0])

        self._in_chunks(run, positions, self._chunk)
        return results

    def _in_chunks(self, work: Callable[[slice, Positions], None], positions: Positions, size: int) -> None:
        """The chunks are the same with any number of threads, and so is the rounding."""
        if positions.rules is not self._fitting:
            check_shape(self.name, self.rules, positions.rules)
            if len(positions.variants) == 1 and positions.rules != self.rules:
                check_fit(self.name, self.info.nearest(positions.rules), positions.rules, self.info.any_rules)
            self._fitting = positions.rules
        if 0 < len(positions) <= size:
            work(slice(None), positions)
        else:
            threads = positions.threads if self.thread_safe else 1
            in_chunks(lambda part: work(part, positions[part]), len(positions), size, threads)

    def _checked(self, outputs: list[str], feed: Feed) -> list[Floats]:
        legal, checked = feed["action_mask"] != 0, []
        shapes = {
            "scores": legal.shape,
            "value": legal.shape[:1],
            "next_state": np.shape(feed.get("state", 0)),
        }
        for output, given in zip(outputs, self.forward(outputs, feed), strict=True):
            if np.size(given) != np.prod(shape := shapes[output]):
                raise AgentError(f"Agent {self.name} gave {output} of shape {np.shape(given)}, not {shape}.")
            result = np.asarray(given, np.float32).reshape(shape)
            if not np.isfinite(result[legal] if output == "scores" else result).all():
                raise self._not_finite(f"Agent {self.name} gave NaN or infinite {output}.")
            checked.append(np.where(legal, result, -np.inf) if output == "scores" else result)
        return checked
