"""The script that runs a student's code. It never sees a test, and never decides a score.

It reads pickled requests from the grader, whom it trusts, and answers in lines of JSON, which
the grader does not trust. It imports nothing from `tsbook.course`, which the sandbox hides.
"""

import gc

# Start-up makes a million objects that live to the end. Searching them for cycles is time lost.
gc.set_threshold(200_000, 2, 2)

# ruff: noqa: E402
import base64
import copy
import io
import json
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

MAX_PRINTED = 50_000  # characters kept from one cell; the grader shows fewer, and says so
requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
objects: list[Any] = []  # what is not plain data stays here, and the grader gets its position


def encode(x: Any) -> Any:
    """Plain data as JSON, for `session.DECODERS` to rebuild."""
    if isinstance(x, np.number | np.bool_):
        x = x.item()
    if x is None or isinstance(x, bool | int | float | str):
        return x
    kind, *parts = take_apart(x)
    return [kind, *map(encode, parts)]


def take_apart(x: Any) -> tuple:
    match x:
        case complex():
            return "complex", x.real, x.imag
        case dict():
            return "dict", *x.items()
        case tuple():
            return "tuple", *x
        case list() | range():
            return "list", *x
        case set():
            return "set", *x
        case np.ndarray() if x.dtype.kind in "biufcmM":
            return "array", base64.b64encode(x.tobytes()).decode(), x.dtype.str, x.shape
        case np.ndarray():
            return "objects", list(x.flat), x.shape
    if parts := "pandas" in sys.modules and take_apart_pandas(x):
        return parts
    objects.append(x)
    return "remote", len(objects) - 1


def take_apart_pandas(x: Any) -> tuple:
    import pandas as pd  # it would double the start-up of a notebook that does not use it

    match x:
        case pd.Timestamp() | pd.Timedelta():
            return "timestamp" if isinstance(x, pd.Timestamp) else "timedelta", x.isoformat()
        case _ if x is pd.NaT or x is pd.NA:
            return "missing", x is pd.NaT
        case pd.Period():
            return "period", str(x), x.freqstr
        case pd.DatetimeIndex():
            return "dates", x.values, x.tz and str(x.tz), x.freqstr, x.name
        case pd.Index():
            return "index", x.to_numpy(), tuple(x.names) if x.nlevels > 1 else x.name
        case pd.Series():
            return "series", x.to_numpy(), x.index, x.name
        case pd.DataFrame():
            return "frame", [column.to_numpy() for _, column in x.items()], x.index, x.columns
    return ()


def send(kind: str, content: Any) -> None:
    print(json.dumps([kind, content]), file=replies, flush=True)


class Receiver(pickle.Unpickler):
    def persistent_load(self, reference: tuple[str, int]) -> Any:
        kind, number = reference

        def call_back(*args: Any, **kwargs: Any) -> Any:
            send("callback", encode((number, args, kwargs)))
            if isinstance(value := Receiver(requests).load(), Exception):
                raise value
            return value

        return objects[number] if kind == "remote" else call_back


class Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MAX_PRINTED - self.tell()])
        return len(text)


class Shell(InteractiveShell):
    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Errors go in the reply."""

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        """So do these."""

    def system(self, command: str) -> None:
        print("Shell commands are skipped in grading.")

    def enable_gui(self, gui: Any = None) -> None:
        """Lets `%matplotlib inline` run."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """`%matplotlib widget`, `notebook` and `qt` need a screen, so draw into the page."""
        return super().enable_matplotlib("inline")


def kept(value: Any) -> Any:
    """A copy of data that a later cell could change in place, unless it is large."""
    if (pd := sys.modules.get("pandas")) and isinstance(value, pd.Series | pd.DataFrame):
        return value.copy(deep=False)  # pandas copies the values only when one side changes
    if type(value) in (list, dict, set, np.ndarray) and sys.getsizeof(value) < 2**20:
        return copy.copy(value) if getattr(value, "nbytes", 0) < 2**20 else value
    return value


def main(megabytes: int) -> None:
    for descriptor in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    if sys.platform == "linux":
        import resource

        limits = {"AS": megabytes * 2**20, "NOFILE": 256, "CORE": 0}
        for name, limit in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (limit, limit))
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))

    def run_cell(source: str) -> str:
        with capture_output() as shown, redirect_stdout(printed), redirect_stderr(printed):
            shell.display_trap.hook = sys.displayhook  # capture the last line's value too
            result = shell.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        bundles = [{"text/plain": printed.getvalue()}, *(output.data for output in shown.outputs)]
        for bundle in bundles:
            for kind in bundle:
                if kind.startswith("text/"):
                    bundle[kind] = bundle[kind][:MAX_PRINTED]
        problem = "" if error is None else f"{type(error).__name__}: {error}"
        return json.dumps(
            [problem, bundles[:100]], default=lambda png: base64.b64encode(png).decode()
        )

    def look_up(name: str) -> Any:
        if name not in shell.user_ns:
            raise NameError(f"name {name!r} is not defined")
        return shell.user_ns[name]

    memories: dict[str, dict[str, Any]] = {}

    def remember(label: str) -> None:
        names = shell.user_ns.items()
        memories[label] = {name: x if name[0] == "_" else kept(x) for name, x in names}

    def recall(label: str) -> None:
        shell.user_ns.clear()
        shell.user_ns.update(memories[label])

    actions: dict[str, Callable[..., Any]] = {
        "cell": run_cell,
        "remember": remember,
        "recall": recall,
        "name": look_up,
        "attribute": getattr,
        "item": lambda owner, key: owner[key],
        "call": lambda function, args, kwargs: function(*args, **kwargs),
    }
    send("value", None)
    while requests.peek():
        printed = Printed()
        try:
            action, *arguments = Receiver(requests).load()
            send("value", encode(actions[action](*arguments)))
        except Exception as error:
            send("error", encode((type(error).__name__, str(error))))
        if "matplotlib.pyplot" in sys.modules:  # a test's call must not draw in the next cell
            sys.modules["matplotlib.pyplot"].close("all")


if __name__ == "__main__":
    main(int(sys.argv[1]))
