"""The states of the machine under which rows are run."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext


@contextmanager
def pinned() -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@contextmanager
def busy() -> Iterator[None]:
    # A hog watches its parent, so that none outlives a run that was killed.
    program = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100000))"
    with ExitStack() as hogs:
        for cpu in os.sched_getaffinity(0):
            hog = hogs.enter_context(subprocess.Popen([sys.executable, "-c", program]))
            hogs.callback(hog.kill)
            os.sched_setaffinity(hog.pid, {cpu})
        yield


NORMAL = "normal"
CONDITIONS: dict[str, Callable[[], AbstractContextManager[None]]] = {
    NORMAL: nullcontext,
    "pinned": pinned,
    "busy": busy,
}
