"""Where a kernel listens."""

import sys
from typing import Any
from uuid import uuid4


def kernel_address() -> dict[str, Any]:
    """Options for Jupyter's kernel manager that give one kernel an address of its own.

    By default Jupyter picks free ports, and the kernel binds them a second later. Linux hands
    out ports at random, so it sometimes gives one to another kernel first, and this one dies.
    """
    if sys.platform != "linux":
        return {}
    return {"transport": "ipc", "ip": f"@tsbook-{uuid4()}"}  # with @, the socket needs no file
