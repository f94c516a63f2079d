"""Playing a session in a terminal, or from piped input."""

import contextlib
import functools
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from rich.console import Console
from rich.text import Text

from golf_env.play.coach import Coach
from golf_env.play.folders import new_record_path
from golf_env.play.presenters.base import Narration
from golf_env.play.review import review
from golf_env.play.saved_games import SavedGames
from golf_env.play.seating import DEFAULT_HUMAN, own_agents, who_won
from golf_env.play.session import Session
from golf_env.play.terminal.messages import ranking, review_summary, say, scorecard, story
from golf_env.play.terminal.screens import screen_for
from golf_env.play.units import headings
from golf_env.plumbing.display import in_columns
from golf_env.plumbing.errors import InputError, shell_command

HINTS_SHOWN = 4
MAX_LINE = 200
_COMMANDS = [
    ("h", "hint: the best moves; `hint all` ranks every one"),
    ("auto", "play the coach's move"),
    ("u", "take back the last move"),
    ("score", "the scorecard"),
    ("table", "draw the table again"),
    ("rules", "the rules of this game"),
    ("q", "save and quit"),
]
_UNDO = (["u"], ["undo"], ["back"], ["take", "back"])


class _Quit(Exception):
    pass


class _TakenBack(Exception):
    """The position that a prompt was for is gone."""


