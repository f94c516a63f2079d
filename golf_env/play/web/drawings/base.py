"""What a game supplies to the browser's table. Its other half is static/games/<game>/table.js."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from golf_env.games.kernels import MAX_PLAYERS
from golf_env.play.presenters.base import HoleResult

Json = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """A house rule that the start screen may change. A request can set nothing else."""

    name: str
    label: str
    group: str = ""  # the heading that it stands under
    example: str | None = None  # shown in an empty field
    choices: Mapping[str, str] | None = None  # each value's label
    least: int = 1
    most: int | None = None  # a limit below the engine's, so that no request makes a huge game
    parse: Callable[[str], Any] | None = None  # for a rule that is typed as text; None leaves it unset


def unless_blank(text: str) -> str | None:
    return text.strip() or None


class Drawing(ABC):
    """It is given views and never a game, so it cannot show a seat more than that seat knows."""

    options: ClassVar[tuple[Option, ...]]  # the first is the game's length, which is always on show
    max_players: ClassVar[int] = MAX_PLAYERS
    has_positions: ClassVar[bool] = False  # whether one can be set up and put to the coach
    rounds: int | None  # how many holes or rounds a game has, if that is fixed
    miniature: tuple[int, int]  # the rows and columns of cards in the start screen's picture of these rules
    legend: list[str]  # sentences on what the cards' faces mean, where that is not plain

    @abstractmethod
    def table(self, view: Any, *, public: bool) -> Json:
        """A position for table.js. If `public`, without what only the view's own seat knows."""

    def changes_nothing(self, view: Any, action: int) -> bool:
        """Whether a move leaves the mover's cards as they are. A hint lists it only if it is the best."""
        return False

    def open_hands(self, views: Iterable[Any]) -> Json:
        """What a table gains from every seat's view, when no person has a secret to keep."""
        return {}

    @abstractmethod
    def scored_table(self, hole: HoleResult, before: Any, action: int) -> Json:
        """The end of a hole, with public cards only. `action`, its last move, followed the view `before`."""
