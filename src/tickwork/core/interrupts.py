"""Ctrl-C stops a run between ticks, where its state is whole."""

import signal
import threading
import time
from typing import Any, Self

_ECHO_SECONDS = 1.0
"""A signal sent to a process and to its group arrives twice, and so does a key that bounces."""


class HeldInterrupt:
    """Within the block, a signal only sets `waiting`. It is raised as the block ends.

    A later second signal is raised at once, so that a tick that never ends can still be stopped.
    """

    def __init__(self, *signals: signal.Signals) -> None:
        on_main_thread = threading.current_thread() is threading.main_thread()
        self._signals = (signals or (signal.SIGINT,)) if on_main_thread else ()
        self._arrived = 0.0
        self.waiting = False

    def __enter__(self) -> Self:
        self._handlers = {each: signal.signal(each, self._hold) for each in self._signals}
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for each, handler in self._handlers.items():
            signal.signal(each, handler or signal.SIG_DFL)
        if self.waiting and failure is None:
            raise KeyboardInterrupt

    def _hold(self, *_: Any) -> None:
        if not self.waiting:
            self.waiting, self._arrived = True, time.monotonic()
        elif time.monotonic() - self._arrived > _ECHO_SECONDS:
            raise KeyboardInterrupt
