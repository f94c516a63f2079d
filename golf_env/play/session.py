"""A game in progress between people and agents, saved after every move."""

import warnings
from collections.abc import Sequence
from typing import Literal, NamedTuple

from golf_env.agents import Agent, load_agent
from golf_env.games.base import Rules
from golf_env.games.rng import spawn_seeds
from golf_env.play.folders import another_name, locked, new_record_path
from golf_env.play.history import History
from golf_env.play.recall import catch_up
from golf_env.play.seating import is_built_in
from golf_env.plumbing.errors import IllegalAction, InputError, argument, brief
from golf_env.plumbing.files import PathLike, user_path
from golf_env.record import Record, Seat

_NOT_SAVED = "The game is not being saved."


class TakeBackTerms(NamedTuple):
    """What taking back the last move by a person would mean now."""

    kind: Literal["free", "marked", "refused"]
    why: str  # a sentence for the players
    seat: int | None = None  # whose move it is, unless refused
    position: int = 0  # the number of moves that would be left
    what: str = ""  # the move, in words that every person at the table may read


class Session:
    """Make one with `start` or `resume`.

    Show a seat only `history.view(seat)`, `history.narration(seat)` and `history.holes`: `game` and
    `record` hold the hidden cards and the seed.
    """

    def __init__(self, record: Record, path: PathLike) -> None:
        self.record, self.path = record, user_path(path)
        self.game, self.rules, self.seats, self.names = record.game, record.rules, record.seats, record.names
        self.humans = [index for index, seat in enumerate(self.seats) if seat.human]
        self.history = History(record)
        self.save_error: str | None = None  # why the last save failed, if it did
        self.move_notice: str | None = None  # says where the game went, if it had to leave its file
        # A front end sets this while the person to act has seen neither their cards nor the last move.
        self.curtain_down = False
        self._just_moved = False  # after resuming or going back, they may have seen them already
        # A user's agent is given its seed, so that must not be the game's own.
        seeds = spawn_seeds(record.seed, len(self.seats), first=2**40 + len(record.moves)).tolist()
        self.agents: dict[int, Agent] = {
            index: load_agent(seat.agent, self.rules, seeds[index])
            for index, seat in enumerate(self.seats)
            if not seat.human
        }
        for index, agent in self.agents.items():
            catch_up(agent, self.history, index)

    @classmethod
    def start(
        cls, rules: Rules, seats: Sequence[Seat], seed: int | None = None, path: PathLike | None = None
    ) -> "Session":
        """Deal a new game. This loads whatever agents `seats` name, so they must be the user's own choice."""
        return cls(Record(rules, seats, seed), new_record_path() if path is None else path)

    @classmethod
    def resume(cls, path: PathLike, named: Sequence[str] = ()) -> "Session":
        """Carry on a saved game. Of its agents, only built-in ones and those in `named` are loaded.

        Agents in `named` that the record does not mention take the places of its others, in order.
        """
        record = Record.load(path)
        recorded = dict.fromkeys(seat.agent for seat in record.seats if seat.agent is not None)
        missing = [agent for agent in recorded if not is_built_in(agent) and agent not in named]
        spare = [agent for agent in dict.fromkeys(named) if agent not in recorded]
        if len(spare) < len(missing):
            raise InputError(
                f"This game was played against {brief(missing[len(spare)], 200)}. A record cannot load an "
                "agent by itself: if you trust that one, name it again with "
                f"{argument('named', flag='--vs')}."
            )
        if len(spare) > len(missing):
            raise InputError(f"{brief(spare[len(missing)], 200)} has no seat in this game.")
        stand_ins: dict[str | None, str] = dict(zip(missing, spare, strict=True))
        record.seats = tuple(Seat(seat.name, stand_ins.get(seat.agent, seat.agent)) for seat in record.seats)
        return cls(record, path)

    @property
    def agent_to_act(self) -> bool:
        return not self.game.over and self.game.player in self.agents

    def play(self, action: int) -> None:
        """Make a person's move. An illegal or untimely one raises `IllegalAction` and changes nothing."""
        if self.agent_to_act:
            raise IllegalAction(f"It is {self.names[self.game.player]}'s turn.")
        self._move(action)

    def play_agent(self) -> None:
        """Let the agent to act make one move."""
        if not self.agent_to_act:
            raise IllegalAction("No agent is to act.")
        self._move(self.agents[self.game.player].act(self.game.view(self.game.player)))

    @property
    def take_back_terms(self) -> TakeBackTerms:
        """Free while no person has seen a new card. After that it is marked, and needs bots alone to play."""
        history, made = self.history, len(self.record.moves)
        position = next((at for at in reversed(range(made)) if history.players[at] in self.humans), None)
        if self.game.over:
            return TakeBackTerms("refused", "The game is over.")
        if position is None:
            return TakeBackTerms("refused", "There is no move to take back.")
        seat = history.players[position]
        unseen = self.curtain_down and self._just_moved and self.game.player != seat
        covered = self.game.player if unseen else None
        seen = any(
            history.shows_card(person, number)
            for number in range(position + 1, made + 1)
            for person in self.humans
            if person != covered
        )
        shared = len(self.humans) > 1
        if seen and shared:
            return TakeBackTerms("refused", "A new card has been seen, and other people are playing.")
        what = history.narrate((seat + 1) % len(self.seats) if shared else seat, position + 1).text
        if not seen:
            return TakeBackTerms("free", "No new card has been seen.", seat, position, what)
        why = "A new card has been seen, so the record and the review will say that a move was taken back."
        if history.holes and max(history.hole_ends) > position:
            why += f" It reopens {history.presenter.hole_word} {len(history.holes)}."
        return TakeBackTerms("marked", why, seat, position, what)

    def take_back(self) -> TakeBackTerms:
        """Undo the last move by a person and the agents' moves since, or raise `IllegalAction`."""
        if (terms := self.take_back_terms).kind == "refused":
            raise IllegalAction(f"No move can be taken back. {terms.why}")
        self.history.rewind(terms.position, marked=terms.kind == "marked")
        self._just_moved = False
        self.save()
        for index, agent in self.agents.items():
            catch_up(agent, self.history, index)
        return terms

    def _move(self, action: int) -> None:
        player = self.game.player
        self.history.play(action)
        self._just_moved = True
        self.save(durable=self.game.hole_ended)
        for seat, agent in self.agents.items():
            if agent.listens:
                agent.inform(self.game.view(seat), player, self.record.moves[-1])

    def save(self, *, durable: bool = True) -> bool:
        """Whether it worked. A failure warns once and the game goes on: the next save holds every move.

        If the file has gained moves from elsewhere, it is left alone and this game goes on in a new one.
        """
        try:
            with locked(self.path):
                if not self.record.supersedes(self.path):
                    taken, self.path = self.path, another_name(self.path)
                    self.move_notice = f"{taken} was changed elsewhere, so this game goes on in {self.path}."
                    warnings.warn(self.move_notice, stacklevel=2)
                self.record.save(self.path, durable=durable)
        except InputError as error:
            if self.save_error is None:
                warnings.warn(f"{_NOT_SAVED} {error}", stacklevel=2)
            self.save_error = str(error)
        else:
            self.save_error = None
        return self.save_error is None

    @property
    def warning(self) -> str | None:
        """What the players should know about the game's file."""
        return f"{_NOT_SAVED} {self.save_error}" if self.save_error else self.move_notice

    def warm_up(self) -> None:
        """Load the compiled code that later moves need, by playing a hole of another game."""
        history = History(Record(self.rules, self.seats, seed=0))
        game = history.record.game
        for agent in {seat.agent for seat in self.seats if seat.agent and is_built_in(seat.agent)}:
            load_agent(agent, self.rules).act(game.view(game.player))
        for network in (agent for agent in self.agents.values() if agent.self_contained):
            load_agent(network, self.rules).act(game.view(game.player))
        greedy = load_agent("greedy", self.rules)
        while not history.holes and len(history.players) < 500:
            history.play(greedy.act(game.view(game.player)))
