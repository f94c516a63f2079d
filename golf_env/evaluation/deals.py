"""Playing a table of agents on a range of deals. This is the unit of work that a back end runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.agents import BUILT_IN, Agent, AgentLike, load_agent
from golf_env.agents.copies import copy_with_own_draws
from golf_env.agents.custom import CustomAgent
from golf_env.agents.per_seat import PerSeatAgent
from golf_env.agents.pool import Pool, PoolAgent
from golf_env.arena import Arena
from golf_env.batch import Outcome
from golf_env.evaluation.luck_correction import Luck, LuckMeter, ValueFunction
from golf_env.evaluation.refit import Refit
from golf_env.games.base import Rules
from golf_env.games.margin import margins
from golf_env.games.rng import spawn_seeds
from golf_env.parallel.jobs import Backend, JobFailure, Outcomes
from golf_env.parallel.threaded import ThreadBackend, other_jobs, stop_if_abandoned
from golf_env.parallel.user_code import UserCode
from golf_env.plumbing.arrays import Bytes, Indices
from golf_env.plumbing.settings import as_name
from golf_env.plumbing.threads import usable_threads
from golf_env.positions import BatchEnv, Positions

GAMES_PER_JOB = 1024
_BOTS = ("greedy", "random")  # their mistakes leave so much noise that a hurried judge of luck adds little
_RETRIES = 2  # of a job whose worker died


@dataclass(frozen=True)
class DealsJob:
    """`lineup` gives each place at the table its index in `agents`. Every deal is played once per seat."""

    rules: Rules
    agents: tuple[AgentLike, ...]
    lineup: tuple[int, ...]
    value: ValueFunction | None
    seed: int
    first_deal: int
    deals: int
    keep_moves: bool = False
    threads: int = 1  # for its built-in agents and its luck, less one for each other job that is running
    is_copy: bool = False  # it was sent to a worker, and so were its agents

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"is_copy": True}


class PlayedGame(NamedTuple):
    seed: int
    agents: list[int]  # by seat
    actions: list[int]


class DealsResult(NamedTuple):
    """The arrays are per hole, and indexed by deal, by the seat of place 0, and by place."""

    margins: NDArray[np.float64]
    luck: NDArray[np.float64]
    scores: NDArray[np.float64]
    wins: NDArray[np.float64]  # per game: a shared win counts as its share
    holes: int
    timed_out: int  # holes that ran into the turn limit
    games: list[PlayedGame]  # if the job keeps moves


class _Ledger(Arena):
    """A job's games, with an account of the luck in every move and of the holes that time out."""

    def __init__(self, job: DealsJob) -> None:
        players = job.rules.players
        batch = BatchEnv(job.rules, job.deals * players, 0, reward="margin", threads=job.threads)
        batch.restart(batch.all_games, spawn_seeds(job.seed, job.deals, job.first_deal).repeat(players))
        super().__init__(batch, [_Accountable(job, index) for index in range(len(job.agents))])
        has_bot = any(agent.name in _BOTS for agent in self.agents)
        self._meter = None if job.value is None else LuckMeter(job.rules, job.value, hurried=has_bot)
        self._refit, self._threads = None, job.threads
        if self._meter and (network := self._meter.network):
            inputs = batch.engine.encoding(network.info.encoding).layout.slices["now"].stop
            self._refit = Refit(len(self), players, inputs)
        self._luck, self.timed_out = np.zeros((len(self), players)), 0
        self.moves: list[list[int]] = [[] for _ in range(len(self) * job.keep_moves)]
        if self._meter:
            self._account(self._meter.of_deals, batch.all_games, batch.states)

    def advance(self, games: Indices, actions: ArrayLike) -> Outcome:
        stop_if_abandoned()
        self.batch.threads = max(self._threads - other_jobs(), 1)
        states, actions = self.batch.states, np.asarray(actions)
        before = states[games] if self._meter else None
        outcome = super().advance(games, actions)  # first, because it checks the actions
        self.timed_out += int(self.batch.engine.fields(states)["timed_out"][games[outcome.hole_ended]].sum())
        if self._meter and before is not None:
            self._meter.threads, dealt = self.batch.threads, games[outcome.hole_ended & ~outcome.done]
            of_moves = partial(self._meter.of_moves, actions=actions.astype(np.int64))
            self._account(of_moves, games, before, outcome.rewards)
            self._account(self._meter.of_deals, dealt, states[dealt])
        if self.moves:
            for game, action in zip(games.tolist(), actions.tolist(), strict=True):
                self.moves[game].append(action)
        return outcome

    def luck(self) -> Luck:
        """Of the finished games."""
        holes = int(self.batch.field("hole").max())
        return self._luck + (self._refit.missed_luck(holes) if self._refit else 0)

    def _account(self, measure: Callable[..., Luck], games: Indices, states: Bytes, rewards: Any = 0) -> None:
        """`states` has a row for each of the `games`."""
        holes, refit = self.batch.engine.fields(states)["hole"].astype(np.int64), self._refit
        luck = measure(states, np.arange(len(games)), watch=refit and partial(refit.note_cards, games, holes))
        self._luck[games] += luck
        if refit:
            refit.note_points(games, holes, rewards - luck)


