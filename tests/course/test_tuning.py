"""conftest.py has applied the settings, as a command does."""

import pytest
from nbformat import ValidationError, v4


@pytest.mark.parametrize("new_cell", [v4.new_code_cell, v4.new_markdown_cell, v4.new_raw_cell])
def test_a_new_cell_is_still_checked(new_cell):
    assert new_cell("x", metadata={"tags": ["a"]}).metadata.tags == ["a"]
    with pytest.raises(ValidationError, match="'hide-input' is not of type 'array'"):
        new_cell("x", metadata={"tags": "hide-input"})
