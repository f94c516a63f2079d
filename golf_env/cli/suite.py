"""`golf suite`."""

from golf_env.cli.options import JsonOption, print_json
from golf_env.plumbing.display import Table
from golf_env.suite.results import SuiteResults
from golf_env.suite.self_play_results import SelfPlayResults

_FACTS = ("id", "tests", "encoding", "steps")
_HEADINGS = ("", "tests", "observation", "steps")


def show_suite(as_json: JsonOption = False) -> None:
    """List the benchmark suite's tasks, with the baselines' results."""
    against_greedy, self_play = SuiteResults.shipped(), SelfPlayResults.shipped()
    if as_json:
        more = {f"self_play_{key}": part for key, part in _described(self_play).items()}
        more["self_play"] = more.pop("self_play_tasks")
        print_json(_described(against_greedy, "random", "reference") | more)
        return
    parts = (
        ("Tasks against greedy", "Gymnasium", against_greedy),
        ("Self-play tasks", "PettingZoo", self_play),
    )
    for title, library, results in parts:
        rows = [[it.name, it.tests, it.encoding, f"{it.steps:,}", it.id] for it in results.tasks()]
        print(Table(title, [*_HEADINGS, f"{library} id"], rows).as_text(), results, sep="\n\n", end="\n\n")
    print('To set your own algorithm beside them, give `golf bench` tasks = "suite" or "self-play".')


def _described(results: SuiteResults, *facts: str) -> dict[str, object]:
    about = {task.name: {fact: getattr(task, fact) for fact in (*_FACTS, *facts)} for task in results.tasks()}
    params = {name: baseline.params for name, baseline in results.baselines.items()}
    return results.scores() | {"about": about, "params": params, "machine": results.machine}
