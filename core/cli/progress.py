"""The progress bar in the terminal, on standard error."""

import sys
from typing import NoReturn, Self

from tqdm import tqdm

from ..models.predictions import tally
from ..results.report import Report
from ..words import duration


class Bar:
    """The bar is drawn with the first news, so that a refusal is not printed under an empty bar."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None
        self._said = {""}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            if kind is None:
                self.show("Done", 1)
            self._bar.close()
        if kind is KeyboardInterrupt:
            print("Stopped. The same command picks up from what was finished.", file=sys.stderr)

    def show(self, doing: str, share_done: float) -> None:
        if self._bar is None:
            interval = 0.1 if sys.stderr.isatty() else 10
            style = "{percentage:3.0f}% |{bar:24}| {desc}"
            self._bar = tqdm(desc=doing, total=1000, bar_format=style, mininterval=interval, miniters=0)
        self._bar.set_description_str(doing, refresh=False)
        self._bar.update(round(share_done * 1000) - self._bar.n)

    def show_report(self, report: Report) -> None:
        progress = report.progress
        left = f"{progress.activity or 'Starting'}; about {duration(progress.seconds_left)} left"
        self.show(left, progress.share_done)
        answers = [fold.first_answer for fold in report.folds]
        if (site := report.new_site) and site.draft:
            answers.append(f"{site.about_draft} {tally(site.draft, with_flags=False)}")
        for answer in answers:
            if answer not in self._said:
                self._said.add(answer)
                tqdm.write(answer, sys.stderr)
