"""The parts of the terminal's output that are the same in every game."""

import textwrap
from collections.abc import Sequence
from itertools import groupby, pairwise

from rich.console import Console
from rich.text import Text

from golf_env.play.presenters.base import HoleResult, Narration
from golf_env.play.review import Decision, Review
from golf_env.play.terminal.screen import Lines, shortened
from golf_env.play.units import Unit
from golf_env.plumbing.display import in_columns

_NAME_WIDTH, _ASIDE_WIDTH = 16, 79


def say(console: Console, *lines: Text | str) -> None:
    for line in lines:
        console.print(line, soft_wrap=False)


def figures(rows: Sequence[Sequence[str]]) -> Lines:
    """A heading and rows, with the first column to the left and the others to the right."""
    heading, *lines = in_columns(rows, justify="right")
    return [Text(heading, "dim"), *map(Text, lines)]


def indented(text: str, indent: int) -> Lines:
    """An aside under a line."""
    return [Text(" " * indent + line, "dim") for line in textwrap.wrap(text, _ASIDE_WIDTH - indent)]


def ranking(cells: Sequence[Sequence[str]], reasons: Sequence[str], width: int) -> Lines:
    """A heading and a row for each move. The reasons go beside the rows if all fit, and else under each."""
    heading, *rows = table = figures(cells)
    rows[0].style = "green"
    edge = max(line.cell_len for line in table) + 2
    beside = all(edge + Text(reason).cell_len <= width for reason in reasons)
    lines = [heading]
    for row, reason in zip(rows, reasons, strict=True):
        gap = " " * (edge - row.cell_len)
        lines += [Text.assemble(row, gap, (reason, "dim"))] if beside else [row, *indented(reason, 10)]
    return lines


def story(moves: Sequence[Narration], names: Sequence[str], own: int | None) -> Lines:
    """A line for each turn."""
    lines = []
    for seat, turn in groupby(moves, lambda move: move.seat):
        texts = [move.text for move in turn]
        text = texts[0]
        for previous, more in pairwise(each.removeprefix(names[seat]).lstrip() for each in texts):
            verb = previous.partition(" ")[0]  # is not said twice running
            text = f"{text.removesuffix('.')}, then {more.removeprefix(f'{verb} ')}"
        lines.append(Text(text, "dim" if seat == own else ""))
    return lines


def scorecard(holes: Sequence[HoleResult], names: Sequence[str], word: str, width: int) -> Lines:
    """The latest holes that fit, and the totals."""
    totals = holes[-1].totals if holes else [0] * len(names)
    shown = list(holes[-(width // 3) :])
    while True:
        rows = [[word.capitalize(), *(str(hole.number) for hole in shown), "Total"]]
        for seat, name in enumerate(names):
            scores = [*(hole.scores[seat] for hole in shown), totals[seat]]
            rows.append([shortened(name, _NAME_WIDTH), *map(str, scores)])
        lines = figures(rows)
        if len(shown) <= 1 or lines[0].cell_len <= width:
            return lines
        del shown[0]


def review_summary(review: Review) -> Lines:
    table = review.as_table()
    rows = [table.headings, *([shortened(name, _NAME_WIDTH), *cells] for name, *cells in table.rows)]
    notes = [review.coach_description]
    if review.unit:
        notes.append(f"The error rate is the {review.unit.name} lost per decision.")
    else:
        notes.append("A difference is a move other than its choice, which need not be worse.")
    notes.append(
        review.why_no_luck or "Luck is the part of the margin over the others that came from the cards."
    )
    cautions = [Text(note, "yellow") for note in (review.take_back_note, review.withheld_note) if note]
    return [*figures(rows), Text(), Text(" ".join(notes), "dim"), *cautions]


def decision_list(decisions: Sequence[Decision], names: Sequence[str], word: str, unit: Unit | None) -> Lines:
    lines = []
    for each in decisions:
        where = f"Move {each.number}, {word} {each.hole}, {shortened(names[each.seat], _NAME_WIDTH)}: "
        line = Text.assemble((where, "dim"), each.played.text)
        if unit and each.loss:
            line.append(f"  -{unit.of_loss(each.loss)}", "red" if each.mistake else "")
        lines.append(line)
        if each.mistake:
            lead = "    coach: " if each.loss is None else "    better: "
            lines += [Text.assemble(lead, (each.best.text, "green")), *indented(each.reason, 4)]
    return lines
