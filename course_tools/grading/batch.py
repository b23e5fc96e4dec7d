"""`course grade`: take in the submissions, mark them on every core, and write the results."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
from tqdm import tqdm

from course_tools.files import package_folder
from course_tools.grading.downloads.submissions import open_submissions
from course_tools.grading.folder.hand_marks import HandMarks
from course_tools.grading.folder.intake import assign_keys, take_in
from course_tools.grading.folder.store import Folder, Settings, new_seed
from course_tools.grading.folder.versions import Receipt, fingerprint
from course_tools.grading.marking import mark_files
from course_tools.grading.pages.publish import publish
from course_tools.grading.records import Record
from course_tools.grading.running.sandbox import COURSE, Sandbox, package_folders
from course_tools.grading.running.trial import try_out
from course_tools.paths import PUBLISHED
from course_tools.problems.checking import checked_set
from course_tools.problems.rubrics import read_rubrics
from lecture_code.problems import problem_set


def grade(
    set_name: str,
    source: Path,
    out: Path,
    *,
    sandbox: Sandbox,
    solutions: Path | None = None,
    jobs: int | None = None,
    same: Iterable[tuple[str, str]] = (),
    new: Collection[str] = (),
    drop_marks: bool = False,
) -> HandMarks:
    """Add the submissions in `source` to the folder `out`, and bring all of it up to date."""
    problems, folder = checked_set(set_name), Folder(out)
    if source.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"The submissions must lie outside {out}, where the results go.")
    if site := next((at for at in out.resolve().parents if (at / PUBLISHED).exists()), None):
        raise ValueError(f"{site} is your published site. Keep the marks outside it.")
    sandbox = try_out(sandbox, set_name)
    with open_submissions(source, leave_out=out) as submissions, folder.locked():
        if not submissions:
            raise ValueError(f"There are no submissions in {source}.")
        earlier = folder.settings if folder.is_started else Settings(set_name, new_seed(), {}, [])
        if earlier.set != set_name:
            raise ValueError(f"{out} holds the set {earlier.set}. Give each set its own folder.")
        rubrics = solutions or _usual_solutions(earlier)
        folder.settings = replace(
            earlier,
            points={item.name: item.points for item in problems.items},
            questions=[question.name for question in problems.questions],
            solutions=str(rubrics.resolve()) if rubrics else None,
            sandbox=sandbox.name,
        )
        # A slip in the rubrics or the sheet is reported now, and not after the run.
        if rubrics:
            read_rubrics(problems, rubrics)
        HandMarks(folder, drop_marks=drop_marks)
        assigned = assign_keys(folder, submissions, dict(same), new)
        sandbox = replace(sandbox, private=(*sandbox.private, source, out, rubrics or out))

        folder.save_settings(finished=False)
        notices = take_in(folder, assigned, source)
        if sandbox.kind == "pyodide":
            notices.append(f"Bubblewrap does not start here, so the sandbox was {sandbox.name}.")
        _mark_all(folder, sandbox, jobs or _cores())
        # The sheet is read again, since it may have been edited meanwhile.
        marks = HandMarks(folder, drop_marks=drop_marks)
        marks.notices[:0] = notices
        publish(marks)
    return marks


def _usual_solutions(settings: Settings) -> Path | None:
    """The folder that was named last time, or else the one beside the library."""
    places = settings.solutions, package_folder("lecture_code").parent / "exercises/solutions"
    found = (Path(at) for at in places if at and Path(at, f"{settings.set}.toml").exists())
    return next(found, None)


def _mark_all(folder: Folder, sandbox: Sandbox, jobs: int) -> None:
    packages = [*COURSE.values(), Path(__file__).parent, Path(__file__).parents[1] / "problems"]
    code = [path.read_bytes() for package in packages for path in sorted(package.rglob("*.py"))]
    limits = f"{sandbox.kind} {sandbox.seconds:g} {sandbox.megabytes} {sandbox.command}"
    installed = [one.name for place in package_folders() for one in sorted(place.glob("*-info"))]
    shared = fingerprint([*code, *installed, folder.settings.seed, limits])
    mark = partial(_mark, folder.path, folder.settings, sandbox, shared)
    with tqdm(desc="Marking", total=len(folder.receipts), unit=" students", mininterval=0.5) as bar:
        # When a judge's process dies it takes the pool along, so each suspect is tried alone.
        for suspect in _in_parallel(mark, folder.receipts.values(), jobs, bar):
            if list(_in_parallel(mark, [suspect], 1, bar)):
                crashed = Record(held="The judge crashed on this work.")
                folder.save_record(suspect.student.key, crashed)
                bar.update()


def _mark(out: Path, settings: Settings, sandbox: Sandbox, shared: str, receipt: Receipt) -> None:
    """Mark one student, unless their files and the conditions `shared` by all are as before."""
    folder, key = Folder(out), receipt.student.key
    files = {path.name: path.read_bytes() for path in folder.paths(key, receipt.digest)}
    conditions = fingerprint([shared, receipt.digest, *files, *files.values()])
    with suppress(FileNotFoundError, ValueError):  # There is no record yet, or it is damaged.
        if folder.record(key).conditions == conditions:
            return
    try:
        if receipt.current.unreadable:
            record = Record(held=receipt.current.unreadable)
        else:
            record = mark_files(problem_set(settings.set), settings.seed, files, sandbox)
    except Exception as error:  # One submission never stops the batch. The next run tries again.
        record, conditions = Record(held=f"Marking failed: {type(error).__name__}: {error}"), ""
    folder.save_record(key, replace(record, conditions=conditions if record.is_final else ""))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_parallel(
    mark: Callable[[Receipt], None], receipts: Iterable[Receipt], jobs: int, progress: tqdm
) -> Iterator[Receipt]:
    """Mark the students, and yield those who were in hand when a process died."""
    waiting = deque(receipts)
    while waiting:
        running: dict[Future[None], Receipt] = {}
        pool = ProcessPoolExecutor(min(jobs, len(waiting)), initializer=_end_with_parent)
        with pool, suppress(BrokenProcessPool):
            while waiting or running:
                while waiting and len(running) < jobs:
                    running[pool.submit(mark, waiting[0])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    future.result()
                    del running[future]
                    progress.update()
        yield from running.values()


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            for child in psutil.Process().children():
                child.kill()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
