"""Settings shared by the tests, the doctests and nbval."""

import gc
import math
import os
import re
import sys
from decimal import Decimal
from functools import cache
from importlib import metadata

import nbval.kernel
import pytest
import warm
from hypothesis import settings
from jupyter_client import KernelManager
from jupyter_client.provisioning import local_provisioner
from nbval.plugin import IPyNbCell, IPyNbFile

from tsbook.course.book.channels import kernel_address
from tsbook.course.tuning import tune_for_many_notebooks

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # tests run side by side
os.environ.setdefault("OMP_NUM_THREADS", "1")
# On Linux, freed memory is kept for the next array, which spares most page faults.
os.environ.update(MALLOC_MMAP_THRESHOLD_=str(2**25), MALLOC_TRIM_THRESHOLD_=str(2**28))
os.environ["TQDM_DISABLE"] = "1"
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or a kernel prints advice on debugging
tune_for_many_notebooks()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30)
settings.load_profile("seeded")
# Every build of a small book would search all the installed packages several times.
metadata.entry_points, metadata.version = cache(metadata.entry_points), cache(metadata.version)
nbval.kernel.pformat = id  # it would lay out every message, for a log that is not kept
nbval.kernel.KernelManager = lambda **options: KernelManager(**options, **kernel_address())
if sys.platform == "linux":
    local_provisioner.launch_kernel = warm.launch_kernel

DECIMAL = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?)")


@pytest.fixture(autouse=True)
def figures_stay_off_screen():
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    yield
    plt.close("all")


class Output(str):
    """Text in which a decimal may differ by one in its last digit, as rounding does by machine."""

    def __ne__(self, other):
        ours, theirs = DECIMAL.split(self), DECIMAL.split(other)
        if [text.split() for text in ours[::2]] != [text.split() for text in theirs[::2]]:
            return True
        for pair in zip(ours[1::2], theirs[1::2], strict=True):
            last_digit = 10.0 ** min(Decimal(number).as_tuple().exponent for number in pair)
            if not math.isclose(*map(float, pair), rel_tol=1e-5, abs_tol=1.01 * last_digit):
                return True
        return False


IPyNbCell.sanitize = lambda self, value: Output(value) if isinstance(value, str) else value


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if isinstance(item, IPyNbCell):  # a kernel that inherited a backend would show no figures
        os.environ.pop("MPLBACKEND", None)


def pytest_collectstart(collector):
    if isinstance(collector, IPyNbFile):  # baselines keep the plain text of each output
        collector.skip_compare += ("text/html", "text/markdown")


def pytest_collection_finish():
    gc.freeze()  # what has been imported lives to the end


def pytest_runtest_logfinish():
    gc.collect()
    gc.freeze()  # so does most of what outlives a test


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since a test often waits for a kernel or a time limit."""
    return min((os.cpu_count() or 1) + 1, 12)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all of a file. The slow checks of the site's pages are shared out."""
    for item in items:
        group = item.name if item.path.name == "test_site.py" else item.path.name
        item.add_marker(pytest.mark.xdist_group(re.sub(r"\W", "_", group)))
