"""The helpers with which a question's parts are written."""

import pytest

from tsbook.questions import aligned, yes_or_no

HINTS = {"Yes": "Too bold.", "No": "Too timid."}


@pytest.mark.parametrize(
    "answer, feedback, options",
    [
        (True, {"hint": HINTS}, {"Yes": "", "No": "Too timid."}),
        (False, {"hint": HINTS}, {"Yes": "Too bold.", "No": ""}),
        (True, {"rule": "Use 1.96."}, {"Yes": "Use 1.96.", "No": "Use 1.96."}),
        (False, {"hint": "Look.", "rule": "Use t."}, {"Yes": "Look. Use t.", "No": "Use t."}),
    ],
)
def test_a_hint_follows_the_wrong_choice_and_a_rule_follows_both(answer, feedback, options):
    part = yes_or_no("Is it?", answer, [], **feedback)
    assert list(part.options.items()) == list(options.items())
    assert part.check is None


def test_the_check_answers_for_itself_in_the_same_words():
    part = yes_or_no("Which?", True, [], words=("Reject", "Keep"), check=lambda: False)
    assert part.answer == "Reject"
    assert part.check() == "Keep"


def test_aligned_rows_are_one_display():
    expected = r"$$\begin{aligned}x &= 1 \\ y &= 2\end{aligned}$$"
    assert aligned("x &= 1", "y &= 2") == f"\n\n{expected}\n\n"
