"""`golf suite`."""

from golf_env import suite
from golf_env.cli.options import JsonOption, print_json
from golf_env.plumbing.display import Table
from golf_env.suite.results import shipped_results

_FACTS = ("id", "tests", "encoding", "steps", "random", "reference")


def show_suite(as_json: JsonOption = False) -> None:
    """List the benchmark suite's tasks, with the baselines' results."""
    tasks, results = [suite.task(name) for name in suite.tasks()], shipped_results()
    if as_json:
        about = {task.name: {fact: getattr(task, fact) for fact in _FACTS} for task in tasks}
        params = {name: baseline.params for name, baseline in results.baselines.items()}
        print_json(results.scores() | {"about": about, "params": params, "machine": results.machine})
        return
    rows = [[task.name, task.tests, task.encoding, f"{task.steps:,}", task.id] for task in tasks]
    print(Table("Tasks", ["", "tests", "observation", "steps", "Gymnasium id"], rows).as_text(), end="\n\n")
    print(results if results.baselines else "No baseline's results come with this copy.")
    print('\nTo set your own algorithm beside them, give `golf bench` a config with tasks = "suite".')
