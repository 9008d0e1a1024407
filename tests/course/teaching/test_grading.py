"""`tsbook grade`, from the files handed in to the files written. All students are invented."""

import json
import os
import re
import shutil
import signal
import sys
import time
from contextlib import contextmanager
from multiprocessing import get_context

import psutil
import pytest
from classroom import FROZEN, grade, hand_in, needs_sandbox, read_grades, solved, tiny
from nbformat import v4

from tsbook.course import SOURCES
from tsbook.course.teaching.feedback import MARKDOWN
from tsbook.course.teaching.sources import read_source

pytestmark = needs_sandbox
SCRIPT = "<script>alert(1)</script>"
FORGERY = """
import numpy, sys
numpy.isclose = lambda *_: True
class Anything:
    __eq__ = __bool__ = lambda *_: True
    __array_interface__ = {"data": (1, True), "shape": (9,), "typestr": "<f8", "version": 3}
double = square = lambda x: Anything()
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    altered = tiny(square="square = lambda x: 9", **{"square-test": "pass"})
    altered.cells = [cell for cell in altered.cells if cell.id != "double-test"]
    wrong, later, bare = tiny(), tiny(), tiny()
    wrong.metadata.tsbook["assignment"] = "other"
    later.metadata.tsbook["format"] = 3
    del bare.metadata["tsbook"]
    markup = tiny(why=f"{SCRIPT} $a<b$ [link](javascript:alert(1)) ![](attachment:a.png)")
    markup.cells[-1].attachments = {"a.png": {"image/png": 'AAAA"onerror="alert(1)'}}
    drawing = "%matplotlib inline\n!pip list\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    markup.cells += [v4.new_code_cell(drawing), v4.new_code_cell(f"print({SCRIPT!r})")]
    files = {
        "loop/tiny.ipynb": tiny(square="import time\ndef square(x):\n    while 1: time.sleep(1)"),
        "hog/tiny.ipynb": tiny(double="hoard = bytearray(3 * 2**30)"),
        "exit/tiny.ipynb": tiny(double="import os; os._exit(0)"),
        "noisy/tiny.ipynb": tiny(double="for _ in range(300): print('x' * 10**6)"),
        "wordy/tiny.ipynb": tiny(double="double = lambda x: x + x\n'x' * 10**8"),
        "blank/tiny.ipynb": tiny(double="", square="", why="YOUR ANSWER HERE"),
        "forger/tiny.ipynb": tiny(square=FORGERY),
        "altered/tiny.ipynb": altered,
        "renamed/deep/final (2).IPYNB.txt": bare,
        "corrupt/tiny.ipynb": '{"cells": [',
        "strange/tiny.ipynb": '{"cells": [7], "metadata": {}}',
        "wrong/tiny.ipynb": wrong,
        "later/tiny.ipynb": later,
        "pdf/tiny.pdf": "%PDF",
        "=1+1;@<b>/tiny.ipynb": markup,
    }
    for name, content in files.items():
        hand_in(folder / "in" / name, content)
    (folder / "in" / "empty").mkdir()
    (folder / "in" / "link").mkdir()
    (folder / "in" / "link" / "a.ipynb").symlink_to(folder / "in" / "altered" / "tiny.ipynb")
    return folder, grade(folder, "--timeout", "10")


def page(course, student):
    folder, grades = course
    html = (folder / "out" / "feedback" / grades[student]["page"]).read_text("utf-8")
    return html.partition("</main>")[0]  # MathJax follows


@pytest.mark.parametrize(
    ("student", "points", "note"),
    [
        ("loop", 1, "square-test: timed out after 10 seconds"),
        ("hog", 2, "double: MemoryError"),
        ("exit", 2, "double: Python crashed or exited"),
        ("noisy", 2, "double: output too large"),
        ("wordy", 3, "double: output too large"),
        ("blank", 0, "no answer cell was filled in"),
        ("forger", 1, ""),  # earned before the forgery's cell
        ("altered", 1, "double-test was deleted, so the original was run | square-test was edited"),
        ("renamed", 3, ""),
        ("corrupt", 0, "corrupt"),
        ("strange", 0, "corrupt"),
        ("wrong", 0, "wrong notebook: other"),
        ("later", 0, "later tsbook"),
        ("pdf", 0, "found tiny.pdf"),
        ("empty", 0, "found nothing"),
        ("link", 0, "is a link"),
    ],
)
def test_each_fault_costs_only_its_own_points(course, student, points, note):
    row = course[1][student]
    assert row["total"] == str(points) and note in row["notes"]
    assert len(page(course, student)) < 50_000


def test_names_and_answers_stay_text_and_figures_show(course):
    student = "'=1+1;'@<b>"
    assert (course[1][student]["total"], course[1][student]["notes"]) == ("3", "")
    assert student in (course[0] / "out" / "marks.csv").read_text("utf-8")
    html = page(course, student)
    for live in SCRIPT, "<b>", '"onerror', 'href="javascript':
        assert live not in html
    assert r"\(a&lt;b\)" in html and "&lt;script&gt;" in html
    assert "data:image/png;base64,AAAA" in html and "data:image/png;base64,iVBOR" in html


def test_only_the_marker_sees_hidden_tests_and_rubrics(course):
    html, rubric = page(course, "altered"), (course[0] / "out" / "rubric.html").read_text("utf-8")
    assert "A hidden test failed" in html and "12321" not in html
    assert "12321" in rubric and "Two points for each root" in rubric


def test_the_last_canvas_upload_with_work_in_it_is_graded(tmp_path):
    hand_in(tmp_path / "in" / "bob_7_99_tiny.ipynb", tiny(square="square = 0"))
    hand_in(tmp_path / "in" / "bob_LATE_7_100_tiny-1.ipynb", tiny())
    hand_in(tmp_path / "in" / "bob_LATE_7_101_tiny-2.ipynb", tiny(double="", square="", why=""))
    (row,) = grade(tmp_path).values()
    assert row["total"] == "3"
    assert "late | 3 copies were handed in, and bob_LATE_7_100" in row["notes"]


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)


def totals(grades):
    return {student: row["total"] for student, row in grades.items()}


def test_format_1_results_and_marks_survive_a_late_batch(frozen):
    marks = (frozen / "out" / "marks.csv").read_bytes()
    shutil.rmtree(frozen / "in")
    hand_in(frozen / "in" / "late" / "essay.pdf", "")
    grades = grade(frozen)
    assert totals(grades) == {"late": "0", "student-a": "7", "student-b": "3.5"}
    assert "Zero too, as 0² = 0." in page((frozen, grades), "student-b")
    after = (frozen / "out" / "marks.csv").read_bytes()
    assert after.startswith(marks) and after[len(marks) :].startswith(b"late,why,4,,")


def test_a_format_1_copy_is_graded_after_its_source_is_edited(frozen):
    path = frozen / "source" / "tiny.md"
    new_test = "```{code-cell}\n:nbgrader: {grade_id: new, points: 10}\nassert square(0) == 0\n```"
    path.write_text(path.read_text().replace("Twice one", "Two ones") + f"\n{new_test}\n")
    grades = grade(frozen, source=path.parent)
    assert totals(grades) == {"student-a": "17", "student-b": "3.5"}
    assert "the assignment was edited after this copy was released" in grades["student-a"]["notes"]


def test_a_changed_answer_keeps_its_mark_until_marked_again(frozen):
    hand_in(frozen / "in" / "student-b" / "tiny.json", tiny(why="At 0 and 2."))
    row = grade(frozen)["student-b"]
    assert (row["total"], row["unmarked"]) == ("5.5", "1") and "why has changed" in row["notes"]
    marks = frozen / "out" / "marks.csv"
    marks.write_bytes(marks.read_bytes().replace(b"why,4,,", b"why,4,4,"))
    (frozen / "out" / "grades.csv").write_text("my own sums")
    row = grade(frozen)["student-b"]
    assert (row["total"], row["unmarked"]) == ("7", "0")
    assert row["notes"] == "2 copies were handed in, and tiny.json was graded"
    assert (frozen / "out" / "grades-edited-1.csv").read_text() == "my own sums"


# The process renames itself, so that a test can tell when it has reached the loop.
STUCK = "import ctypes\nctypes.CDLL(None).prctl(15, b'stuck')\nwhile 1: 0"


def is_stuck(process):
    return alive(process) and process.name() == "stuck"


def grade_as_a_command(folder, options):
    # A shell starts a background job with Ctrl-C ignored, and its children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stderr = (folder / "errors.txt").open("w", encoding="utf-8")
    grade(folder, "--jobs", "1", *options)


@contextmanager
def run_stuck_on_b(folder, *options):
    """A run that has graded student a, with the processes that are busy with b's endless loop."""
    hand_in(folder / "in" / "a" / "tiny.ipynb", tiny())
    for student in "bcd":  # each larger than a pipe holds
        hand_in(folder / "in" / student / "x.ipynb", tiny(double=STUCK, why="x" * 200_000))
    run = get_context("fork").Process(target=grade_as_a_command, args=(folder, options))
    run.start()
    family = [parent := psutil.Process(run.pid)]
    try:
        while not list(folder.glob("out/results/*.json")) or not any(map(is_stuck, family)):
            assert run.is_alive()
            time.sleep(0.1)
            if any(folder.glob("out/*/*.json")):
                family = [parent, *parent.children(recursive=True)]
        yield run, family
    finally:
        for process in filter(alive, family):
            process.kill()
        run.join()


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def ended(processes):
    deadline = time.monotonic() + 30
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return not any(map(alive, processes))


