"""Pythons that are forked from one that has imported the libraries, so that they start at once.

The tests start over a hundred kernels and graders, and each would spend two seconds on imports.
Every one is still a new process, in which no other test's code has run.
"""

import gc
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

INLINE = "module://matplotlib_inline.backend_inline"
LIBRARIES = """arch ipykernel.kernelapp ipykernel.debugger matplotlib.pyplot
    matplotlib.backends.backend_agg pandas.io.formats.style pvlib pytest sklearn.ensemble
    sklearn.linear_model statsmodels.api statsmodels.formula.api statsmodels.tsa.api
    tsbook.arima.model tsbook.backtesting.rolling tsbook.combination.automatic tsbook.plot.fits
    tsbook.selection.arima"""


class Forked:
    """As much of `subprocess.Popen` as Jupyter and the grader use."""

    stdin = stdout = stderr = None

    def __init__(self, main, cwd, env, *arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(LIBRARIES.split())
        started, tell_started = context.Pipe(duplex=False)
        settings = str(cwd), dict(env), tell_started
        self._process = context.Process(target=_start, args=(*settings, main, arguments))
        self._process.start()
        tell_started.close()
        self.pid = started.recv()  # only now has it a process group of its own

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self._process.exitcode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()
        self.stdin.close()
        self.stdout.close()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self._process.kill()

    terminate = kill


def _start(cwd, env, tell_started, main, arguments):
    import matplotlib

    os.setsid()
    tell_started.send(os.getpid())
    gc.freeze()
    gc.set_threshold(200_000, 2, 2)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    matplotlib.rcParams["backend"] = INLINE
    main(*arguments)


def launch_kernel(command, cwd, env, **_):
    """In place of the function of this name in jupyter_client."""
    options = command[command.index("ipykernel_launcher") + 1 :]
    return Forked(_kernel, cwd, env, options)


def _kernel(options):
    from ipykernel.kernelapp import launch_new_instance

    from tsbook.plot import interactive

    if Path.cwd().name == "baseline":
        # nbval compares text, so figures are made but not painted. The build paints every one.
        options.append("--InlineBackend.figure_formats=set()")
        interactive.drawn_image = interactive._encoded = lambda *_, **__: ""
    launch_new_instance(options)


def start_runner(script, megabytes, cwd):
    """The grader's runner, outside the sandbox, with a pipe each way."""
    requests, to_runner = multiprocessing.Pipe(duplex=False)
    from_runner, replies = multiprocessing.Pipe(duplex=False)
    with requests, to_runner, from_runner, replies:
        runner = Forked(_runner, cwd, os.environ, script, megabytes, requests, replies)
        runner.stdin = os.fdopen(os.dup(to_runner.fileno()), "wb")
        runner.stdout = os.fdopen(os.dup(from_runner.fileno()), "rb")
    return runner


def _runner(script, megabytes, requests, replies):
    from matplotlib_inline.config import InlineBackend

    InlineBackend.instance().figure_formats = set()  # no test looks at a picture
    os.dup2(requests.fileno(), 0)
    os.dup2(replies.fileno(), 1)
    sys.argv = [str(script), str(megabytes)]
    runpy.run_path(str(script), run_name="__main__")
