"""A judge that asks a person, in a terminal or a notebook."""

import html
import sys
from typing import Any

import pandas as pd

from .preference import Answer, Question

WORDS: dict[Answer, tuple[str, ...]] = {
    "left": ("l", "left", "1"),
    "right": ("r", "right", "2"),
    "tie": ("t", "tie", "="),
    "skip": ("s", "skip"),
    "undo": ("u", "undo"),
    "stop": ("f", "finish", "q", "quit", "stop"),
}
PROMPT = "[l]eft  [r]ight  [t]ie  [s]kip  [u]ndo  [d]etails  [f]inish > "
SETTLED = "More answers are unlikely to change the choice. You can finish."


def in_notebook() -> bool:
    ipython: Any = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _printable(text: str) -> str:
    """Class names come from the data, and must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def _show(title: str, table: pd.DataFrame, index: bool = True) -> None:
    if in_notebook():
        page = f"<p><b>{html.escape(title)}</b></p>{table.to_html(index=index, escape=True)}"
        # These classes keep MathJax from reading a label's dollar signs as a formula.
        page = f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'
        sys.modules["IPython"].display.display_html(page, raw=True)
        return
    lines = table.to_string(index=index, col_space=0 if index else 34).splitlines()
    print("", *map(_printable, [title, *lines]), sep="\n")


def _show_details(question: Question) -> None:
    sides = {"Left": question.left, "Right": question.right}
    for name, side in sides.items():
        if side.confusion is not None:
            counts = pd.DataFrame(side.confusion, question.classes, question.classes).round()
            _show(f"{name}, on rows held out of training (a line a true class)", counts.astype(int))
    _show("Metrics", pd.DataFrame({name: side.metrics for name, side in sides.items()}).round(4))


def ask(question: Question) -> Answer:
    """Shows the two outcomes and reads the answer with `input`. The end of input finishes."""
    rather = ", ".join(filter(None, ["Which would you rather have", question.denominator]))
    words = pd.DataFrame({"Left": question.left.words, "Right": question.right.words})
    with pd.option_context("display.max_colwidth", None):
        _show(f"Question {question.number}. {rather}?", words, index=False)
    if question.is_settled:
        print(SETTLED)
    while True:
        try:
            reply = input(PROMPT).strip().lower()
        except EOFError:
            return "stop"
        for answer, spellings in WORDS.items():
            if reply in spellings:
                return answer
        if reply in ("d", "details"):
            _show_details(question)