class Terminal:
    """At a keyboard the table is redrawn in place. Piped input gets a transcript, and is never paused."""

    def __init__(
        self,
        session: Session,
        coach: Coach,
        console: Console,
        notes: Iterable[str] = (),
        warned: Iterable[str] = (),
    ) -> None:
        """`notes` go under the first table. So does `warned`, already printed, if the table wipes it."""
        self.session, self.history, self.coach, self.console = session, session.history, coach, console
        self.screen = screen_for(session.rules, session.names, console.encoding)
        self.rules, self.commands = session.rules, self.screen.commands
        self._say = functools.partial(say, console)
        self.word = self.history.presenter.hole_word
        self.at_keyboard = sys.stdin.isatty()
        self.redraws = self.at_keyboard and console.is_terminal and not console.is_dumb_terminal
        self.private = session.rules.has_private_cards and len(session.humans) > 1
        self.viewer: int | None = None  # the person who last had the screen
        self.told = dict.fromkeys(session.humans, 0)  # in a transcript, the moves that each has been told
        wiped = dict.fromkeys(warned if self.redraws else ())
        self.notes = [*wiped, *notes, "Type ? for help, h for a hint, or q to save and quit."]

    def run(self) -> None:
        """Play until the game ends or the user leaves. Either way it is saved."""
        if self.redraws:
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  # gives input() line editing
        # The alternate screen has no scrollback in which to look up another player's cards.
        hidden = self.console.screen(hide_cursor=False) if self.private and self.redraws else None
        try:
            with hidden or contextlib.nullcontext():
                self.session.save()
                self.session.warm_up()
                self._play()
            self._show_result()
        except (_Quit, EOFError, KeyboardInterrupt):
            self._say("")
        finally:
            self._say_where_saved()

    def _play(self) -> None:
        session = self.session
        while not session.game.over:
            holes_shown = len(self.history.holes)
            if session.agent_to_act:
                session.play_agent()
            else:
                with contextlib.suppress(_TakenBack):
                    self._take_turn(session.game.player)
            if len(self.history.holes) > holes_shown:
                self._show_hole()

    def _take_turn(self, seat: int) -> None:
        if self.private and seat != self.viewer:
            self._hand_over(seat)
        view, players = self.history.view(seat), self.history.players
        mid_turn = seat == self.viewer and players[-2:] == [seat, seat] and not self.session.game.hole_ended
        self.viewer = seat
        self._show_table(view, self.redraws or self.screen.long_turns or not mid_turn or bool(self.notes))
        while not (actions := self._ask(view)):
            pass
        for action in actions:
            self.session.play(action)

    def _ask(self, view: Any) -> list[int]:
        """The moves that one line asks for. It has none if it was a typo, or a command such as `hint`."""
        prompt = Text(self.commands.prompt(self.rules, view))
        prompt.highlight_regex(r"\[[^]]*\]", "bold cyan")
        self._say(prompt)
        name = self.session.names[view.seat] if len(self.session.humans) > 1 else ""
        words = re.findall(r"[^\s,.;:!\[\]\ufeff]+", self._read(f"{name}> ").lower())
        others: dict[str, Callable[[], None]] = {
            "h hint hints coach": lambda: self._show_hint(view, everything=len(words) > 1),
            "? help": self._show_help,
            "s score scores scorecard": lambda: self._say(*self._scorecard(), ""),
            "table look l": lambda: self._show_table(view),
            "rules": lambda: self._say(*self.rules.explain(), ""),
        }
        if not words:
            return []
        if words in (["q"], ["quit"], ["exit"], ["save"]):
            raise _Quit
        if words in _UNDO:
            self._take_back()
            return []
        if words == ["auto"]:
            return [self.coach.rank(view, self.session.history)[0].action]
        if lines := self.screen.look_up(view, words[0]):
            self._say(*lines, "")
            return []
        for spellings, show in others.items():
            if words[0] in set(spellings.split()) - self.screen.own_words:
                show()
                return []
        try:
            actions = self.commands.parse(self.rules, view, words)
        except InputError as error:
            self._say(Text(f"{error} Type ? for help.", "yellow"))
            return []
        question = self.screen.question(actions[0])
        return actions if question is None or self._agrees(question) else []

    def _agrees(self, question: str) -> bool:
        """Piped input is never asked, since a script has no line for the answer."""
        if not self.at_keyboard:
            return True
        self._say(Text(question, "yellow"))
        return self._read("Type y to go ahead: ").strip().lower() in ("y", "yes")

    def _take_back(self) -> None:
        terms = self.session.take_back_terms
        unasked = terms.kind == "free" and self.viewer in (None, terms.seat)
        if terms.kind == "refused":
            self._say(Text(f"No move can be taken back. {terms.why}", "yellow"))
        elif unasked or self._agrees(f"To take back: {terms.what} {terms.why}"):
            self.session.take_back()
            self.told = {seat: min(told, terms.position) for seat, told in self.told.items()}
            self.notes.append(f"Taken back{', and marked' * (terms.kind == 'marked')}: {terms.what}")
            raise _TakenBack

    def _recent(self, seat: int) -> int:
        """The position at which this seat's previous turn began, or else this hole."""
        players, position = self.history.players, len(self.history.players) - 1
        start = next((end for end in reversed(self.history.hole_ends) if end < position), 0)
        for own in (True, False, True):
            while position > start and (players[position - 1] == seat) == own:
                position -= 1
        return position

    def _show_table(self, view: Any, with_cards: bool = True) -> None:
        fresh = self.session.game.hole_ended
        recent = [] if fresh else self.history.narration(view.seat, self._recent(view.seat))
        # Under the table go a line for each player's turn, two blank ones and the prompt's two.
        room = self.console.height - self.rules.players - 4 if self.redraws else None
        table = self.screen.table(view, recent, self.console.width, room) if with_cards else []
        if self.redraws:
            self.console.clear()
            lines = story(recent, self.session.names, view.seat)
            rows = sum(len(line.wrap(self.console, self.console.width)) for line in lines)
            # Where they do not both fit, the story scrolls away and the cards stay.
            first, second = (table, lines) if len(table) + rows + 4 <= self.console.height else (lines, table)
            self._say(*first, *[""] * bool(lines), *second, "")
        else:
            self._say(*self._untold(view.seat, recent), *([Text(), *table, Text()] if table else []))
        if self.session.warning and self.redraws:
            self.notes.append(self.session.warning)
        self._say(*(Text(note, "yellow") for note in self.notes))
        self.notes = []

    def _untold(self, seat: int, moves: list[Narration]) -> list[Text]:
        untold = [move for move in moves if move.number > self.told[seat]]
        for told in [seat] if self.private else self.told:
            self.told[told] = len(self.session.record.moves)
        return story(untold, self.session.names, seat)

    def _show_hole(self) -> None:
        result, names = self.history.holes[-1], self.session.names
        seat = self.session.humans[0] if self.viewer is None else self.viewer
        moves = self.history.narration(seat, self._recent(seat))
        if self.private:  # everybody looks at this screen, and the move that ends a hole is public
            moves, self.viewer = moves[-1:], None
            self._wipe()
        elif self.redraws:
            self.console.clear()
        lines = story(moves, names, seat)[-len(names) :] if self.redraws else self._untold(seat, moves)
        self._say(*lines, "", Text(f"{self.word.capitalize()} {result.number} is over", "bold"))
        cards = self.screen.hole(result, self.console.width)
        self._say(*cards, "")
        for name, score, reason in zip(names, result.scores, result.reasons, strict=True):
            self._say(Text.assemble((f"{name} scored {score}", "bold"), f": {reason}."))
        if not self.session.game.over:
            if self.redraws and len(cards) + 2 * len(names) + 6 > self.console.height:
                self._pause("Press Enter for the scorecard. ")
            self._say("", *self._scorecard(), "")
            self._pause(f"Press Enter for the next {self.word}. ")
        elif self.private:
            self._pause("Press Enter for the result. ")

    def _show_result(self) -> None:
        session = self.session
        verdict = f"{who_won(session.names, session.game.winners)}!"
        rated = review(session.record, self.coach)
        SavedGames().note_review(session.path, rated)
        self._say("", *self._scorecard(), "", Text(f"Game over. {verdict}", "bold green"), "")
        self._pause("Press Enter for the coach's verdict. ")
        self._say(*review_summary(rated), "")

    def _show_hint(self, view: Any, everything: bool) -> None:
        moves = self.coach.rank(view, self.session.history)
        shown = moves if everything else moves[:HINTS_SHOWN]
        words, cells = [["", "Type", "Move"]], [headings(self.coach.unit)]
        for place, move in enumerate(shown, 1):
            typed = self.commands.command(self.rules, view, move.action)
            words.append([f"{place:{len(str(len(shown)))}}.", typed, move.text])
            cells.append(move.figures(self.coach.unit, with_loss=place > 1))
        rows = [[left, *right] for left, right in zip(in_columns(words), cells, strict=True)]
        more = f" `hint all` lists all {len(moves)} moves." * (len(shown) < len(moves))
        self._say(*ranking(rows, [move.reason for move in shown], self.console.width))
        self._say(Text(self.coach.description + more, "dim"), "")

    def _show_help(self) -> None:
        self._say(
            *in_columns([*self.commands.explained(self.rules), *_COMMANDS]), "", self.screen.legend(), ""
        )

    def _scorecard(self) -> list[Text]:
        return scorecard(self.history.holes, self.session.names, self.word, self.console.width)

    def _hand_over(self, seat: int) -> None:
        self._wipe()
        name = self.session.names[seat]
        self._say(
            Text("It is your turn." if name == DEFAULT_HUMAN else f"Pass the keyboard to {name}.", "bold")
        )
        self.session.curtain_down = self.at_keyboard
        try:
            free = self.at_keyboard and self.session.take_back_terms.kind == "free"
            self._say(*[Text("Or type u to take back the last move.", "dim")] * free)
            while self._pause("Press Enter when nobody else can see. ") in _UNDO:
                self.viewer = None  # so that whoever is to act then is asked for, too
                self._take_back()
        finally:
            self.session.curtain_down = False

    def _wipe(self) -> None:
        if self.redraws:
            self.console.clear()
        elif self.at_keyboard:
            self._say("\n" * self.console.height)

    def _say_where_saved(self) -> None:
        session = self.session
        with warnings.catch_warnings(action="ignore"):
            # Every move was saved as it was made, unless that failed.
            if session.save_error and not session.save():
                self._say(session.save_error)
                session.path = new_record_path(tempfile.gettempdir())
                if not session.save():
                    self._say("The game cannot be saved anywhere. Copy this into a file to keep it:")
                    print(session.record.to_json())
                    return
        agents = own_agents(session.seats)
        if session.game.over:
            purpose = "To go through it:"
            command = ["review", *["--coach", self.coach.name] * (self.coach.name in agents)]
        else:
            purpose = "To carry on:"
            command = ["play", *(word for agent in agents for word in ("--vs", agent)), "--resume"]
        self._say(f"Game saved. {purpose}")
        self.console.print(f"  {shell_command('golf', *command, str(session.path))}", soft_wrap=True)

    def _pause(self, prompt: str) -> list[str]:
        words = self._read(prompt).lower().split() if self.at_keyboard else []
        if words in (["q"], ["quit"]):
            raise _Quit
        return words

    def _read(self, prompt: str) -> str:
        line = input(prompt)[:MAX_LINE]
        if not self.at_keyboard:
            print("".join(filter(str.isprintable, line)))
        return line
