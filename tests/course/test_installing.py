"""What pip and make would install, read from the files that tell them."""

import re
import subprocess
import tomllib
import warnings
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tsbook.course import SOURCES
from tsbook.course.book import pages

PROJECT = tomllib.loads((SOURCES / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def requirements(extra=None):
    """Those of a plain install, or of an extra and the extras that it includes."""
    found = []
    lines = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
    for requirement in map(Requirement, lines):
        if requirement.name == PROJECT["name"]:
            found += [inner for name in requirement.extras for inner in requirements(name)]
        else:
            found.append(requirement)
    return found


def names(extra=None):
    return {canonicalize_name(requirement.name) for requirement in requirements(extra)}


def pins(file):
    return re.findall(r"^([\w-]+)==(\S+)", (SOURCES / file).read_text(), re.MULTILINE)


def test_a_plain_install_upgrades_nothing_on_colab():
    on_colab = dict(pins(".ci/colab.txt"))
    assert {"ipykernel", "numpy", "pandas"} <= on_colab.keys()
    for requirement in requirements():
        if requirement.name in on_colab:
            assert on_colab[requirement.name] in requirement.specifier, requirement


def test_a_plain_install_has_all_that_the_helper_and_the_pages_import():
    helper = [f for f in (SOURCES / "src").rglob("*.py") if "course" not in f.parts[-4:]]
    code = [file.read_text(encoding="utf-8") for file in helper]
    for page in pages.with_code(SOURCES):
        code += [cell.source for cell in pages.read(page).cells if cell.cell_type == "code"]
    modules = set(re.findall(r"^(?:import|from) (\w+)", "\n".join(code), re.MULTILINE))
    providers = packages_distributions()
    needed = {canonicalize_name(providers[name][0]) for name in modules & providers.keys()}
    assert "duckdb" in needed
    assert needed - {PROJECT["name"], "ipython"} <= names()  # ipykernel brings IPython


def test_the_lock_pins_every_requirement_within_its_bounds_and_names_no_host():
    assert "://" not in (SOURCES / "requirements.lock").read_text()
    locked = pins("requirements.lock")
    for requirement in requirements() + requirements("dev"):
        versions = [v for name, v in locked if name == canonicalize_name(requirement.name)]
        assert versions and all(v in requirement.specifier for v in versions), requirement


def test_every_library_that_users_install_has_a_lower_bound():
    for requirement in requirements() + requirements("book") + requirements("lab"):
        assert ">=" in str(requirement.specifier), requirement


@pytest.mark.parametrize(
    "target, needed, unwanted",
    [
        ("lab", "jupyterlab", {"jupyter-book", "nbgrader", "pytest"}),
        ("book", "jupyter-book", {"pytest", "playwright", "mypy"}),
        ("test", "pytest", {"mypy"}),
    ],
)
def test_a_make_target_installs_only_what_it_needs(target, needed, unwanted):
    plan = subprocess.check_output(["make", "-n", "-B", target], cwd=SOURCES, text=True)
    (extra,) = set(re.findall(r'"\.\[(\w+)\]"', plan))
    installed = names() | names(extra)
    assert needed in installed and not installed & (unwanted | names("pretrained"))


def test_the_documented_git_address_has_a_host_as_pip_23_requires():
    manual = (SOURCES / "docs" / "publishing.md").read_text(encoding="utf-8")
    assert set(re.findall(r"git\+file://(\w*)/", manual)) == {"localhost"}


def test_pyzmqs_warning_on_windows_fails_no_test_but_others_do():
    message = "Proactor event loop does not implement add_reader family of methods required for zmq"
    warnings.warn(message, RuntimeWarning, stacklevel=1)
    with pytest.raises(RuntimeWarning):
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
