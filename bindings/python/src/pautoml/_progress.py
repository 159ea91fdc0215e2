"""The progress bar."""

import math
import sys

from tqdm import tqdm

from .asking import in_notebook
from .jobs import Progress
from .preference import Answer, Judge, Question
from .search import Watcher

# Quick work shows no bar.
DELAY_SECONDS = 1.0


class Bar:
    """Watches a search on behalf of `watcher`, and steps aside for questions."""

    def __init__(self, verbose: bool | None, title: str, watcher: Watcher | None = None) -> None:
        is_seen = in_notebook() or (sys.stderr is not None and sys.stderr.isatty())
        self._is_shown = is_seen if verbose is None else bool(verbose)
        self._delay = 0 if verbose else DELAY_SECONDS
        self._title, self._watcher = title, watcher
        self._bar: tqdm | None = None

    def __call__(self, progress: Progress) -> bool | None:
        if self._is_shown and progress.seconds >= self._delay:
            if self._bar is None:
                layout = "{desc} {percentage:3.0f}%|{bar}|{postfix}"
                self._bar = tqdm(
                    desc=self._title, total=1, bar_format=layout, leave=False, miniters=0
                )
            best = "" if math.isnan(progress.best_loss) else f", best loss {progress.best_loss:.4g}"
            self._bar.postfix = f"{progress.seconds:.0f} s, {progress.trials} trials{best}"
            self._bar.update(progress.share - self._bar.n)
        return self._watcher(progress) if self._watcher is not None else None

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def hidden_from(self, judge: Judge) -> Judge:
        def answer(question: Question) -> Answer:
            self.close()
            return judge(question)

        return answer
