"""Samples the stacks of a Python program for perfgate, which loads this as sitecustomize.

Each process keeps a file of folded stacks, with microseconds of CPU time, in $PERFGATE_STACKS.
Beside it, .lines-PID has the same time by function, file and line.
"""

from __future__ import annotations

import _thread
import atexit
import importlib
import os
import sys
import time
from types import FrameType

PERIOD = 0.001
SAVE_EVERY = 0.5  # A server may be stopped with no chance to save.
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

seconds_in: dict[str, float] = {}
seconds_at: dict[str, float] = {}
saving = _thread.allocate_lock()


def is_part_of_its_caller(frame: FrameType) -> bool:
    """The standard library and a comprehension are nothing that the user could look up and mend."""
    code = frame.f_code
    return (code.co_name.endswith(("comp>", "expr>")) or code.co_filename.startswith("<frozen")
            or (code.co_filename.startswith(STANDARD_LIBRARY)
                and "-packages" not in code.co_filename))


def count(frame: FrameType | None, seconds: float) -> None:
    names: list[str] = []
    while frame:
        code = frame.f_code
        if not is_part_of_its_caller(frame):
            name = getattr(code, "co_qualname", code.co_name)
            names.append(f"{name} ({os.path.basename(code.co_filename)})".replace(";", ","))
            if len(names) == 1:
                line = frame.f_lineno or code.co_firstlineno
                place = f"{names[0]}\t{os.path.abspath(code.co_filename)}\t{line}\t"
                seconds_at[place] = seconds_at.get(place, 0) + seconds
        frame = frame.f_back
    stack = ";".join(reversed(names)) or "[Python]"
    seconds_in[stack] = seconds_in.get(stack, 0) + seconds


def cpu_seconds_by_thread(main: int) -> dict[int, float]:
    natives = {main: os.getpid()}
    for ident, thread in dict(getattr(sys.modules.get("threading"), "_active", {})).items():
        natives[ident] = getattr(thread, "native_id", None) or 0
    seconds = {}
    for ident, native in natives.items():
        try:
            # Linux's CPU clock of that thread. Asking pthreads is unsafe once the thread has ended.
            seconds[ident] = time.clock_gettime(~native << 3 | 6) if native else 0
        except OSError:
            continue
    return seconds


def save() -> None:
    draft = os.path.join(FOLDER, f".{os.getpid()}")
    for start, costs in (("", seconds_in), (".lines-", seconds_at)):
        lines = [f"{key} {round(seconds * 1e6)}\n" for key, seconds in costs.copy().items()]
        if not lines:
            continue
        with saving:
            with open(draft, "w", encoding="utf-8", errors="replace") as file:
                file.writelines(lines)
            os.replace(draft, os.path.join(FOLDER, f"{start}{os.getpid()}"))


def sample(main: int) -> None:
    before = cpu_seconds_by_thread(main)
    saved = time.monotonic()
    while True:
        pause(PERIOD)
        frames, now = sys._current_frames(), cpu_seconds_by_thread(main)
        for ident, seconds in now.items():
            if ident in frames and seconds > before.get(ident, 0) + 1e-6:
                count(frames[ident], seconds - before.get(ident, 0))
        before = now
        del frames
        if time.monotonic() > saved + SAVE_EVERY:
            save()
            saved = time.monotonic()


def start() -> None:
    global saving
    saving = _thread.allocate_lock()
    seconds_in.clear()
    seconds_at.clear()
    _thread.start_new_thread(sample, (_thread.get_ident(),))


def load_the_hidden_sitecustomize() -> None:
    sys.path.remove(os.path.dirname(__file__))
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = own


FOLDER = os.environ["PERFGATE_STACKS"]
pause = time.sleep  # The program may replace it.
sys.setswitchinterval(PERIOD / 2)
atexit.register(save)
os.register_at_fork(after_in_child=start)
start()
load_the_hidden_sitecustomize()
