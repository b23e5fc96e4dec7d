"""A rebuild reuses earlier work, and must still give exactly what a first build gives.

One course goes through a term's edits, and each test looks at the site before and after one.
"""

import json
import shutil
import zipfile
from io import BytesIO
from pathlib import Path

import forked
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from toy_course import Toy, indexed

ROOT = Path(__file__).parents[2]
SPARE = """\
By {prf:ref}`thm-squares`.

```{source} lecture_code.multiplication.four_neurons
```

![A plain square of one colour.](square.png)

% as: pointer
See {ref}`ch-first`.

````{slide} Borrowed
@first/thm-squares
@pointer

Notes: As {prf:ref}`thm-squares` says.
````
"""
LEMMA = "```{prf:lemma}\n:label: lem-new\nNew.\n```\n\n"
CITING = ("chapters/spare.html", "slides/spare.html", "notebooks/chapters/spare.ipynb")


def unzipped(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


class Build:
    """What one build said, and what it left."""

    def __init__(self, result, folder):
        assert result.returncode == 0, result.stderr
        site = folder / "html"
        self.said, self.indexed = result.stdout, str(indexed(site))
        self.frames = {p: p.stat().st_mtime_ns for p in folder.glob(".explorers/**/*.webp")}
        paths = filter(Path.is_file, site.rglob("*"))
        self.files = {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}
        (self.wheel_name,) = (path.name for path in site.glob("notebooks/*.whl"))
        self.wheel = unzipped(self.files[f"notebooks/{self.wheel_name}"])
        for path in site.glob("*.zip"):  # which also holds times
            self.files[path.name] = unzipped(self.files[path.name])

    def text(self, name):
        return self.files[name].decode()


@pytest.fixture(scope="module")
def builds(built_toy, course, tmp_path_factory):
    """The build after each edit, by the edit's name."""
    toy, builds = Toy(tmp_path_factory.mktemp("term") / "course"), {}
    shutil.copytree(built_toy.root, toy.root)

    def build(name):
        builds[name] = Build(course("build", toy.root), toy.root / "_build")

    shutil.copytree(ROOT / "exercises/sets", toy.root / "exercises/sets")
    toy.edit("exercises/sets/products.py", 'title="Products"', 'title="Prodcuts"')
    assert course("problems", cwd=toy.root).returncode == 0
    toy.write("exercises/index.md", "# How problems are marked\n")
    toy.edit("_toc.yml", "chapters/spare\n", "chapters/spare\n- file: exercises/index\n")
    toy.edit("_toc.yml", "exercises/set\n", "exercises/set\n- file: exercises/products\n")
    toy.edit("exercises/set.ipynb", "Read ", "Echidnas read ")
    toy.edit("chapters/first.md", "# First", "(ch-first)=\n# First")
    toy.edit("chapters/spare.md", "A wombat.\n", SPARE)
    toy.edit("chapters/spare.md", "\n1\n", "\nimport lecture_code as lc; lc.explore.sign_cube()\n")
    Image.new("RGB", (4, 4), "red").save(toy.root / "chapters/square.png")
    build("start")

    toy.edit("exercises/sets/products.py", "Prodcuts", "Products")
    build("problem")

    toy.edit("chapters/first.md", "```{prf:theorem}", LEMMA + "```{prf:theorem}")
    toy.edit("chapters/first.md", "# First", "# Foremost")
    toy.edit("chapters/first.md", "For all $x$", "For each $x$")
    toy.edit("_toc.yml", "- file: exercises/set\n", "")
    build("prose")

    Image.new("RGB", (4, 4), "blue").save(toy.root / "chapters/square.png")  # no HTML changes
    build("picture")

    afresh = toy.root.with_name("afresh")
    for cache in (".jupyter_cache", ".explorers"):
        shutil.copytree(toy.root / "_build" / cache, afresh / "_build" / cache)
    result = forked.run("jupyter-book", "build", toy.root, "--path-output", afresh)
    builds["afresh"] = Build(result, afresh / "_build")

    toy.edit("lecture_code/__init__.py", "__all__ =", "EDITION = 2\n__all__ =")
    toy.edit("lecture_code/multiplication.py", "    W1 = lam *", "    # A bilby.\n    W1 = lam *")
    build("library")
    return builds


def test_a_typo_in_a_problem_reruns_no_chapter_and_redraws_no_explorer(builds):
    before, after = builds["start"], builds["problem"]
    assert "Ran spare.md" in before.said
    assert "Ran " not in after.said
    assert after.frames == before.frames != {}
    for name in ("exercises/products.html", "notebooks/exercises/products-problems.ipynb"):
        assert "Problems on products" in after.text(name)
    assert after.wheel_name > before.wheel_name
    assert b"Prodcuts" not in after.wheel["lecture_code/problems/sets/products.py"]


def test_new_numbers_and_titles_reach_every_page_deck_and_notebook(builds):
    before, after = builds["problem"], builds["prose"]
    assert "Ran " not in after.said
    for name in (*CITING, "chapters/second.html"):
        assert "Theorem 1.1" in before.text(name)
        assert "Theorem 1.2" in after.text(name) and "Theorem 1.1" not in after.text(name)
    assert all("Foremost" in after.text(name) for name in CITING)
    assert "For each" in after.text("slides/spare.html")


def test_a_page_that_leaves_the_book_leaves_the_site(builds):
    def traces(build):
        files = ("exercises/set.html", "notebooks/exercises/set-problems.ipynb")
        listed = "exercises/set.html" in build.text("chapters/index.html")
        return {listed, "Echidnas" in build.indexed, *(name in build.files for name in files)}

    assert traces(builds["problem"]) == {True}
    assert traces(builds["prose"]) == {False}


def test_plain_jupyter_book_builds_afresh_the_very_site_that_the_rebuilds_left(builds):
    ours, theirs = builds["picture"].files, builds["afresh"].files
    assert [name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)] == []


def test_an_edit_to_the_library_reaches_outputs_listings_and_the_wheel(builds):
    before, after = builds["picture"], builds["library"]
    assert "edition 1" in before.text("chapters/first.html")
    assert "edition 2" in after.text("chapters/first.html")
    assert b"EDITION = 2" in after.wheel["lecture_code/__init__.py"]
    page = BeautifulSoup(after.text("chapters/spare.html"), "html.parser").get_text()
    cells = json.loads(after.text("notebooks/chapters/spare.ipynb"))["cells"]
    for text in (page, "\n".join("".join(cell["source"]) for cell in cells)):
        assert "def four_neurons(lam, x0, sigma):" in text
        assert "    # A bilby.\n    W1 = lam * np.array([[+1, +1]," in text
