import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from grading.handins import SET, ipynb, write_folder
from grading.warm_start import WarmStart, server

from course_tools.grading import batch
from course_tools.grading.marking import mark_files
from course_tools.grading.running.sandbox import CannotRun, Sandbox
from course_tools.grading.running.trial import try_out


@pytest.fixture(scope="session", autouse=True)
def the_set_is_as_shipped():
    """These tests expect particular marks, which mean nothing once the set has been changed."""
    if [item.points for item in SET.items] != [10, 10, 10, 10, 10, 15, 15, 20]:
        pytest.skip(f"the set {SET.name} has other problems or points than it came with")


@pytest.fixture(scope="session")
def sandbox(need):
    need("bwrap")
    try:
        try_out(Sandbox(), SET.name)
    except CannotRun as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no sandbox: {error}")
    return Sandbox()


@pytest.fixture(scope="session")
def warm():
    """A quick stand-in for the sandbox, in tests that are not about what the sandbox does."""
    line, process = server()
    with process, line, pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch, "try_out", cache(try_out))  # Once for each sandbox is enough.
        yield WarmStart("trust")


@pytest.fixture
def mark(warm):
    """`mark(cells or files)` is the record of one submission. `box` may be a real sandbox."""

    def run(work, box=warm):
        return mark_files(
            SET, "seed", work if isinstance(work, dict) else {"a.ipynb": ipynb(work)}, box
        )

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def pool(monkeypatch):
    """One thread does the marking: to fork for each toy class would double its cost."""
    monkeypatch.setattr(batch, "ProcessPoolExecutor", lambda *_, **__: ThreadPoolExecutor(1))


@pytest.fixture
def grade_class(warm, pool, tmp_path, out):
    """`grade_class(files)` grades our own made-up files into `out`, so it needs no sandbox."""
    count = itertools.count()

    def run(files, **options):
        source = write_folder(tmp_path / f"class-{next(count)}", files)
        return batch.grade(SET.name, source, out, sandbox=warm, jobs=2, **options)

    return run
