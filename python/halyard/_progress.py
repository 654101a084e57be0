"""Shows a long run's progress on stderr, and passes on the library's warnings."""

import sys
import time
import warnings
from datetime import timedelta

from halyard._library import News
from halyard.errors import SimulationWarning

QUIET_SECONDS = 2.0  # A call that is over by then shows nothing, unless that was asked for.
SECONDS_BETWEEN_LINES = 30.0  # Where a line cannot be written over.


class Progress:
    """The watcher of a simulation, for one call after another."""

    def __init__(self) -> None:
        self.begin(0, None, False)

    def begin(self, steps: int, time_step: float | None, shown: bool | None) -> None:
        """Without a time step, it is a minimisation. `shown` is as in Simulation.step."""
        self._steps, self._time_step, self._shown = steps, time_step, shown
        self._started = time.monotonic()
        self._next_line = self._started + (0 if shown else QUIET_SECONDS)
        self._open_line = False

    def hear(self, address: int) -> None:
        news = News.from_address(address)
        if news.warning:
            self.end()
            warnings.warn(news.warning.decode(errors="replace"), SimulationWarning, stacklevel=6)
        elif self._shown is not False and sys.stderr and news.steps < self._steps:
            if time.monotonic() >= self._next_line:
                self._show(news)

    def _show(self, news: News) -> None:
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            print(f"\r{self._describe(news):79}", end="", file=sys.stderr, flush=True)
            self._open_line = True
        else:
            print(self._describe(news), file=sys.stderr, flush=True)
            self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES

    def _describe(self, news: News) -> str:
        if self._time_step is None:
            return f"Minimising: step {news.steps}, largest force {news.largest_force:.4g}"
        rate = news.steps / (time.monotonic() - self._started)
        left = timedelta(seconds=round(min((self._steps - news.steps) / rate, 1e12)))
        speed = rate * self._time_step * 86.4
        return f"Step {news.steps} of {self._steps}, {speed:.1f} ns/day, {left} left"

    def end(self) -> None:
        if self._open_line:
            print(f"\r{'':79}\r", end="", file=sys.stderr, flush=True)
        self._open_line = False
