"""Past a limit the refusal is quick and small, and within the limits nothing overflows."""

import subprocess
import sys
import textwrap

import pytest

import golf_env

CAPPED = """
    import os, resource, golf_env
    size = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_AS, (size + 2**28,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    with open("huge", "wb") as file:
        file.truncate(2**33)
    open("deep.toml", "w").write("points = " + "[" * 40_000 + "]" * 40_000)
    open("dotted.toml", "w").write("a" + ".a" * 45_000 + " = 1")
    open("quotes.toml", "w").write((chr(34) + chr(92)) * 49_000)
    open("hidden.toml", "w").write(f"a = [{chr(34) * 3}{chr(10)}{chr(34) * 3}, {{a{'.a' * 45_000} = 1}}, '']")
    open("deep.json", "w").write("[" * 2_000_000)
    for attempt in [
        lambda: golf_env.load_rules("huge"),
        lambda: golf_env.load_rules("/dev/zero"),
        lambda: golf_env.load_rules("deep.toml"),
        lambda: golf_env.load_rules("dotted.toml"),
        lambda: golf_env.load_rules("quotes.toml"),
        lambda: golf_env.load_rules("hidden.toml"),
        lambda: golf_env.load_rules(decks=10_000),
        lambda: golf_env.load_rules(deck={"K": 10**12}),
        lambda: golf_env.load_rules({"preset": 16**9_000}),
        lambda: golf_env.load_rules(holes=10**9),
        lambda: golf_env.load_rules(max_turns="1e999999999"),
        lambda: golf_env.load_rules("skip-bo", target=10**9),
        lambda: golf_env.load_agent("huge", "mini"),
        lambda: golf_env.Record.load("huge"),
        lambda: golf_env.Record.load("deep.json"),
        lambda: golf_env.BatchEnv("mini", 10**9),
        lambda: golf_env.BatchEnv(golf_env.load_rules(columns=6), 10**6, encoding="afterstates"),
        lambda: golf_env.evaluate("greedy", "random", games=10**12),
    ]:
        try:
            attempt()
        except golf_env.InputError as error:
            print(len(str(error)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_refusals_under_a_cap_on_memory_and_time(tmp_path):
    command = [sys.executable, "-c", textwrap.dedent(CAPPED)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    lengths = [int(line) for line in result.stdout.split()]
    assert len(lengths) == CAPPED.count("lambda")
    assert max(lengths) < 200


def test_the_largest_totals_are_exact():
    rules = golf_env.load_rules(
        players=8,
        columns=6,
        holes=10_000,
        max_turns=1,
        deck={"K": 146},
        decks=1,
        cancel="none",
        points={"K": 1000},
        block_bonus=1000,
        block_penalty=1000,
    )
    batch = golf_env.BatchEnv(rules, 1, seed=0, reward="score")
    take, replace, hole = [1], [4], 18 * 1000 + 8 * 3 * 1000
    for _ in range(10_000 * 8 - 1):
        batch.step(take)
        batch.step(replace)
    batch.advance([0], take)
    outcome = batch.advance([0], replace)
    assert outcome.done[0]
    assert outcome.rewards.tolist() == [[-hole] * 8]
    assert batch.totals.tolist() == [[hole * 10_000] * 8]
