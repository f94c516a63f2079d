"""What a game offers to the code above it, which never asks which game it has."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from golf_env.games.encoding import Encoding
from golf_env.games.kernels import Kernels
from golf_env.games.luck import Chance
from golf_env.games.tree import PublicTree, Tree
from golf_env.plumbing.arrays import Bytes, Floats, Indices
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import choose

DEFAULT_ENCODING = "features"


class RankTable(Mapping[str, int]):
    """A frozen mapping from rank to number, so that rules stay hashable."""

    def __init__(self, table: Mapping[str, int]) -> None:
        self._table = dict(table)

    def __getitem__(self, rank: str) -> int:
        return self._table[rank]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __hash__(self) -> int:
        return hash(frozenset(self._table.items()))

    def __repr__(self) -> str:
        return repr(self._table)


@dataclasses.dataclass(frozen=True)
class Rules(Tabular):
    """A game's options: frozen, checked, with one attribute each. `load_rules` makes them."""

    game: ClassVar[str]
    default_reward: ClassVar[str]
    lowest_wins: ClassVar[bool]

    players: int

    def __post_init__(self) -> None:
        for name, usual in self.usual_options().items():
            object.__setattr__(self, name, getattr(self, name) or usual)

    @abstractmethod
    def usual_options(self) -> dict[str, int]:
        """The options that follow from others while they are left at 0."""

    @property
    @abstractmethod
    def pack(self) -> Mapping[str, int]:
        """How many cards of each rank are in play."""

    @cached_property
    def ranks(self) -> tuple[str, ...]:
        return tuple(self.pack)

    @property
    def played_for_win(self) -> bool:
        """Whether the headline of a result is the win rate, rather than the margin."""
        return self.default_reward == "win"

    @property
    def has_private_cards(self) -> bool:
        """Whether, between turns, one player can know a card that another does not."""
        return True

    @property
    @abstractmethod
    def num_actions(self) -> int: ...

    @abstractmethod
    def shape(self) -> dict[str, Any]:
        """What fixes the layout of observations and actions. An agent needs all of it to match."""

    @abstractmethod
    def play_options(self) -> dict[str, Any]:
        """Everything else that affects a hole's play or scoring. An agent is weaker where these differ."""

    def plays_like(self, other: "Rules") -> bool:
        """Whether a hole is the same under both."""
        return self is other or (self.shape(), self.play_options()) == (other.shape(), other.play_options())

    @abstractmethod
    def explain(self) -> list[str]:
        """The rules in a few sentences."""

    def brief(self) -> str:
        """The game and its size in a few words."""
        shape = self.shape()
        grid = f"{shape['rows']}x{shape['columns']} " if "rows" in shape else ""
        return f"{grid}{self.game} for {self.players}"

    def to_dict(self) -> dict[str, Any]:
        """Every option as plain data, which `load_rules` reads back."""
        options: dict[str, Any] = {"game": self.game}
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            plain = list if isinstance(value, tuple) else dict if isinstance(value, Mapping) else None
            options[field.name] = plain(value) if plain else value
        return options

    def to_stored(self) -> dict[str, Any]:
        """As `to_dict`, less the options at their defaults, so that releases without them can read it."""
        unused = {each.name for each in dataclasses.fields(self) if getattr(self, each.name) == each.default}
        return {name: value for name, value in self.to_dict().items() if name not in unused}

    def given_options(self) -> dict[str, Any]:
        """As `to_dict`, less the options that follow from others and should go on following them."""
        usual = self.usual_options().items()
        return {name: value for name, value in self.to_dict().items() if (name, value) not in usual}

    def idle_options(self) -> dict[str, str]:
        """The options that are partly without effect, each with the reason."""
        return {}

    def as_table(self) -> Table:
        options = self.to_dict()
        return Table(
            f"Rules of {options.pop('game')}", (), [(key, str(item)) for key, item in options.items()]
        )

    def __str__(self) -> str:
        """The `repr` stays one line, since rules are part of many other values."""
        return self.as_table().as_text()


