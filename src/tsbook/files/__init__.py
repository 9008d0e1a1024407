"""Reading a user's own file: `sheets` gives text, `table` its layout, `series` the result."""

from .series import read_series

__all__ = ["read_series"]
