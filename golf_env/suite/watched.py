"""Noting all that an agent looks at, since it could ask for more than a task shows."""

from collections.abc import Iterator
from typing import Any

from golf_env.agents import Agent
from golf_env.games import engine_for
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.plumbing.arrays import Indices
from golf_env.positions import Positions

# These give away no card and no move. Whatever is not listed counts as seeing more.
_HARMLESS = {
    *("action_masks", "random_actions", "waiting", "seats", "slots", "fresh", "game_ids"),
    *("rules", "variants", "threads"),
}
_ENCODED = {"observe", "observe_now", "observe_moves", "scores_by_rows"}


class Asked(set[str]):
    """The encodings that an agent observed, and the names of all else that it took from its positions."""

    def __str__(self) -> str:
        return "none" if self <= {"greedy_actions"} else " and ".join(sorted(self))


class Watched(Agent):
    def __init__(self, agent: Agent, asked: Asked) -> None:
        super().__init__(agent.name, agent.rules)
        self.listens, self._agent, self._asked = agent.listens, agent, asked

    def act_batch(self, positions: Positions) -> Indices:
        shown: Any = _Shown(positions, self._asked)
        return self._agent.act_batch(shown)

    def inform_batch(self, positions: Positions, players: Indices, actions: Indices) -> None:
        self._asked.add("every move")
        self._agent.inform_batch(positions, players, actions)


class _Shown:
    """Stands in for `Positions`."""

    def __init__(self, positions: Positions, asked: Asked) -> None:
        self.__positions, self.__asked = positions, asked

    def __len__(self) -> int:
        return len(self.__positions)

    def __getitem__(self, which: Any) -> "_Shown":
        return _Shown(self.__positions[which], self.__asked)

    def by_rules(self) -> Iterator[tuple[Indices, "_Shown"]]:
        return ((which, _Shown(alike, self.__asked)) for which, alike in self.__positions.by_rules())

    def __getattr__(self, name: str) -> Any:
        found, engine = getattr(self.__positions, name), engine_for(self.__positions.rules)

        def observe(encoding: str = DEFAULT_ENCODING, *arguments: Any, **options: Any) -> Any:
            chosen = engine.encoding(encoding)
            self.__asked.update(known for known, each in engine.encodings.items() if each is chosen)
            return found(encoding, *arguments, **options)

        if name not in _HARMLESS | _ENCODED:
            self.__asked.add(name)
        return observe if name in _ENCODED else found
