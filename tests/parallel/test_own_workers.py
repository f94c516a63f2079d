"""Games are the same in a user's own processes and threads."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

import golf_env


def play(preset):
    batch, agent = golf_env.BatchEnv(preset, 64, seed=1), golf_env.load_agent("greedy", preset)
    for _ in range(300):
        out = batch.step(agent.act_batch(batch.positions()))
    return out.observation.tobytes()


PRESETS = ["nine-card", "skip-bo"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]
)
def test_child_processes_play_the_same(method):
    expected = [play(preset) for preset in PRESETS]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(play, PRESETS) == expected


def test_threads_play_the_same():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(play, PRESETS * 4)) == [play(preset) for preset in PRESETS] * 4
