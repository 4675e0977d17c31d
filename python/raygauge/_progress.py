"""Notes and progress on standard error."""

import sys
from typing import Any

BAR = "{bar:30} {desc}"


class Display:
    """What one call has to say while it works."""

    def __init__(self) -> None:
        self._bar: Any = None

    def say(self, text: str) -> None:
        """Prints a note above the bar."""
        self.close()
        if sys.stderr:
            print(text, file=sys.stderr)

    def show(self, share: float, text: str) -> None:
        """Moves the bar. A share of 1 ends it."""
        if share >= 1 or not sys.stderr:
            return self.close()
        if self._bar is None:
            # It takes longer to import than most calls do to run.
            from tqdm import tqdm

            # A log or a saved notebook keeps every state of the bar.
            pace = 0.1 if sys.stderr.isatty() else 2
            self._bar = tqdm(desc=text, total=1.0, initial=share, leave=False, miniters=0, mininterval=pace, bar_format=BAR)
        self._bar.set_description_str(text, refresh=False)
        self._bar.update(share - self._bar.n)

    def close(self) -> None:
        """Takes the bar away."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None