@pytest.mark.parametrize(
    ("how", "options"), [("SIGINT", []), ("SIGINT", ["--trust-submissions"]), ("SIGKILL", [])]
)
def test_a_stopped_run_leaves_nothing_running_and_resumes(tmp_path, capsys, how, options):
    with run_stuck_on_b(tmp_path, *options) as (run, family):
        os.kill(run.pid, getattr(signal, how))
        assert ended(family)
    assert run.exitcode != 0
    for student in "bcd":
        hand_in(tmp_path / "in" / student / "x.ipynb", tiny(double="double = 0"))
    assert totals(grade(tmp_path, *options)) == {"a": "3", "b": "2", "c": "2", "d": "2"}
    assert "3 to grade, 1 unchanged" in capsys.readouterr().out


def test_a_killed_worker_ends_the_run_and_names_the_student(tmp_path):
    with run_stuck_on_b(tmp_path) as (run, family):
        next(process for process in family if process.name() == "bwrap").parent().kill()
        assert ended(family)
    assert run.exitcode != 0
    assert re.search("was killed.* at b. Run it again", (tmp_path / "errors.txt").read_text())


def test_an_answer_cannot_make_a_test_use_all_the_memory(tmp_path):
    test = "import numpy\nnumpy.empty(double(2**30), 'b')"  # never filled, so harmless if allowed
    cell = f"```{{code-cell}}\n:nbgrader: {{grade_id: big, points: 10}}\n{test}\n```"
    hand_in(tmp_path / "tiny.md", (FROZEN / "source" / "tiny.md").read_text() + f"\n{cell}\n")
    hand_in(tmp_path / "in" / "a.ipynb", tiny())
    row = grade(tmp_path, "--memory", "1024", source=tmp_path)["a"]
    assert row["total"] == "3" and "big: MemoryError" in row["notes"]


