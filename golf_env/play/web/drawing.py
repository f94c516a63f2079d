"""What a game supplies to the browser's table. Its other half is static/games/<game>/table.js."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from golf_env.games.base import Rules
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.play.presenters.base import HoleResult

Json = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """A house rule that the start screen may change. A request can set nothing else."""

    name: str
    label: str
    choices: Mapping[str, str] | None = None  # each value's label
    least: int = 1
    most: int | None = None  # a limit below the engine's, so that no request makes a huge game
    parse: Callable[[str], Any] | None = None  # for a rule that is typed as text; None leaves it unset


class Drawing(ABC):
    """It is given views and never a game, so it cannot show a seat more than that seat knows."""

    options: ClassVar[tuple[Option, ...]]  # the first is the game's length, which is always on show
    max_players: ClassVar[int] = MAX_PLAYERS

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @property
    @abstractmethod
    def has_secrets(self) -> bool:
        """Whether people who share a screen must take turns to look at it."""

    @property
    @abstractmethod
    def rounds(self) -> int | None:
        """How many holes or rounds a game has, if that is fixed."""

    @property
    @abstractmethod
    def miniature(self) -> tuple[int, int]:
        """The rows and columns of cards in the start screen's picture of these rules."""

    @abstractmethod
    def table(self, view: Any, *, public: bool) -> Json:
        """A position for table.js. If `public`, without what only the view's own seat knows."""

    @abstractmethod
    def scored_table(self, hole: HoleResult, before: Any, action: int) -> Json:
        """The end of a hole, with public cards only. `action`, its last move, followed the view `before`."""