class View(Protocol):
    """What one seat knows. Each game adds its own fields."""

    @property
    def seat(self) -> int: ...
    @property
    def player(self) -> int: ...
    @property
    def hole(self) -> int: ...
    @property
    def turn(self) -> int: ...
    @property
    def totals(self) -> tuple[int, ...]: ...
    @property
    def legal_actions(self) -> tuple[int, ...]: ...


class Worst(NamedTuple):
    """What the rest of a game cannot pay a seat less than. None is above 0, so discounting keeps that so."""

    margin: float
    score: float
    win: float = -1
    lead: float = 0  # in `progress`, which shaping pays for


class Engine(ABC):
    """One set of rules, ready to play. It holds no game: a game is a row of `state_size` bytes."""

    kernels: ClassVar[Kernels]
    views: ModuleType  # with `read_view`, `write_view` and `derive_the_rest`
    validity: ModuleType  # with `count_invalid`
    text: ModuleType  # with `render` and `describe_action`
    chance: Chance | None = None  # for a game whose luck can be measured
    first_state_type: np.dtype[np.void] | None = None  # the first release's, if fields were added since
    greedy: Callable[[Bytes, Bytes, Indices, Indices], None]  # (packed, states, rows, actions)
    play_greedy: Callable[..., None]  # see `Bot`
    write_worlds: Callable[..., None]  # (packed, states, rows, seats, key, worlds): see worlds.py
    _latest: tuple[Any, Bytes | None] = None, None

    def __init__(
        self, rules: Rules, packed: Bytes, state_type: np.dtype[np.void], encodings: Mapping[str, Encoding]
    ) -> None:
        self.rules = rules
        self.variants: tuple[Rules, ...] = (rules,)  # several only in a batch of mixed rules
        self.packed = packed  # the rules as the kernels read them
        self.num_actions = rules.num_actions
        self.state_type = state_type
        self.state_size = self.size_without_history = state_type.itemsize
        self.encodings = encodings
        self.refusals: dict[str, str] = {}  # the game's other encodings, and why these rules lack them

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rules,)

    def __deepcopy__(self, memo: object) -> "Engine":
        return self

    def for_seed(self, seed: int) -> "Engine":
        """The engine of the game with this seed, which differs only where rules are mixed."""
        return self

    def encoding(self, name: str) -> Encoding:
        if isinstance(name, str) and name in self.encodings:
            return self.encodings[name]
        return self.encodings[self.encoding_name(name)]

    def encoding_name(self, given: object, *others: str) -> str:
        """One of `encodings` or of `others`, however it was spelt."""
        if (name := choose("encoding", given, [*others, *self.encodings, *self.refusals])) in self.refusals:
            raise InputError(f"The encoding {name} does not fit these rules: {self.refusals[name]}.")
        return name

    def names(self, given: Sequence[str] | None) -> Sequence[str]:
        return given or [f"player_{seat}" for seat in range(self.rules.players)]

    def fields(self, states: Bytes) -> NDArray[Any]:
        """The named fields of one state or many, sharing their memory."""
        return states.view(self.state_type)[..., 0]

    def view(self, state: Bytes, seat: int) -> Any:
        """What `seat` knows."""
        return self.views.read_view(self.rules, self.fields(state)[()], seat)

    def view_for_play(self, state: Bytes, seat: int) -> Any:
        """As `view`, but with the state kept, since an agent is most often asked about the latest view."""
        view = self.view(state, seat)
        self._latest = view, state.copy()
        return view

    def state_to_observe(self, view: Any) -> Bytes:
        """For kernels that read only what the view's seat knows. The other cards may be the real ones."""
        latest, state = self._latest
        if view is not latest or state is None:
            return self.imagine(view)
        fields = self.fields(state)
        fields["seed"] = fields["moves"] = 0  # as when imagined, so that random moves are the same either way
        return state

    def imagine(self, view: Any, seed: int | None = None) -> Bytes:
        """A state that gives this view, with all else dealt from `seed`. Refuses an impossible view.

        Without a seed the hidden cards are left in order, which is enough to observe or choose a move.
        """
        state = np.zeros(self.state_size, np.uint8)
        try:
            self.write_view(view, state)
            possible = self.are_valid(state[None])
        except InputError:
            raise
        except (TypeError, ValueError, LookupError, OverflowError):  # a view that somebody built by hand
            possible = False
        if not possible:
            raise InputError("No game of these rules gives this view.")
        if seed is None:
            return state
        world, seats = np.empty((1, self.state_size), np.uint8), np.array([view.seat], np.int64)
        self.write_worlds(self.packed, state[None], np.zeros(1, np.int64), seats, np.uint64(seed), world)
        return world.reshape(-1)

    def write_view(self, view: Any, state: Bytes) -> None:
        """Fill a zeroed state that gives this view, with the hidden cards in any order that is possible."""
        self.views.write_view(self.rules, view, self.fields(state)[()])
        self.views.derive_the_rest(self.packed, state)

    def are_valid(self, states: Bytes) -> bool:
        """Whether states from outside are safe for the kernels, which check no bounds."""
        return self.validity.count_invalid(self.packed, states) == 0

    def tree(self) -> Tree | PublicTree:
        """One hole as the solver reads it, or an `InputError` that says why it cannot be solved."""
        raise InputError(f"These rules cannot be solved: {self.rules.game} has no solver.")

    def adopt(self, states: Bytes) -> Bytes | None:
        """Rows that any release saved, as today's states. None if they are not such rows."""
        first = self.first_state_type
        if first is not None and states.shape[1] == first.itemsize:
            old, states = np.ascontiguousarray(states), np.zeros((len(states), self.state_size), np.uint8)
            for name in first.names or ():
                self.fields(states)[name] = old.view(first)[:, 0][name]
        elif states.shape[1] == self.size_without_history:
            states = np.pad(states, ((0, 0), (0, self.state_size - states.shape[1])))
        states = np.ascontiguousarray(states)
        return states if states.shape[1] == self.state_size and self.are_valid(states) else None

    def progress(self, states: Bytes) -> Floats:
        """By game and seat, the steps made towards winning the hole, for shaping a sparse reward."""
        raise InputError(f"Shaping does not apply to {self.rules.game}, which has no measure of progress.")

    @abstractmethod
    def worst(self, hole: int) -> Worst:
        """For a game that has finished this many holes."""

    @abstractmethod
    def revealed(self, state: Bytes) -> list[list[str]]:
        """Each seat's cards at the end of a hole, before the next deal."""

    @abstractmethod
    def hidden_cards(self, state: Bytes) -> list[int]:
        """A fixed number of the cards that matter most and that no seat may know. -1 stands for none."""

    def render(self, view: Any, names: Sequence[str] | None = None) -> str:
        """A view as plain text."""
        return self.text.render(self.rules, view, self.names(names))

    @abstractmethod
    def picture(self, view: Any, names: Sequence[str] | None = None) -> NDArray[np.uint8]:
        """A view as RGB pixels, of the same height and width for every view."""

    def describe_action(self, action: int) -> str:
        """An action in a few words."""
        return self.text.describe_action(self.rules, action)


def legal_actions(fields: Any) -> list[int]:
    return list(actions_in(fields["legal"].tobytes()))


@lru_cache(maxsize=4096)
def actions_in(legal: bytes) -> tuple[int, ...]:
    """The set bits of a state's `legal` field."""
    return tuple(np.unpackbits(np.frombuffer(legal, np.uint8), bitorder="little").nonzero()[0].tolist())


def check_view(**fits: bool) -> None:
    """Each keyword is a part of a view, and says whether it fits the rules."""
    for part, does in fits.items():
        if not does:
            raise InputError(
                f"This view is not from these rules: it differs in its {part.replace('_', ' ')}."
            )
