"""A review or a piece of advice, printed."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from golf_env.games.base import Rules
from golf_env.play.advice import Advice
from golf_env.play.history import History
from golf_env.play.presenters import presenter_for
from golf_env.play.review import Review
from golf_env.play.terminal.messages import columns, decision_list, review_summary, with_reasons
from golf_env.play.terminal.program import is_plain
from golf_env.play.terminal.screen import Lines
from golf_env.play.terminal.screens import screen_for
from golf_env.play.units import headings
from golf_env.plumbing.errors import InputError
from golf_env.record import Record


def print_review(
    console: Console, record: Record, review: Review, seats: Sequence[int], worst: int, everything: bool
) -> None:
    """The summary for the whole table, and then the decisions of `seats`."""
    word = presenter_for(record.rules).hole_word
    holes = f"{len(review.holes)} {word}{'s' * (len(review.holes) != 1)}"
    title = (
        f"{'A game' if review.finished else 'An unfinished game'} of {holes} and {len(record.moves)} moves"
    )
    lines = [Text(title, "bold"), Text(), *review_summary(review)]
    if everything:
        decisions = [decision for decision in review.decisions if decision.seat in seats]
        lines += [
            Text(),
            Text("Every decision", "bold"),
            *decision_list(decisions, record.names, word, review.unit),
        ]
    for seat in (seat for seat in seats if review.seats[seat].decisions):
        mistakes, name = review.worst(seat, worst), record.names[seat]
        some, none = (
            (f"Worst mistakes: {name}", f"{name} made no mistakes.")
            if review.unit
            else (f"Differences from the coach: {name}", f"{name} always played the coach's move.")
        )
        heading = some if review.seats[seat].mistakes else none
        lines += [Text(), Text(heading, "bold"), *decision_list(mistakes, record.names, word, review.unit)]
    _print(
        console,
        [*lines, Text(), Text("--move N shows the table at a move, and --all lists every one.", "dim")],
    )


def print_decision(console: Console, record: Record, review: Review, number: int) -> None:
    """The table as the mover saw it, and every move ranked."""
    if not 1 <= number <= len(record.moves):
        raise InputError(f"The game has {len(record.moves)} moves.")
    history = History(record)
    if history.players[number - 1] not in history.open_seats(number - 1):
        raise InputError(f"Move {number} is withheld while the private cards are in play.")
    decision = next((each for each in review.decisions if each.number == number), None)
    if decision is None:
        raise InputError(f"Move {number} was forced.")
    view = history.view(decision.seat, number - 1)
    table = screen_for(record.rules, record.names, is_plain(console)).table(view, [], console.width)
    rows = [[f"Move {number}: {record.names[decision.seat]}", *headings(review.unit), ""]]
    for move in decision.options:
        figures = move.figures(review.unit)
        rows.append([move.text, *figures, "<- played" * (move == decision.played)])
    reasons = [move.reason for move in decision.options]
    ranking = with_reasons(columns(rows, "<>><", ["dim", "green"]), reasons, console.width)
    _print(console, [*table, Text(), *ranking, Text(review.coach_description, "dim")])


def print_advice(console: Console, rules: Rules, names: Sequence[str], advice: Advice) -> None:
    """The table as it was understood, and every move ranked."""
    _, *table = screen_for(rules, names, is_plain(console)).table(advice.view, [], console.width)
    if (seat := getattr(advice.view, "went_out", None)) is not None:
        table.append(Text(f"Last turn: {names[seat]} went out", "bold yellow"))
    description, top, rows = advice.as_table()
    ranking = columns([row[:-1] for row in (top, *rows)], "<>>", ["dim", "green"])
    ranking = with_reasons(ranking, [move.reason for move in advice.moves], console.width)
    _print(console, [*table, Text(), *ranking, Text(description, "dim")])


def _print(console: Console, lines: Lines) -> None:
    for line in lines:
        console.print(line, soft_wrap=False)
