"""Any chapter or set can be left out of `_toc.yml`, and a mistyped reference still fails."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from course_tools.site.left_out import _names

ROOT = Path(__file__).parents[2]
SLIDE = "\n```{slide} Squares\n:name: squares\n@thm-squares\n\nNotes: Say it.\n```\n"
CITING = """\
# Second

By {prf:ref}`thm-squares`, {eq}`eq-squares` and {ref}`ex-add`, or {prf:ref}`that one <thm-squares>`.
See {ref}`ch-first`, {doc}`first`, [the *first*](first.md), [](first.md) and [it](#ch-first).
Try {doc}`../exercises/set`, or [these](../exercises/set.ipynb).

```{decks}
```

```{slide-from} first/squares
:part: Borrowing
```

```{slide} Picked
@first/thm-squares

Notes: Again.
```

```{slide} Our own
By {prf:ref}`thm-squares`.

Notes: Done.
```
"""


@pytest.fixture
def citing(toy):
    toy.edit("chapters/first.md", "# First", "(ch-first)=\n# First")
    toy.edit("chapters/first.md", "{prf:theorem} Squares", "{prf:theorem} Squares of $x$")
    toy.edit("chapters/first.md", "```{solution-end}\n```\n", "```{solution-end}\n```\n" + SLIDE)
    toy.write("chapters/second.md", CITING)
    return toy


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").get_text().split())


def test_references_become_words_and_borrowed_slides_are_dropped(citing, course):
    result = course("build", cwd=citing.root)
    assert result.returncode == 0, result.stderr
    assert "By Theorem 1.1, (1.1) and Exercise 1.1" in words(citing.built("chapters/second.html"))

    # A set with its chapter's name must not be taken for the chapter.
    (citing.root / "exercises/first.ipynb").write_bytes(
        (citing.root / "exercises/set.ipynb").read_bytes()
    )
    citing.edit("_toc.yml", "- file: chapters/first\n", "")
    citing.edit("_toc.yml", "exercises/set\n", "exercises/first\n")
    citing.edit("_config.yml", 'baseurl: ""', 'baseurl: "https://example.org/"')
    result = course("build", cwd=citing.root)
    assert result.returncode == 0, result.stderr
    page = citing.built("chapters/second.html")
    assert (
        r"By Theorem “Squares of \(x\)”, an equation in “First” and the exercise in “First”, or "
        "that one. See “First”, “First”, the first, “First” and it. Try “Set”, or these."
    ) in words(page)
    assert not re.search(r'href="(first|[^"]*/set)\.', page)
    left = [*citing.site.rglob("set*"), *citing.site.rglob("chapters/first*")]
    assert not [path for path in left if path.name != "set.js"]  # the script of every set's page
    assert not (citing.site / "_downloads").exists()
    assert "chapters/first" not in citing.built("notebooks/exercises/first-problems.ipynb")

    assert re.findall(r"Dropped .* slide '(.*?)'", result.stdout) == ["first-squares", "picked"]
    deck = citing.built("slides/second.html")
    assert ("Our own" in deck, "Borrowing" in deck, "Picked" in deck) == (True, True, False)
    assert "Second</a></p></td> <td><p>2</p></td>" in " ".join(page.split())


def test_a_mistyped_reference_still_fails(citing, course):
    citing.edit("_toc.yml", "- file: chapters/first\n", "")
    for old, new in [
        ("{prf:ref}`thm-squares`", "{prf:ref}`thm-sqares`"),
        ("{eq}`eq-squares`", "{eq}`eq-sqares`"),
        ("{ref}`ch-first`", "{ref}`ch-frist`"),
        ("{doc}`first`", "{doc}`fyrst`"),
        ("@first/", "@furst/"),
    ]:
        citing.edit("chapters/second.md", old, new)
    result = course("build", cwd=citing.root)
    assert result.returncode == 1
    for cause in ("thm-sqares", "eq-sqares", "ch-frist", "fyrst", "furst"):
        assert cause in result.stderr


def test_every_label_that_the_book_refers_to_has_words():
    labels = _names(ROOT, frozenset())
    text = "".join(path.read_text("utf-8") for path in ROOT.glob("chapters/*.md"))
    used = re.findall(r"\{(?:prf:ref|ref|eq|numref)\}`(?:[^`]*<)?([^`<>]+)>?`", text)
    assert used
    assert set(used) - set(labels) == set()
