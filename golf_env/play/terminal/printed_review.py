"""A review or a piece of advice, printed."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from golf_env.games.base import Rules
from golf_env.play.advice import Advice
from golf_env.play.history import History
from golf_env.play.presenters import presenter_for
from golf_env.play.presenters.card_words import counted
from golf_env.play.review import Decision, Review
from golf_env.play.terminal.messages import decision_list, ranking, review_summary, say
from golf_env.play.terminal.screens import screen_for
from golf_env.play.units import headings
from golf_env.plumbing.errors import InputError
from golf_env.record import Record


def print_review(
    console: Console, record: Record, review: Review, seats: Sequence[int], worst: int, everything: bool
) -> None:
    """The summary for the whole table, and then the decisions of `seats`."""
    word = presenter_for(record.rules).hole_word
    game = "A game" if review.finished else "An unfinished game"
    title = f"{game} of {counted(len(review.holes), word)} and {len(record.moves)} moves"

    def section(heading: str, decisions: Sequence[Decision]) -> None:
        say(console, "", Text(heading, "bold"), *decision_list(decisions, record.names, word, review.unit))

    say(console, Text(title, "bold"), "", *review_summary(review))
    if everything:
        section("Every decision", [decision for decision in review.decisions if decision.seat in seats])
    for seat in (seat for seat in seats if review.seats[seat].decisions):
        name = record.names[seat]
        some, none = (
            (f"Worst mistakes: {name}", f"{name} made no mistakes.")
            if review.unit
            else (f"Differences from the coach: {name}", f"{name} always played the coach's move.")
        )
        section(some if review.seats[seat].mistakes else none, review.worst(seat, worst))
    say(console, "", Text("--move N shows the table at a move, and --all lists every one.", "dim"))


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
    table = screen_for(record.rules, record.names, console.encoding).table(view, [], console.width)
    rows = [[f"Move {number}: {record.names[decision.seat]}", *headings(review.unit), ""]]
    for move in decision.options:
        rows.append([move.text, *move.figures(review.unit), "<- played" * (move == decision.played)])
    ranked = ranking(rows, [move.reason for move in decision.options], console.width)
    say(console, *table, "", *ranked, Text(review.coach_description, "dim"))


def print_advice(console: Console, rules: Rules, names: Sequence[str], advice: Advice) -> None:
    """The table as it was understood, and every move ranked."""
    _, *table = screen_for(rules, names, console.encoding).table(advice.view, [], console.width)
    if (seat := getattr(advice.view, "went_out", None)) is not None:
        table.append(Text(f"Last turn: {names[seat]} went out", "bold yellow"))
    moves, reasons = advice.as_table(), [move.reason for move in advice.moves]
    ranked = ranking([row[:-1] for row in (moves.headings, *moves.rows)], reasons, console.width)
    say(console, *table, "", *ranked, Text(advice.description, "dim"))
