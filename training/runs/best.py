"""Which of a run's checkpoints is `best`: the latest, unless an earlier one beats it beyond doubt."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from golf_env import InputError, evaluate
from golf_env.evaluation.best_response import NotExact
from golf_env.evaluation.match import Evaluation
from golf_training.runs.checkpoint import Checkpoint
from golf_training.runs.folder import RunFolder, open_or_warn

_TRIAL_GAMES, _DECIDING_GAMES = 50, 400


def choose_best(
    folder: RunFolder,
    latest: Checkpoint,
    snapshots: Iterable[Checkpoint],
    finished: bool,
    signals: Sequence[int] = (),
) -> None:
    """It follows from the checkpoints alone, so a run that was stopped on the way ends with the same."""
    so_far = open_or_warn(folder.best) if folder.best.exists() else None
    # The best so far competes too if it was a snapshot, since that may have been cleared away.
    kept = [*([so_far] if so_far and so_far.figures else []), *snapshots]
    by_steps = {each.steps: each for each in kept if each.path.exists()}
    latest = by_steps.pop(latest.steps, latest)
    earlier = [by_steps[steps] for steps in sorted(by_steps, reverse=True)]
    judge = _least_exploitable if latest.config.problem.exact else _head_to_head
    try:
        best = judge(latest, earlier, finished, signals) if earlier else latest
    except InputError as error:  # no reason to end a run
        warnings.warn(f"{folder.best} could not be chosen again. {error}", stacklevel=2)
        return
    if best.path != folder.best:
        best.copy_to(folder.best)
    if not signals:  # or else the choice may have been cut short
        folder.choosing.unlink(missing_ok=True)


def _head_to_head(
    latest: Checkpoint, earlier: list[Checkpoint], finished: bool, signals: Sequence[int]
) -> Checkpoint:
    """Short trials pick one challenger. Its match is on fresh deals, so their number cannot flatter it."""
    earlier = sorted(earlier, key=lambda each: -each.headline.mean if each.headline else 0)
    if not finished:  # only the one with the best figure is tried, and only if the latest may have fallen
        reach = latest.headline.interval[1] if latest.headline else -math.inf
        earlier = [each for each in earlier[:1] if each.headline and each.headline.mean > reach]
    if not earlier:
        return latest
    config, holder = latest.config, latest.player()
    seed = config.problem.seeds(config.seed).periodic

    def match(challenger: Checkpoint, games: int, deals: int) -> Evaluation:
        return evaluate(challenger.player(), holder, config.rules, games=games, seed=seed ^ deals)

    leads = [match(each, _TRIAL_GAMES, 1).edge.mean for each in _until_stopped(earlier, signals)]
    challenger = earlier[leads.index(max(leads))]
    wins = max(leads) > 0 and match(challenger, _DECIDING_GAMES, 2).verdict == "better"
    return challenger if wins else latest


def _least_exploitable(
    latest: Checkpoint, earlier: list[Checkpoint], finished: bool, signals: Sequence[int]
) -> Checkpoint:
    """Those that the run did not measure are measured at its end."""
    everyone, problem = {each.steps: each for each in [latest, *earlier]}, latest.config.problem
    figures = {steps: each.headline.mean for steps, each in everyone.items() if each.headline}
    unmeasured = [each for each in everyone.values() if finished and not each.headline]
    with suppress(NotExact):
        for each in _until_stopped(unmeasured, signals):
            figures[each.steps] = problem.measure(each.player(), 0, 0).figures[problem.headline].mean
    return everyone[min(figures, key=figures.__getitem__, default=latest.steps)]


def _until_stopped(checkpoints: list[Checkpoint], signals: Sequence[int]) -> Iterator[Checkpoint]:
    """The first, and the others while there is no signal."""
    return (each for place, each in enumerate(checkpoints) if not (place and signals))
