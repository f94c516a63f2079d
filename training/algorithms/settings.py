"""The kinds of hyperparameter, and those that mean the same to every learner."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from golf_env.plumbing.settings import AnySpelling, Flag, Number, Whole, unambiguous_list, validate


def _as_layers(value: object) -> object:
    """`64` is one layer, and `64,32` two."""
    if isinstance(value, str):
        return unambiguous_list(value).strip("[]() ,").split(",")
    return value if isinstance(value, Iterable) else [value]


Count = Annotated[Whole, Field(ge=1, le=100_000)]
Share = Annotated[Number, Field(ge=0, le=1)]
Amount = Annotated[Number, Field(ge=0)]
Width = Annotated[Whole, Field(ge=1, le=8192)]
Widths = Annotated[tuple[Width, ...], Field(min_length=1, max_length=8), BeforeValidator(_as_layers)]
Sizes = Annotated[tuple[Count, ...], Field(max_length=1000), BeforeValidator(_as_layers)]
Memory = Annotated[Whole, Field(ge=0, le=8192)]
Reward = Annotated[Literal["auto", "margin", "score", "win"], AnySpelling]


@dataclass(frozen=True)
class Basics:
    """What `Learner` reads from its `Settings`. One that they leave out has the value here."""

    encoding: str = "auto"  # auto: one with a row for each move, if the game has it
    reward: Reward = "auto"  # auto: the rules' own
    shaping: Amount = 0.0  # extra reward for each step of progress, in a game that measures it
    games: Count = 256  # played at once
    rollout: Count | None = None  # steps of each game per update
    learning_rate: Amount = 1e-3
    sample: Flag = False  # its agent draws each move from the softmax of the scores
    memory: Memory = 0  # how many numbers each seat carries from one decision of a game to the next

    @classmethod
    def of(cls, settings: Any, **fixed: Any) -> "Basics":
        given = {it.name: getattr(settings, it.name) for it in fields(cls) if hasattr(settings, it.name)}
        return validate(cls, given | fixed, "parameter")


def optional(default: Any) -> Any:
    """A setting that is no part of a benchmark job's key while it has this default."""
    return field(default=default, metadata={"optional": True})


def stated(settings: Any) -> dict[str, Any]:
    given = {each: getattr(settings, each.name) for each in fields(settings)}
    return {
        each.name: value
        for each, value in given.items()
        if value != each.default or not each.metadata.get("optional")
    }
