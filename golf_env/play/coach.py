"""The legal moves, ranked from what one seat knows."""

import functools
import threading
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from golf_env.agents import Agent, AgentLike, NetworkAgent, load_agent
from golf_env.agents.base import GreedyAgent, require_turn
from golf_env.agents.champions import SolvedChampion, champion_path, options_apart
from golf_env.agents.players.generalist import strange_options
from golf_env.agents.players.optimal import MixedAgent
from golf_env.agents.players.search import Expectimax
from golf_env.evaluation.luck_correction import find_value_network
from golf_env.game import Game
from golf_env.games import RulesLike, load_rules
from golf_env.play.history import History
from golf_env.play.presenters import presenter_for
from golf_env.play.presenters.card_words import mid_sentence
from golf_env.play.recall import has_shown_memory, retrace
from golf_env.play.units import POINTS, Unit, unit_of
from golf_env.plumbing.arrays import Floats, Indices
from golf_env.plumbing.errors import InputError
from golf_env.positions import Positions


@dataclass(frozen=True)
class RankedMove:
    """`points` and `loss` are None where the coach gives only a ranking."""

    action: int
    text: str
    points: float | None  # the mover's expected margin over the others from the hole, or its chance in %
    loss: float | None  # how much less that is than after the best move
    # Facts of the position that follow "This move". They are not the judge's own reasons.
    reason: str = field(default="", compare=False)

    def figures(self, unit: Unit | None, with_loss: bool = True) -> list[str]:
        """The cells under the unit's `headings`."""
        return [unit.worth.format(self.points), unit.of_loss(self.loss or 0) * with_loss] if unit else []


_retracing = threading.Lock()  # a coach may serve several tables, and its agent follows one game


