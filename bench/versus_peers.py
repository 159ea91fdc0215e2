"""Runs the command on the benchmark tables and sets it beside the peers' kept results. Resumable.

python bench/versus_peers.py run --budgets 1 5 --metrics balanced_accuracy
python bench/versus_peers.py report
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
from tables import TARGET, Floats, Table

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


def paired_interval(differences: Floats) -> Floats:
    """The mean, and its 95% bootstrap interval over tables."""
    means = np.random.default_rng(0).choice(differences, (10_000, len(differences))).mean(axis=1)
    return np.array([differences.mean(), *np.quantile(means, [0.025, 0.975])])


def compare(metric: str, ours: pd.Series, theirs: pd.Series) -> str:
    ours, theirs = ours.align(theirs, join="inner")
    wins = f"{(ours < theirs).sum()} of {len(ours)}"
    if metric == "balanced_accuracy":
        mean, low, high = 100 * paired_interval((ours - theirs).to_numpy())
        return f"{mean:+.1f} ({low:+.1f} to {high:+.1f}), {wins}"
    mean, low, high = np.exp(paired_interval(np.log(ours / theirs).to_numpy()))
    return f"{mean:.3f} ({low:.3f} to {high:.3f}), {wins}"


def losses_by_run(results: pd.DataFrame, column: str = "loss") -> pd.DataFrame:
    run = results["tool"] + results["budget"].map(" {:g} s".format)
    return results.assign(run=run).pivot_table(column, "table", "run", sort=False)


def report() -> None:
    own, others = pd.read_csv(RESULT_FILE), pd.read_csv(peers.RESULT_FILE)
    for metric in METRICS:
        ours = losses_by_run(own[own["metric"] == metric].sort_values("budget", kind="stable"))
        theirs = losses_by_run(others[others["metric"] == metric])
        if metric == "balanced_accuracy":
            rescaled = losses_by_run(others[others["metric"] == metric], "loss_over_shares")
            theirs = theirs.join(rescaled.add_suffix(" / shares"))
        everything = ours.join(theirs)
        everything.loc["mean"] = everything.mean()
        summary = {a: {b: compare(metric, ours[a], theirs[b]) for b in theirs} for a in ours}
        print(f"## {metric}\n\n{pd.DataFrame(summary).to_markdown()}\n")
        print(everything.to_markdown(floatfmt=".4g"), end="\n\n")
    every_run = pd.concat([own, others])
    overrun = every_run["seconds"] / every_run["budget"]
    print(
        overrun.groupby([every_run["tool"], every_run["budget"]]).max().rename("worst time/budget")
    )
    print("No better than a constant:\n", own[own["loss"] >= own["constant_loss"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["run", "report"])
    parser.add_argument("--budgets", type=float, nargs="+", default=[1])
    parser.add_argument("--metrics", nargs="+", default=METRICS)
    parser.add_argument("--tables", nargs="+", default=list(tables.index("bench", "paper").index))
    parser.add_argument("--results", type=Path, default=RESULT_FILE)
    arguments = parser.parse_args()
    if arguments.action == "report":
        report()
        return
    for budget in arguments.budgets:
        peers.run_missing(
            "pautoml", measure, arguments.tables, arguments.metrics, budget, arguments.results
        )


if __name__ == "__main__":
    main()
