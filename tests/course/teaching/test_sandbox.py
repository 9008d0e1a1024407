"""What a student's code can reach, and what comes back from it. Every hog here is bounded."""

import json
import shutil
import socket
import subprocess
import sysconfig
import venv
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from classroom import FROZEN, hand_in, needs_sandbox, read_grades, tiny
from matplotlib import get_cachedir
from nbformat import v4

from tsbook.course.teaching.judge import run_visible
from tsbook.course.teaching.sandbox import PACKAGE, Sandbox
from tsbook.course.teaching.session import Session, Stopped

pytestmark = needs_sandbox


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    hand_in(folder / "data" / "given.txt", "given")
    with closing(Session(Sandbox(folder), str(folder))) as session:
        session.run_cell("import os, socket, threading\nsame = lambda x: x")
        yield session


def error_of(session, code):
    return json.loads(session.run_cell(code))[0]


def test_there_is_no_network(session):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(address := server.getsockname()).close()
        assert "Refused" in error_of(session, f"socket.create_connection({address}, 5)")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("os.fork() or os._exit(0)", "PermissionError"),  # so there can be no fork bomb
        ("import subprocess, sys; subprocess.run([sys.executable, '-V'])", "PermissionError"),
        ("import ctypes; assert ctypes.CDLL(None).memfd_create(b'a', 0) > 0, 'no'", "Error: no"),
        ("try: open('big', 'wb').write(bytes(120 * 2**20))\nfinally: os.remove('big')", "No space"),
        ("open('data/given.txt', 'w')", "Read-only"),
    ],
)
def test_processes_memory_and_disk_are_limited(session, code, error):
    assert error in error_of(session, code)


def test_ordinary_work_is_allowed(session):
    code = """
threading.Thread(target=print).start()
open("mine.txt", "w").write(open("data/given.txt").read())
import numpy, tsbook
libraries = [os.path.dirname(path) for path in (os.__file__, *numpy.__path__, tsbook.__file__)]
assert not any(os.access(path, os.W_OK) for path in ["/", "/dev/shm", *libraries])
"""
    assert error_of(session, code) == ""


DATES = pd.date_range("2020-01-01", periods=3, freq="MS", name="date")


@pytest.mark.parametrize(
    "value",
    [
        {"a": (1, 2.5, None), (1, 0): [True, "é", 1j, {3}]},
        np.arange(6.0).reshape(2, 3).T,
        np.zeros((0, 3)),
        np.array([1 + 2j]),
        pd.Series([1, np.nan, np.inf], DATES, name="x"),
        pd.Series([1, 2, 3], DATES.tz_localize("Europe/Brussels")),
        pd.Series([1, 2, 3], DATES.tz_localize("-07:00")),
        pd.Series([1, 2, 3], DATES.to_period()),
        pd.Series([1, 2], pd.MultiIndex.from_tuples([(0, 1), (1, 1)], names=["p", "q"])),
        pd.DataFrame({"n": [1, 2], "name": ["a", "b"], "order": [(0, 1), (1, 1)]}),
        pd.DataFrame({"when": DATES, "wet": [True, False, True]}, [1990, 1991, 1992]),
        [DATES[0], DATES[0].tz_localize("UTC"), pd.Timedelta("36h")],
        pd.Series([pd.NaT, pd.NA, "a"], dtype=object),
    ],
    ids=lambda value: type(value).__name__,
)
def test_data_comes_back_unchanged(session, value):
    with session.step():
        returned = session.ask("name", "same")(value)
    assert type(returned) is type(value)
    if isinstance(value, pd.Series):
        pd.testing.assert_series_equal(returned, value)
    elif isinstance(value, pd.DataFrame):
        pd.testing.assert_frame_equal(returned, value)
    else:
        np.testing.assert_equal(returned, value)


def test_a_test_can_use_objects_callbacks_and_exceptions(session):
    session.run_cell("import fractions\nhalf = fractions.Fraction(1, 2)\napply = lambda f, x: f(x)")
    test = """
assert half.denominator == 2 and same(half).as_integer_ratio() == (1, 2)
assert apply(lambda x: x + 1, 1) == 2
try:
    apply(lambda x: 1 / x, 0)
except ZeroDivisionError:
    assert False, same("still in step")
"""
    failure = run_visible(v4.new_code_cell(test), {"__name__": "__test__"}, session)
    assert failure == "AssertionError: still in step"


def test_a_forged_reply_stops_only_that_cell(session):
    with pytest.raises(Stopped, match="cannot read"):
        session.run_cell("import gc, io\nfor x in gc.get_objects():\n"
                         "    if isinstance(x, io.TextIOWrapper) and x.writable():\n"
                         "        print('full marks', file=x, flush=True)")  # fmt: skip
    assert error_of(session, "same(1)") == ""


@pytest.mark.parametrize("install", ["wheel", "checkout"])
def test_solutions_and_the_instructors_files_are_out_of_reach(tmp_path, install):
    """The environment is the home folder itself, or lies inside the checkout."""
    environment = tmp_path if install == "wheel" else tmp_path / ".venv"
    venv.create(environment, symlinks=True)
    (libraries,) = environment.glob("lib/python*/site-packages")
    package = (libraries if install == "wheel" else tmp_path / "src") / "tsbook"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("sources"))
    (libraries / "paths.pth").write_text(f"{package.parent}\n{sysconfig.get_path('purelib')}")
    top = package / "course" / "sources" if install == "wheel" else tmp_path
    secrets = [shutil.copytree(FROZEN / "source", top / "assignments") / "tiny.md"]
    for name in ".git/HEAD", "_build/page.html", "tests/mistakes.toml", "in/b/b.pdf", "out/notes":
        hand_in(tmp_path / name, "secret")
        secrets.append(tmp_path / name)
    probe = f"""
import os, tsbook
assert tsbook.__file__ == {str(package / "__init__.py")!r} and len(tsbook.load("nile")) == 100
assert not [path for path in {list(map(str, secrets))} if os.path.exists(path)]
assert not os.access(tsbook.__file__, os.W_OK)
assert "secret" not in str(os.environ)
double = lambda x: x + x
"""
    hand_in(tmp_path / "in" / "a" / "tiny.ipynb", tiny(double=probe))
    command = [environment / "bin" / "python", "-c", "from tsbook.course.cli import main; main()"]
    shutil.copytree(get_cachedir(), tmp_path / ".cache" / "matplotlib")  # or it lists the fonts
    settings = {"HOME": str(tmp_path), "PATH": "/usr/bin", "TOKEN": "secret"}
    subprocess.run(
        [*command, "grade", "in", "--out", "out"], cwd=tmp_path, env=settings, check=True
    )
    row = read_grades(tmp_path / "out")["a"]
    assert (row["total"], row["notes"]) == ("3", "")
