"""The CSV files."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from golf_training.benchmark.job import Table
from golf_training.benchmark.reporting.results import BenchResult, labels


def csv_files(result: BenchResult) -> dict[str, str]:
    point = ["algorithm", "rules", "seed", "job", "steps", "seconds", *result.kind.metrics]
    final = [*point, "observation", "agent"]
    average = ["algorithm", "rules", "metric", "runs", "value" if result.tasks else "iqm", "low", "high"]
    jobs = [labels(job) | vars(run) | {"curve": [*map(vars, run.curve)]} for job, run in result.finished]
    jobs += result.shipped_jobs()
    tables = {
        "results.csv": (final, [job | job["curve"][-1] for job in jobs]),
        "curves.csv": (point, [job | each for job in jobs for each in job["curve"]]),
        "summary.csv": (average, result.summary()),
    }
    facts = ["shipped"] if result.tasks else ["vs"]
    taken = {*final, *average, *facts}

    def described(row: Table, columns: list[str]) -> Table:
        name = row["algorithm"]
        row = row | {"shipped": name in result.shipped, "vs": result.kind.vs.name}
        params = result.hyperparameters(name, row["rules"]).items()
        own = {f"params.{key}" if key in taken else key: value for key, value in params}
        return {column: row.get(column) for column in [*columns, *facts]} | own

    pair = ["algorithm", "over", "rules", "metric", "seeds", "value", "low", "high"]
    return {"pairs.csv": _as_csv(pair, result.differences())} | {
        name: _as_csv([*columns, *facts], [described(row, columns) for row in rows])
        for name, (columns, rows) in tables.items()
    }


def _as_csv(columns: list[str], rows: Sequence[Table]) -> str:
    """Any other keys of the rows follow `columns`."""
    columns = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    text = io.StringIO()
    cells: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    csv.writer(text).writerows(map(_inert, row) for row in cells)
    return text.getvalue().encode(errors="backslashreplace").decode()


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless a quote comes first."""
    if isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell[:1] in ("\t", "\r")):
        return f"'{cell}"
    return json.dumps(cell) if isinstance(cell, list | dict) else cell
