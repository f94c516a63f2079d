"""Skip-Bo's options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from golf_env.games.base import RankTable, Rules
from golf_env.games.cards import DECKS
from golf_env.plumbing.errors import InputError
from golf_env.plumbing.settings import AnySpelling, Whole

MAX_PLAYERS, HAND, PILES = 6, 5, 4
PACK = RankTable(DECKS["skip-bo"])
CARDS = sum(PACK.values())
MAX_TARGET = MAX_TURNS = 100_000

# The cards of three 54-card decks that stand for each rank. A king or a joker is wild.
FACES = {rank: (rank,) for rank in PACK} | {"1": ("A",), "11": ("J",), "12": ("Q",), "S": ("K", "X")}


@dataclass(frozen=True)
class SkipBoRules(Rules):
    """docs/skip-bo.md describes each option."""

    game: ClassVar[str] = "skip-bo"
    default_reward: ClassVar[str] = "win"
    lowest_wins: ClassVar[bool] = False

    players: Annotated[Whole, Field(ge=2, le=MAX_PLAYERS)]
    deck: Annotated[Literal["skip-bo", "54"], AnySpelling]  # only the faces differ
    target: Annotated[Whole, Field(ge=0, le=MAX_TARGET)]  # 0: one round
    max_turns: Annotated[Whole, Field(ge=1, le=MAX_TURNS)]
    stock_cards: Annotated[Whole, Field(ge=1)] = 0  # 0: the usual number for these players

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.stock_cards > (most := CARDS // self.players - HAND):
            raise InputError(
                f"stock_cards must leave five cards per player: at most {most} with {self.players} players, "
                f"not {self.stock_cards}."
            )

    def usual_options(self) -> dict[str, int]:
        return {"stock_cards": 30 if self.players <= 4 else 20}

    @property
    def pack(self) -> Mapping[str, int]:
        return PACK

    @property
    def num_actions(self) -> int:
        return 125

    def face(self, rank: str) -> str:
        """A rank as it is shown. The game does not tell kings from jokers, so wild cards show as K."""
        return FACES[rank][0] if self.deck == "54" else rank

    def shape(self) -> dict[str, Any]:
        return {"game": self.game, "players": self.players}

    def play_options(self) -> dict[str, Any]:
        return {"stock_cards": self.stock_cards, "max_turns": self.max_turns}

    def explain(self) -> list[str]:
        low, high, wild = (self.face(rank) for rank in ("1", "12", "S"))
        length = f"Rounds go on until somebody has {self.target} points."
        return [
            f"{self.players} players. The first to play their {self.stock_cards} stock cards wins the round.",
            "Each turn, draw until you hold five cards. Then play from your hand, stock or discard piles.",
            f"The four building piles run from {low} to {high}, and {wild} is wild.",
            "If you play your whole hand, draw five more. A discard onto one of your four piles ends a turn.",
            "The winner scores 25, plus 5 for each card left in the other stock piles.",
            length if self.target else "A game is one round.",
            f"If every player has had {self.max_turns} turns in a round, nobody wins it and the game ends.",
        ]
