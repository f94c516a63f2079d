"""The hyperparameters of `td`."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from golf_env.games.mixed import MAX_VARIANTS
from golf_env.plumbing.settings import Flag, Whole
from golf_training.algorithms.settings import Amount, Count, Share, Widths, optional


@dataclass(frozen=True)
class TDSettings:
    games: Count = 256  # played at once
    rollout: Count = 48  # steps of each game per update
    minibatch: Count = 2048
    hidden: Widths = (128, 64)
    value_hidden: Widths = (128, 64)
    value_share: Share = 0.25  # of the games, those that also train the `value` output
    trace: Share = 0.35  # lambda, per decision of the same seat
    learning_rate: Amount = 6e-3  # falls to 0 over the run
    weight_decay: Amount = 0.01
    temperature: Amount = 0.3  # points of noise on each move's score, at the start
    final_temperature: Amount = 0.1
    blunders: Share = 0.003  # the chance that a move is played whatever its score
    encoding: str = optional("auto")  # `afterstates`, or `general` where that is blind
    family: Annotated[Whole, Field(ge=0, le=MAX_VARIANTS)] = optional(0)  # random rules to play instead
    hard: Share = optional(0.0)  # of the family: the kinds of rules that it plays worst
    families: Count = optional(1)  # drawn one after another, each for a like share of the run
    steady: Flag = optional(False)  # count noisy targets for less, and refund the luck of an offered discard
    shortlisted: Share = optional(0.0)  # of the steps, those that score only the likely moves
    lookahead: Flag = optional(False)  # weigh each card that a move could show: slower, with less noise
    bfloat16: Flag = optional(False)  # learn in half precision, on a processor that is faster in it