class _Accountable(Agent):
    """One of a job's agents. Whatever it raises is marked with its index, for `culprit` to read."""

    def __init__(self, job: DealsJob, index: int) -> None:
        self._index = index
        with self._marking():
            self._agent = _load_for(job, index)
        super().__init__(self._agent.name, job.rules)
        self.listens = self._agent.listens

    def act_batch(self, positions: Positions) -> Indices:
        with self._marking():
            return self._agent.act_batch(positions)

    def inform_batch(self, positions: Positions, players: Indices, actions: Indices) -> None:
        with self._marking():
            self._agent.inform_batch(positions, players, actions)

    @contextmanager
    def _marking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            vars(error)["agent_index"] = self._index  # which survives the trip from a worker
            raise


def _load_for(job: DealsJob, index: int) -> Agent:
    """Copies of one object draw apart, whether they are in different jobs or on two sides of a table."""
    given, seeds = job.agents[index], np.random.default_rng([job.seed, job.first_deal, index])
    if job.is_copy and (isinstance(given, Pool) or (isinstance(given, Agent) and not given.self_contained)):
        given = copy_with_own_draws(given, seeds.spawn(1)[0])
    agent = load_agent(given, job.rules, (job.seed + job.first_deal) % 2**64)
    return agent.seeded(int(seeds.integers(2**63))) if isinstance(agent, PerSeatAgent | PoolAgent) else agent


def culprit(error: BaseException | None) -> int | None:
    """The index in its job's `agents` of the one that raised `error`, if that is known."""
    return getattr(error, "agent_index", None)


def _seats_of_places(job: DealsJob) -> Indices:
    """By game and place. Place 0 takes each seat in turn, and the others' order is drawn for each deal."""
    players = job.rules.players
    order = np.tile(np.arange(players), (job.deals, 1))
    np.random.default_rng([job.seed, job.first_deal]).permuted(order[:, 1:], axis=1, out=order[:, 1:])
    return ((order[:, None, :] + np.arange(players)[:, None]) % players).reshape(-1, players)


def play_deals(job: DealsJob) -> DealsResult:
    arena = _Ledger(job)
    batch, seats = arena.batch, _seats_of_places(job)
    np.put_along_axis(arena.seating, seats, np.array(job.lineup), axis=1)
    arena.play_agents(batch.all_games)

    players, holes = job.rules.players, batch.field("hole")[:, None]
    totals = batch.totals.astype(np.int64)
    merits = -totals if job.rules.lowest_wins else totals
    winners = merits == merits.max(axis=1, keepdims=True)

    def by_place(by_seat: NDArray[Any]) -> NDArray[np.float64]:
        return np.take_along_axis(by_seat, seats, axis=1).reshape(job.deals, players, players)

    played = zip(batch.seeds.tolist(), arena.seating.tolist(), arena.moves, strict=False)
    return DealsResult(
        margins=by_place(margins(merits) / holes),
        luck=by_place(arena.luck() / holes),
        scores=by_place(totals / holes),
        wins=by_place(winners / winners.sum(axis=1, keepdims=True)),
        holes=int(holes.sum()),
        timed_out=arena.timed_out,
        games=[PlayedGame(*game) for game in played],
    )


def play_jobs(jobs: Sequence[DealsJob], backend: Backend) -> Outcomes[DealsResult]:
    """As `backend.run`, but a job whose worker died is tried again: that is seldom its agents' fault."""
    waiting = list(range(len(jobs)))
    for retries_left in range(_RETRIES, -1, -1):
        running, waiting = waiting, []
        for place, result in backend.run(play_deals, [jobs[index] for index in running]):
            if retries_left and isinstance(result, JobFailure) and result.worker_died:
                waiting.append(running[place])
            else:
                yield running[place], result
        if not waiting:
            return


def portable(given: AgentLike, loaded: Agent) -> AgentLike:
    """An agent as a job carries it: a file by value, and a name as a name, so that each job seeds its own."""
    if isinstance(loaded, PoolAgent) and not isinstance(given, str):
        return Pool(map(portable, loaded.pool.members, loaded.members), loaded.pool.weights)
    if not isinstance(given, str) or loaded.self_contained:
        return loaded
    return UserCode(given) if isinstance(loaded, CustomAgent | PoolAgent) else given


def default_backend(jobs: Sequence[DealsJob]) -> Backend | None:
    """A thread for each core, if there are jobs for several and all that take part in them can share."""
    threads = min(usable_threads(), len(jobs))
    can_share = all(_can_share(player) for job in jobs for player in (*job.agents, job.value))
    return ThreadBackend(threads) if threads > 1 and can_share else None


def _can_share(player: object) -> bool:
    if isinstance(player, Pool):
        return all(map(_can_share, player.members))
    if isinstance(player, str):  # each job loads its own, which for `optimal` could mean solving the game
        return as_name(player) in BUILT_IN.keys() - {"optimal"}
    return player is None or (isinstance(player, Agent) and player.thread_safe)


def deal_ranges(deals: int, players: int) -> list[tuple[int, int]]:
    """The first deal and the number of deals of each job. They do not depend on the back end."""
    size = GAMES_PER_JOB // players
    return [(first, min(size, deals - first)) for first in range(0, deals, size)]
