"""What a coach's figures are measured in, and how they are written."""

from typing import NamedTuple


class Unit(NamedTuple):
    basis: str  # follows "Judged by champion,"
    name: str  # of what a mistake loses
    heading: str  # over what each move is worth
    worth: str  # the format of that
    sign: str  # follows a loss
    per_score: int  # how many of them an agent's score of 1 stands for
    mistake: float  # a smaller loss is within a network's own error

    def of_loss(self, loss: float) -> str:
        return f"{loss:.2f}{self.sign}"


POINTS = Unit("in expected points", "points", "Margin", "{:+.2f}", "", 1, 0.5)
CHANCES = Unit("in chances of winning the round", "chance of winning", "Wins", "{:.1f}%", "%", 100, 2.0)


def unit_of(in_points: bool, in_chances: bool) -> Unit | None:
    """None for a mere ranking."""
    return CHANCES if in_chances else POINTS if in_points else None


def headings(unit: Unit | None) -> list[str]:
    return [unit.heading, "Loses"] if unit else []
