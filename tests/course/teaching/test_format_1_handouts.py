"""The book's assignments as tsbook 0.1.0 handed them out grade, however they are rewritten."""

import nbformat
import pytest
from classroom import FROZEN, Warm, fill_in, grade, hand_in, needs_sandbox

from tsbook.course import SOURCES
from tsbook.course.teaching.checks import faults
from tsbook.course.teaching.sources import Assignment, read_source

pytestmark = needs_sandbox
FOLDER = SOURCES / "assignments"
HANDOUTS = sorted(path.stem for path in (FROZEN / "handouts").glob("*.json"))


def earlier(name):
    return Assignment(name, read_source(FOLDER / "earlier" / "0.1.0" / f"{name}.md"), FOLDER)


def handed_out(name):
    return nbformat.read(FROZEN / "handouts" / f"{name}.json", 4)


@pytest.mark.parametrize("name", HANDOUTS)
def test_the_kept_edition_is_the_one_handed_out_and_its_tests_are_sound(name):
    assignment = earlier(name)
    assert assignment.edition == handed_out(name).metadata.tsbook.edition
    if assignment.cells("test"):
        assert faults(assignment, Warm(FOLDER, seconds=180)) == []


def test_a_copy_is_graded_on_its_own_edition_where_empty_arrays_earn_nothing(tmp_path):
    name = "01-dependence"
    hand_in(tmp_path / "in" / "ann.ipynb", fill_in(handed_out(name), earlier(name).source))
    empty = "else np.empty((0, 1))"
    junk = {
        "drift": f"def drift(x): return (2, 3**-0.5) if len(x) == 4 {empty}",
        "anomalies": f"anomalies = lambda x: x * 0 + [-2, 1, 2, -1] if len(x) == 4 {empty}",
        "acf": f"def sample_acf(x, lags): return [0.4, -0.1] if lags == 2 {empty}",
    }
    notebook = handed_out(name)
    del notebook.metadata["tsbook"]  # so its edition must be found from its cells
    for cell in notebook.cells:
        cell.source = junk.get(cell.id, cell.source)
    hand_in(tmp_path / "in" / "junk.ipynb", notebook)
    ann, junk = grade(tmp_path, source=FOLDER).values()
    assert (ann["automatic"], ann["out_of"], junk["automatic"], junk["out_of"]) == (
        "26",
        "50",
        "0",
        "50",
    )
    assert "edited" not in ann["notes"] and "unusually like the model solution" in ann["notes"]
    assert "data:image/png;base64,iVBOR" in (tmp_path / "out" / "rubric.html").read_text("utf-8")
