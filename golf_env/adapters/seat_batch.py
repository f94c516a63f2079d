"""One seat in each of many games: all that the Gymnasium and SB3 environments do, in no library's terms."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from golf_env.adapters import common
from golf_env.adapters.lineup import Lineup
from golf_env.agents import AgentLike
from golf_env.arena import CALLER, Arena
from golf_env.batch import Outcome, as_integers
from golf_env.game import Game
from golf_env.games import DEFAULT_PRESET
from golf_env.games.base import DEFAULT_ENCODING
from golf_env.games.mixed import MixedRules, engine_for_any
from golf_env.games.rng import next_seeds, seed_within, spawn_seeds
from golf_env.plumbing.arrays import Flags, Floats, Indices
from golf_env.plumbing.errors import IllegalAction, InputError
from golf_env.plumbing.settings import MAX_SEED, check_seed, check_whole, choose
from golf_env.positions import BatchEnv

Observations = NDArray[Any]
Infos = dict[str, NDArray[Any]]  # the keys of `SingleSeatEnv`'s info, with a row for each game
Options = Mapping[str, Any] | None

_ROWS = MAX_SEED  # a family of seeds, so that no evaluation deals the games that were trained on
NO_ACTION = -1


class SeatStep(NamedTuple):
    observations: Observations  # where a game ended, of the next one
    rewards: Floats
    done: Flags
    truncated: Flags  # of those done, the ones that were cut short
    infos: Infos
    final_observations: Observations  # a row for each game that ended
    final_infos: Infos  # likewise


class SeatBatch(Arena):
    """docs/environments.md describes the arguments. `step` is `move`, `restart` and `observe` in one."""

    batch_kind: ClassVar[type[BatchEnv]] = BatchEnv

    def __init__(
        self,
        rules: MixedRules = DEFAULT_PRESET,
        num_games: int = 1,
        *,
        opponents: AgentLike = "greedy",
        seat: int | None = None,
        reward: str | None = None,
        shaping: float = 0.0,
        encoding: str = DEFAULT_ENCODING,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        deals: int | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        variants = engine_for_any(SeatBatch, rules, options).variants if options else rules
        batch = self.batch_kind(variants, num_games, reward=reward, encoding=encoding, threads=threads)
        super().__init__(batch, shaping=shaping)
        self.reward = batch.reward
        self.on_illegal = choose("on_illegal", on_illegal, ("forfeit", "replace", "raise"))
        self.render_mode = common.check_render_mode(render_mode)
        self.observation_space = common.observation_space(batch)
        self.action_space = gymnasium.spaces.Discrete(self.rules.num_actions)
        self.lineup = Lineup(batch.engine, opponents, seat)
        self.use_opponents(self.lineup)  # others need a reset
        self.hole_ended = np.zeros(len(batch), bool)  # in the last step
        self.seats = np.zeros(len(batch), np.int64)  # the learner's, in each game
        self._limit = max_episode_steps
        if max_episode_steps is not None:
            self._limit = check_whole("max_episode_steps", max_episode_steps, 1, 10**18)
        self._deals = None if deals is None else check_whole("deals", deals, 0, MAX_SEED)
        self._owed = batch.blank_outcome().rewards[:, 0].copy()  # paid before the learner's first move
        self._scores = np.zeros((len(batch), self.rules.players), np.int32)  # of the last finished hole
        self._lengths = np.zeros(len(batch), np.int64)  # counted only under a limit
        self._illegal = np.zeros(len(batch), bool)  # the learner's last action
        self._played = np.full(len(batch), NO_ACTION)  # for that action

    def __repr__(self) -> str:
        others = ", ".join(agent.name for agent in self.agents)
        games = f"{len(self):,} game{'s' * (len(self) > 1)}"
        return f"{games} of {self.rules.brief()} against {others}, encoding {self.batch.encoding}"

    def reset(
        self, seed: int | Sequence[int | None] | None = None, options: Options | list[Options] = None
    ) -> tuple[Observations, Infos]:
        """Start every game anew. One `seed` stands for its `row_seeds`."""
        batch, count = self.batch, len(self.batch)
        given = self._seeds_in(seed)
        following = next_seeds(batch.seeds).tolist()
        seeds = [after if own is None else own for own, after in zip(given, following, strict=True)]
        decks = list(map(common.deck_in, options if isinstance(options, list) else [options] * count))
        if len(decks) != count:
            raise InputError(f"Expected one dict of options or a list of {count}, not {len(decks)}.")
        for own, deck in zip(seeds, decks, strict=True):
            if deck is not None:  # a bad one is refused while the games in progress are whole
                Game(batch.engine.for_seed(own).rules, 0, deck=deck)
        self._seen = False
        if (first := next((seed for seed in given if seed is not None), None)) is not None:
            self.random = np.random.default_rng(first)
            if self.opponents is self.lineup:
                self.lineup.reseed(self.random)
        self.restart(batch.all_games, np.array(seeds, np.uint64), decks)
        return self.observe()

    def step(self, actions: ArrayLike) -> SeatStep:
        """Move in every game, and start a new one wherever one ends."""
        rewards, terminated, truncated = self.move(actions)
        done = terminated | truncated
        ended = np.flatnonzero(done)
        final = self._describe(ended) if len(ended) else None
        self.restart(ended)
        observations, infos = self.observe()
        final = final or (observations[:0], {key: values[:0] for key, values in infos.items()})
        return SeatStep(observations, rewards, done, truncated, infos, *final)

    def move(self, actions: ArrayLike, resting: Flags | None = None) -> tuple[Floats, Flags, Flags]:
        """The learner's move in each game that is not `resting`, and the replies. Call `observe` next.

        It gives the learner's rewards, terminations and truncations. If an action raises, no game moves.
        """
        self.require_games("step")
        batch = self.batch
        moves = np.ones(len(batch), bool) if resting is None else ~resting
        actions = as_integers(actions, len(batch), "action", IllegalAction)
        if self.before_steps:
            self.before_steps(int(moves.sum()))
        illegal = self._find_illegal(actions, moves)
        if self.on_illegal == "replace" and illegal.any():
            positions = batch.positions(np.flatnonzero(illegal))
            actions[illegal] = positions.random_actions(int(self.random.integers(2**63)))
        forfeits = illegal & (self.on_illegal == "forfeit")
        moves &= ~forfeits
        outcome = self.play(batch.all_games if moves.all() else np.flatnonzero(moves), actions[moves])
        self._illegal, self._played = illegal, np.where(moves, actions, NO_ACTION)
        self._collect(outcome)
        for game in np.flatnonzero(forfeits).tolist():
            self._owed[game] += self._forfeit(game)
        rewards, self._owed = self._owed, np.zeros_like(self._owed)
        self.hole_ended, truncated = outcome.hole_ended, np.zeros(len(batch), bool)
        if self._limit:
            self._lengths += moves
            truncated = moves & (self._lengths >= self._limit) & ~outcome.done
        return rewards, outcome.done | forfeits, truncated

    def restart(self, games: Indices, seeds: ArrayLike | None = None, decks: Sequence[Any] = ()) -> None:
        """`deal`, with the learner's account begun afresh. Call `observe` next."""
        if len(games):
            self._owed[games] = self._scores[games] = self._lengths[games] = 0
            self._illegal[games], self._played[games] = False, NO_ACTION
            outcome = self.deal(games, seeds, decks)
            self.seats = (self.seating == CALLER).argmax(axis=1)
            self._collect(outcome)

    def observe(self) -> tuple[Observations, Infos]:
        observations, infos = self._describe(self.batch.all_games)
        self._masks, self._seen = infos["action_mask"].astype(bool), True
        if self.render_mode == "human":
            self.render()
        return observations, infos

    def action_masks(self) -> Flags:
        self.require_games("action_masks")
        return self._masks.copy()

    def render(self, games: Sequence[int] | None = None) -> list[common.Frame]:
        self.require_games("render")
        batch, seeds, frames = self.batch, self.batch.seeds, []
        for game in range(len(batch)) if games is None else games:
            view = batch.view(game, self.seats[game])
            names = [
                "learner" if index == CALLER else self.agents[index].name for index in self.seating[game]
            ]
            frames.append(common.render(batch.engine.for_seed(seeds[game]), view, self.render_mode, names))
        return frames

    def state_dict(self) -> dict[str, Any]:
        own = {"owed": self._owed.copy(), "scores": self._scores.copy(), "lengths": self._lengths.copy()}
        return super().state_dict() | own

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self._owed[:], self._scores[:] = state["owed"], state["scores"]
        self._lengths[:] = state.get("lengths", 0)
        self.seats = (self.seating == CALLER).argmax(axis=1)
        self.observe()

    def require_games(self, call: str) -> None:
        if not self._seen:
            raise common.reset_needed(call)

    def row_seeds(self, seed: int) -> list[int]:
        """The list that one seed stands for. No two seeds share a deal."""
        seed, count = check_seed(seed), len(self.batch)
        if self._deals is None:
            return list(map(int, spawn_seeds(seed_within(_ROWS, seed), count)))
        return [(seed + game) & MAX_SEED for game in range(count)]  # `deals` hashes each with its row

    def _seeds_in(self, seed: Any) -> list[int | None]:
        count = len(self.batch)
        if seed is None:
            return [None] * count
        if not isinstance(seed, list | tuple) and np.ndim(seed) == 0:
            seed = self.row_seeds(seed)
        if len(seed) != count:
            raise InputError(f"Expected one seed or a list of {count}, not {len(seed)}.")
        seeds = [None if each is None else check_seed(each) for each in seed]
        if self._deals is None:
            return seeds
        # Each row has a family of its own, so that the rows of neighbouring seeds do not coincide.
        return [
            None if each is None else seed_within(seed_within(self._deals, game), each)
            for game, each in enumerate(seeds)
        ]

    def _collect(self, outcome: Outcome) -> None:
        if self.shaping or outcome.hole_ended.any():
            self._owed += outcome.rewards[self.batch.all_games, self.seats]
            self._scores[outcome.hole_ended] = outcome.scores[outcome.hole_ended]

    def _find_illegal(self, actions: Indices, moves: Flags) -> Flags:
        """What lies outside the action space is a bug in the caller, and is left for the batch to refuse."""
        actions = actions * moves
        if self.on_illegal == "raise" or actions.view(np.uint64).max() >= self.rules.num_actions:
            return np.zeros_like(moves)
        return moves & ~self._masks[self.batch.all_games, actions]

    def _forfeit(self, game: int) -> float:
        """No more than the rest of the game would have paid, however it went."""
        state = self.batch.engine.fields(self.batch.states[game])
        worst = self.batch.engine.for_seed(int(state["seed"])).worst(int(state["hole"]))
        return float(getattr(worst, self.reward) + self.shaping * worst.lead)

    def _describe(self, games: Indices) -> tuple[Observations, Infos]:
        batch, seats = self.batch, self.seats[games]
        observations, masks = batch.positions(games, seats).observe(batch.encoding)
        fields = batch.engine.fields(batch.states)
        named = {"played_action": self._played[games]} if self.on_illegal == "replace" else {}
        return observations, named | {
            "action_mask": masks,
            "illegal_action": self._illegal[games],
            "seat": seats,
            "hole": fields["hole"][games].astype(np.int64),
            "score": self._scores[games, seats].astype(np.int64),
            "total": fields["totals"][games, seats].astype(np.int64),
        }


def infos_by_game(infos: Infos) -> list[dict[str, Any]]:
    """Filling the dicts key by key is over twice as quick as making each whole."""
    by_game: list[dict[str, Any]] = [{} for _ in range(len(infos["seat"]))]
    for key, values in infos.items():
        for info, value in zip(by_game, values.tolist() if values.ndim == 1 else values, strict=True):
            info[key] = value
    return by_game