class Coach:
    """Judges with `agent`. Without one: the champion, else the first of `others` with scores, else greedy.

    `name` is the judge, `unit` is None if it only ranks, and `description` tells the user both.
    """

    def __init__(
        self, rules: RulesLike, agent: AgentLike | None = None, others: Iterable[Agent] = (), **options: Any
    ) -> None:
        rules = load_rules(rules, **options)
        self.rules, self._presenter = rules, presenter_for(rules)
        if agent is None:
            scorers = (other for other in others if other.has_scores)
            agent = "champion" if champion_path(rules) else next(scorers, "greedy")
        self.agent = load_agent(agent, rules)
        self.name = self.agent.name
        greedy = isinstance(self.agent, GreedyAgent)
        self._by_costs = greedy and self._presenter.greedy_basis is not None
        self._picks_one = greedy and not self._by_costs
        self.unit = POINTS if self._by_costs else unit_of(self.agent)
        game = Game(rules, seed=0)
        view = game.view(game.player)  # so that the first real hint does not wait for compiled code
        scores = self._scores_of(view)
        self._remembers = has_shown_memory(self.agent)
        self.ranked(view, scores)

    def __repr__(self) -> str:
        return f"<Coach {self.name}>"

    @property
    def description(self) -> str:
        if self._picks_one:
            return "Judged by greedy, a simple bot that picks one move and does not rank the others."
        if self._by_costs:
            return f"Judged by greedy's costs. {self._presenter.greedy_basis}"
        basis = self.unit.basis if self.unit else "which gives only a ranking and no points"
        return f"Judged by {self.name}, {basis}.{self.doubt}"

    @property
    def doubt(self) -> str:
        """A sentence to follow any account of the judge, if it may not be trusted under these rules."""
        agent = self.agent.champion if isinstance(self.agent, Expectimax) else self.agent
        any_rules = isinstance(agent, NetworkAgent) and agent.info.any_rules
        if any_rules and (strange := strange_options(self.rules)):
            return f" It is unsure, since it can play badly with {strange}."
        apart = options_apart(agent.trained_rules or self.rules, self.rules)
        return " It was trained on other rules." if apart else ""

    @functools.cached_property
    def value_network(self) -> NetworkAgent | None:
        """What a review measures luck with."""
        return find_value_network(self.rules, [self.agent])

    def judge_of(self, view: Any) -> "Coach":
        """Itself, unless the champion is a solution and the view lacks the history which that needs."""
        if isinstance(self.agent, SolvedChampion):
            try:
                self.agent.solution.scores(self.agent.position(view))
            except InputError:
                return Coach(self.rules, "generalist")
        return self

    def mixes_in(self, view: Any, action: int) -> bool:
        """Whether the judge is a solution that makes this move at times, whatever it scores."""
        agent = self.agent
        return isinstance(agent, MixedAgent) and agent.solution.mixes_in(agent.position(view))[0, action]

    def scores(self, positions: Positions) -> Floats:
        """A score for each action of the seats to act, and minus infinity for the illegal ones."""
        agent = self.agent
        if self._by_costs:
            scores = np.array([self._presenter.greedy_scores(view) for view in positions.views()])
        else:
            scores = agent.scores(positions) if agent.has_scores else agent.probabilities(positions)
        masks = positions.action_masks()
        return np.where(masks != 0, scores.reshape(masks.shape), -np.inf).astype(np.float32)

    def scores_in(self, history: History, positions: Indices) -> Floats:
        """As `scores`, for those positions of a game."""
        if not self._remembers:
            return self.scores(history.positions(positions))
        scores = np.empty((len(history.record.moves), self.rules.num_actions), np.float32)
        movers, agent = np.array(history.players[:-1]), self.agent
        judged: list[Floats] = []

        def judge(view: Any) -> None:
            judged.append(self._scores_of(view))
            if agent.has_scores or agent.states_probabilities:  # otherwise it has just been made to move
                agent.act(view)

        for seat in set(movers.tolist()):
            with _retracing:
                retrace(agent, history, seat, judge)
            scores[movers == seat] = judged
            judged.clear()
        return scores[positions]

    def rank(
        self, view: Any, history: History | None = None, names: Sequence[str] | None = None
    ) -> list[RankedMove]:
        """The legal moves of the seat whose view this is, best first. `history` led to that view."""
        require_turn(view)
        names = history.record.names if history else names
        if not self._remembers:
            return self.ranked(view, self._scores_of(view), names=names)
        if history is None:
            raise InputError(f"{self.name} remembers, so to judge a view it needs the history of the game.")
        with _retracing:
            retrace(self.agent, history, view.seat)
            return self.ranked(view, self._scores_of(view), names=names)

    def _scores_of(self, view: Any) -> Floats:
        scores: Floats = self.scores(self.agent.position(view))[0]
        return scores

    def _choice_in(self, view: Any) -> int:
        return int(self._scores_of(view).argmax())

    def ranked(
        self, view: Any, scores: Floats, played: int | None = None, names: Sequence[str] | None = None
    ) -> list[RankedMove]:
        """As `rank`, from a row of `scores`. Of moves with one effect it lists `played`, or the best."""
        alike: dict[Hashable, int] = {}
        for action in sorted(view.legal_actions, key=lambda action: -scores[action]):
            if (effect := self._presenter.effect(view, action)) not in alike or action == played:
                alike[effect] = action
        actions = [
            action
            for place, action in enumerate(alike.values())
            if not self._picks_one or not place or action == played
        ]
        names = [*map(mid_sentence, names or (f"player {seat + 1}" for seat in range(self.rules.players)))]
        # A memory would be misled by a move that was never made.
        reasons = self._presenter.reasons(view, actions, names, None if self._remembers else self._choice_in)
        scale = self.unit.per_score if self.unit else 1
        best, moves = scale * float(scores.max()), []
        for action, reason in zip(actions, reasons, strict=True):
            points = scale * float(scores[action])
            worth, loss = (round(points, 3) + 0.0, round(best - points, 3)) if self.unit else (None, None)
            moves.append(RankedMove(action, self._presenter.describe(view, action), worth, loss, reason))
        return moves
