"""What the site costs: a cold build, a rebuild after an edit to prose, and a first load."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from benchmarks.ratios import Ratio, seconds
from course_tools.slides.browser import chromium

ROOT = Path(__file__).parents[1]


def measure() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as name:
        # All of it, since `_config.yml` may name a logo or any other file.
        course = Path(name, "course")
        shutil.copytree(ROOT, course, ignore=shutil.ignore_patterns(".*", "_build"))

        def build() -> None:
            command = [sys.executable, "-m", "course_tools", "build", course]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

        cold = seconds(build, repeat=1)
        with (course / "chapters/multiplication.md").open("a", encoding="utf-8") as chapter:
            chapter.write("\nOne more sentence.\n")
        again = seconds(build, repeat=1)
        detail = f"{again:.0f} s against {cold:.0f} s, on {os.cpu_count()} cores"
        yield Ratio(
            "Rebuild after a prose edit ÷ cold build", again / cold, at_most=0.2, detail=detail
        )
        chapters = len(list(course.glob("chapters/*.md")))
        yield Ratio(
            "Cold build, seconds", cold, at_most=90, detail=f"{chapters} pages in chapters/"
        )
        size, page = max(first_loads(course / "_build/html"))
        yield Ratio("Heaviest first load, MB compressed", size / 1e6, at_most=1.5, detail=page)


def first_loads(site: Path) -> Iterator[tuple[int, str]]:
    """For each chapter, the gzipped size of all that a browser with an empty cache asks for."""
    with chromium() as browser:
        for chapter in site.glob("chapters/*.html"):
            urls = []
            with browser.new_page() as page:
                page.on("request", lambda request, urls=urls: urls.append(urlsplit(request.url)))
                page.goto(chapter.as_uri(), wait_until="networkidle")
            files = {Path(url2pathname(url.path)) for url in urls if url.scheme == "file"}
            yield sum(len(gzip.compress(file.read_bytes(), 6)) for file in files), chapter.name
