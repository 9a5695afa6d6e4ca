from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY = 1


@contextmanager
def progress_bar(
    show: bool, unit: str, total: int | None = None
) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes each step. The bar appears once a load has taken a second."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        # Its watchdog is a thread, which outlives the load and hangs if memory is short.
        monitor_interval = 0

    with Bar(
        desc="Loading",
        total=total,
        unit=unit,
        unit_scale=True,
        delay=DELAY,
        leave=False,
        disable=not show,
        miniters=0,
    ) as bar:
        yield bar.update
