"""Adding a download to the marked folder: whose each submission is, and which version counts."""

import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

from tqdm import tqdm

from course_tools.grading.downloads.file_names import Student, letters
from course_tools.grading.downloads.submissions import Submission
from course_tools.grading.folder.store import Folder
from course_tools.grading.folder.versions import Receipt, Version, read_version


def take_in(folder: Folder, assigned: list[tuple[str, Submission]], source: Path) -> list[str]:
    """Store the submissions. The notices say whose work is new, replaced, kept or in doubt."""
    earlier, lists = set(folder.receipts), defaultdict[str, list[Student]](list)
    for key, submission in tqdm(assigned, "Reading", unit=" students", leave=False, delay=1):
        version, files = read_version(submission)
        student, before = replace(submission.student, key=key), folder.receipts.get(key)
        receipt = before.adding(version) if before else Receipt(student, version, (version,))
        receipt = _renamed(receipt, student, counts=receipt.digest == version.digest)
        if student.origin == "canvas" and not student.late:
            receipt = replace(receipt, on_time=tuple(sorted({*receipt.on_time, version.contents})))
        folder.save_files(key, version.digest, files)
        folder.save_receipt(receipt)  # It comes after the files, so it never describes half a copy.
        if earlier and not before:
            lists["New to this folder"].append(student)
        elif before and receipt.digest != before.digest:
            lists[f"Earlier work was replaced by that in {source}"].append(receipt.student)
        elif version.digest not in {one.digest for one in (receipt.current, *receipt.rivals)}:
            lists[f"Later work is kept in place of that in {source}"].append(receipt.student)
    notices = [f"{why}: {', '.join(map(str, who))}." for why, who in lists.items()]
    if absent := earlier - {key for key, _ in assigned}:
        notices.append(f"Students kept from earlier runs, and not in {source}: {len(absent)}.")
    for one in (receipt for receipt in folder.receipts.values() if receipt.rivals):
        notices.append(f"Choose the work of {one.student} with one of these, and grade again:")
        notices += [f"  {folder.choice(one, v)}  # {v}" for v in (one.current, *one.rivals)]
    return notices


def assign_keys(
    folder: Folder, submissions: list[Submission], same: Mapping[str, str], new: Collection[str]
) -> list[tuple[str, Submission]]:
    """The key of each submission's owner. Raises if a newcomer may be someone who is here already.

    `same` maps a newcomer's id to that student's, and `new` has the ids that are nobody else's.
    """
    known = folder.receipts
    roster = {key: receipt.student for key, receipt in known.items()}
    everyone = [*roster.values(), *(one.student for one in submissions)]
    if {"canvas", "moodle"} <= {one.origin for one in everyone}:
        raise ValueError(
            f"{folder.path} would hold work from both Canvas and Moodle, whose ids have nothing to "
            "do with each other. Give each class its own folder."
        )
    by_id = {student.id: key for key, student in roster.items()}
    by_alias = {alias: key for key, receipt in known.items() for alias in receipt.aliases}
    present = {one.student.id for one in submissions}
    typed = {one.name for one in everyone if one.origin == "folder"}
    words = Counter(word for name in typed for word in _words(name))
    common = {word for word, count in words.items() if count > 3}

    assigned, questions = [], []
    for one in sorted(submissions, key=lambda one: one.student.origin == "folder"):
        student = one.student
        if student.id in same and same[student.id] not in by_id:
            raise ValueError(f"No student in {folder.path} has the id {same[student.id]!r}.")
        alias = None if student.id in same else by_alias.get((student.name, student.id))
        key = alias or by_id.get(same.get(student.id, student.id))
        if not key and student.id not in new:
            # Within one download, or one folder of files, two names are two students.
            alike = [
                other
                for other, them in roster.items()
                if (other in known or student.origin == "folder" != them.origin)
                and (them.id not in present or "folder" in (student.origin, them.origin))
                and _resembles(one, them, known.get(other), common)
            ]
            absent = [known[other] for other in alike if roster[other].id not in present]
            key = _with_same_files(one, absent) if absent else None
            if alike and not key:
                questions.append(_question(student, [roster[other] for other in alike]))
        if not key:
            key = _key_for(student.id)
            while key in roster:  # It belongs to a student who once had this id.
                key = _key_for(key)
            roster[key] = student
        by_id.setdefault(student.id, key)
        assigned.append((key, one))
    if questions:
        raise ValueError("\n".join(["Nothing was changed. Say who is who:", *questions]))
    return assigned


def _key_for(identifier: str) -> str:
    return "s" + sha256(identifier.encode()).hexdigest()[:12]


@cache
def _words(name: str) -> set[str]:
    """The words of a name without their accents, if they are longer than initials."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return {word for word in re.findall(r"[^\W\d_]+", bare.casefold()) if len(word.encode()) > 2}


def _resembles(new: Submission, them: Student, receipt: Receipt | None, common: set[str]) -> bool:
    student = new.student
    if student.origin == them.origin == "canvas":
        if student.is_anonymous or them.is_anonymous:
            return bool(receipt and new.serial and new.serial in {v.serial for v in receipt.seen})
        # A group's file has the id of whoever uploaded it last.
        return student.name == them.name or _corrects(student, them)
    if student.origin == them.origin == "folder":
        first, second = _words(student.name) - common, _words(them.name) - common
        return bool(first and second) and (first <= second or second <= first)
    if "folder" not in (student.origin, them.origin):
        return False
    typed, listed = (student, them) if student.origin == "folder" else (them, student)
    if listed.id in re.split(r"[\W_]+", typed.name):
        return True
    # Canvas runs the family name and the given name together.
    words = set() if listed.is_anonymous else _words(listed.name) | _words(letters(listed.name))
    return any(w.startswith(part) or w.endswith(part) for part in _words(typed.name) for w in words)


def _corrects(student: Student, stored: Student) -> bool:
    """Whether `stored` misread this name, as format 1 took the group lab_2 for user 2."""
    return f"{student.name}_".startswith(f"{stored.name}_{stored.id}_")


def _with_same_files(submission: Submission, alike: list[Receipt]) -> str | None:
    """The key of the one student among these who has handed in the same work before."""
    new, _ = read_version(submission)

    def is_same(old: Version) -> bool:
        """Two uploads to Canvas are two pieces of work, even if both are the blank notebook."""
        is_other_upload = old.serial and new.serial and old.serial != new.serial
        return old.contents == new.contents and not is_other_upload

    keys = [receipt.student.key for receipt in alike if any(map(is_same, receipt.seen))]
    return keys[0] if len(keys) == 1 else None


def _question(student: Student, alike: list[Student]) -> str:
    choices = [f"--same {shlex.quote(f'{student.id}={one.id}')} if it is {one}" for one in alike]
    choices.append(f"--new {shlex.quote(student.id)} if it is someone else")
    return f"  For the work of {student}, add {', or '.join(choices)}."


def _renamed(receipt: Receipt, student: Student, counts: bool) -> Receipt:
    """The receipt under the name that a gradebook is likelier to know. The other is an alias."""
    stored = receipt.student
    if student.origin == "folder" or student.is_anonymous:
        is_better = _corrects(student, stored) or (stored.origin == "folder" != student.origin)
    else:
        is_better = counts or stored.origin == "folder" or stored.is_anonymous
    best = student if is_better else stored
    labels = dict.fromkeys([*receipt.labels, (student.name, student.id)])
    aliases = tuple(label for label in labels if label != (best.name, best.id))
    return replace(receipt, student=best, aliases=aliases)
