"""How long a call may take, and a watchdog for drivers that would wait for ever."""

import functools
import math
import os
import threading
import time
from collections.abc import Callable


class Deadline:
    """A call is asked to stop at `soon`, so its connection can recover, and made to at `end`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.end = time.monotonic() + seconds
        self.margin = seconds / 10
        self.soon = self.end - self.margin

    def is_near(self) -> bool:
        return time.monotonic() >= self.soon

    def left(self) -> float:
        """The seconds until `end`. When there are none, it raises the `error`."""
        if (seconds := self.end - time.monotonic()) <= 0:
            raise self.error()
        return seconds

    def error(self) -> TimeoutError:
        return TimeoutError(
            f"the store of check-ins did not answer within its timeout of {self.seconds:g} s: "
            "it may be down, locked or out of connections"
        )


class Alarm:
    """Calls `ring` on another thread, if the `with` block is still running at the time `at`."""

    def __init__(self, at: float, ring: Callable[[], None]) -> None:
        self.at = at
        self.ring = ring
        self.ringing: threading.Thread | None = None
        self.watchdog = watchdog_of(os.getpid())

    def __enter__(self) -> None:
        self.watchdog.add(self)

    def __exit__(self, *_: object) -> None:
        self.watchdog.remove(self)
        # Otherwise it could interrupt whatever the connection does next.
        if self.ringing:
            self.ringing.join()


class Watchdog:
    """One thread for every alarm. While calls end in time, it wakes once for each timeout."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.alarms: set[Alarm] = set()
        self.next_look = math.inf
        threading.Thread(target=self.watch, name="daybits watchdog", daemon=True).start()

    def add(self, alarm: Alarm) -> None:
        with self.changed:
            self.alarms.add(alarm)
            if alarm.at < self.next_look:
                self.next_look = alarm.at
                self.changed.notify()

    def remove(self, alarm: Alarm) -> None:
        with self.changed:
            self.alarms.discard(alarm)

    def watch(self) -> None:
        with self.changed:
            while True:
                if (wait := self.next_look - time.monotonic()) > 0:
                    self.changed.wait(min(wait, threading.TIMEOUT_MAX))
                else:
                    self.ring_those_due()

    def ring_those_due(self) -> None:
        for alarm in [alarm for alarm in self.alarms if alarm.at <= time.monotonic()]:
            self.alarms.remove(alarm)
            alarm.ringing = threading.Thread(target=alarm.ring, daemon=True)
            alarm.ringing.start()
        self.next_look = min((alarm.at for alarm in self.alarms), default=math.inf)


@functools.cache
def watchdog_of(process: int) -> Watchdog:
    """A forked process has none of its parent's threads, and so needs its own."""
    return Watchdog()
