"""Runs the command on the benchmark tables, as peers.py runs the others. Resumable.

python bench/versus_peers.py --budgets 1 5 --metrics balanced_accuracy
"""

import argparse
import io
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import peers
import tables
from tables import TARGET, Table

COMMAND = tables.ROOT / "build" / "bin" / "pautoml"
RESULT_FILE = tables.RESULTS / "pautoml.csv"
METRICS = ["balanced_accuracy", "log_loss", "rmse"]


def command(*arguments: object) -> str:
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def write_split(table: Table, folder: Path) -> None:
    table.train.to_csv(folder / "train.csv", index=False)
    table.test.drop(columns=TARGET).to_csv(folder / "test.csv", index=False)


def predict(folder: Path, *options: str) -> pd.DataFrame:
    output = command("predict", folder / "model", folder / "test.csv", *options)
    return pd.read_csv(io.StringIO(output))


def constant_loss(table: Table, metric: str) -> float:
    train, truth = table.train[TARGET], table.test[TARGET]
    if metric == "rmse":
        return tables.rmse(truth, np.full(len(truth), train.mean()))
    if metric == "log_loss":
        return float(-np.log(truth.map(train.value_counts(normalize=True))).mean())
    return float(1 - 1 / truth.nunique())


def measure(table: Table, metric: str, budget: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_split(table, folder)
        task = "classification" if table.is_classification else "regression"
        options = ["--target", TARGET, "--task", task, "--metric", metric, "--budget", budget]
        start = time.perf_counter()
        command("fit", folder / "train.csv", *options, "-o", folder / "model")
        seconds = round(time.perf_counter() - start, 3)
        truth = table.test[TARGET]
        if metric == "log_loss":
            loss = tables.log_loss(truth, predict(folder, "--proba"))
        elif metric == "rmse":
            loss = tables.rmse(truth, predict(folder)["prediction"].to_numpy())
        else:
            loss = tables.balanced_error(truth, predict(folder)["prediction"])
    return {"seconds": seconds, "loss": loss, "constant_loss": constant_loss(table, metric)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budgets", type=float, nargs="+", default=[1])
    parser.add_argument("--metrics", nargs="+", default=METRICS)
    parser.add_argument("--tables", nargs="+", default=list(tables.index("bench", "paper").index))
    parser.add_argument("--results", type=Path, default=RESULT_FILE)
    arguments = parser.parse_args()
    for budget in arguments.budgets:
        peers.run_missing(
            "pautoml", measure, arguments.tables, arguments.metrics, budget, arguments.results
        )


if __name__ == "__main__":
    main()