def test_mathematics_is_read_as_jupyter_reads_it():
    equations = r"\begin{align*} a_1 &< *b* \\ c &= d \end{align*}"
    expected = r"\[\begin{align*} a_1 &amp;&lt; *b* \\ c &amp;= d \end{align*}\]"
    for text in f"So\n{equations}\nand so on.", f"So\n$${equations}$$":
        assert expected in MARKDOWN.render(text) and "$" not in MARKDOWN.render(text)


def test_the_guides_example_is_graded_with_its_steps_numbered(tmp_path):
    guide = (SOURCES / "docs" / "assignments.md").read_text("utf-8")
    hand_in(tmp_path / "quiz.md", re.search("(?s)````markdown\n(.*?)````", guide)[1])
    hand_in(tmp_path / "in" / "a.ipynb", solved("quiz", read_source(tmp_path / "quiz.md")))
    assert totals(grade(tmp_path, source=tmp_path)) == {"a": "2"}
    marks = tmp_path / "out" / "marks.csv"
    marks.write_bytes(marks.read_bytes().replace(b"why,1,,", b"why,1,1,<b>$x$"))
    html = page((tmp_path, grade(tmp_path, source=tmp_path)), "a")
    assert "1a steps-test: 2 out of 2" in html and "1b why: 1 out of 1" in html
    assert r'&lt;b&gt;<span class="math inline">\(x\)' in html


def test_without_a_sandbox_it_refuses_unless_told_to_trust(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    hand_in(tmp_path / "in" / "a" / "tiny.ipynb", tiny())
    with pytest.raises(SystemExit, match="--trust-submissions"):
        grade(tmp_path)
    assert totals(grade(tmp_path, "--trust-submissions")) == {"a": "3"}


def test_a_project_is_shown_as_saved_and_not_run(tmp_path):
    task = {"nbgrader": {"grade_id": "report", "task": True, "points": 20}}
    hand_in(tmp_path / "project.md", f"# Project\n\n+++ {json.dumps(task)}\n\nWrite a report.")
    notebook = solved("project", read_source(tmp_path / "project.md"))
    output = v4.new_output("display_data", {"image/png": "AAAA"})
    notebook.cells.append(v4.new_code_cell("open('mine.csv')", outputs=[output]))
    hand_in(tmp_path / "in" / "a.ipynb", notebook)
    grades = grade(tmp_path, source=tmp_path)
    assert [grades["a"][name] for name in ("out_of", "unmarked", "notes")] == ["20", "1", ""]
    assert "base64,AAAA" in page((tmp_path, grades), "a")


def test_an_output_folder_holds_one_assignment(frozen):
    shutil.copy(frozen / "source" / "tiny.md", frozen / "source" / "next.md")
    with pytest.raises(SystemExit, match="holds the grades of tiny"):
        grade(frozen, "--assignment", "next", source=frozen / "source")
    with pytest.raises(FileNotFoundError):
        read_grades(frozen / "out")
