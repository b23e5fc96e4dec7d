"""The check that finds faults in a deck, and `course slides`."""

import re
import shutil

import pytest

from course_tools.slides.browser import open_deck
from course_tools.slides.inspection import slide_faults

ON_A_SLIDE = [
    ("<p>Line</p>" * 20, "too tall"),
    ("<pre>" + "wide " * 30 + "</pre>", "too wide"),
    ('<div class="math">\\[' + "x + " * 60 + "x\\]</div>", "too wide"),
    ('<p>One</p><p style="margin-top: -60px">Two</p>', "overlap"),
    ('<p style="font-size: 20px">Small</p>', "small type"),
    ('<p><b style="display: inline-block; width: 100%">a</b>.</p>', "starts with punctuation"),
    ("<p>$x^2$</p>", "raw TeX"),
    ("<p>\\(\\nosuchthing\\)</p>", "cannot typeset"),
    ("<p>" + "word " * 50 + "</p>", "paragraph"),
]
IN_THE_HEAD = {
    "<style>.explorer-panels { max-width: 50% }</style>": "small type.* picture taylor_terms",
    "<script>console.error('oh')</script>": "console error: oh",
    "<script>throw new Error('dear')</script>": "console error: dear",
    '<link rel="stylesheet" href="http://127.0.0.1:9/a.css">': "request to another host",
}
SLIDE = """<section id="slide-planted-{}"><div class="frame"><h2>Title</h2><div class="columns">
<div class="column">{}</div></div></div><aside class="notes">Say it.</aside></section>"""


@pytest.fixture(scope="module")
def found(toy, chromium):
    """The faults of a deck that has each of those planted, on a slide of its own."""
    slides = "".join(SLIDE.format(k, planted) for k, (planted, _) in enumerate(ON_A_SLIDE))
    deck = (toy / "slides/squares.html").read_text(encoding="utf-8")
    deck = deck.replace("</div></main>", f"{slides}</div></main>")
    spoilt, faults = toy / "slides/spoilt.htm", []
    spoilt.write_text(deck.replace("</head>", "".join(IN_THE_HEAD) + "</head>"), encoding="utf-8")
    with open_deck(chromium, spoilt, faults) as page:
        faults += slide_faults(page)
    spoilt.unlink()
    return "\n".join(faults)


@pytest.mark.parametrize(
    "fault",
    [*(rf"planted-{k}\).*{f}" for k, (_, f) in enumerate(ON_A_SLIDE)), *IN_THE_HEAD.values()],
)
def test_a_planted_fault_is_found(found, fault):
    assert re.search(fault, found)


def test_the_other_slides_have_no_fault(found):
    assert re.findall(r"^slide \d+ \((?!planted)(.*?)\)", found, re.MULTILINE) == ["explorer"]


def test_the_command_visits_borrowed_slides_and_names_those_left_out(toy, course, tmp_path):
    root = shutil.copytree(toy.parents[1], tmp_path / "toy")
    result = course("slides", "talk", "--course", root)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "talk.html: 3 slides\n  no faults" in result.stdout

    toc = root / "_toc.yml"
    toc.write_text(toc.read_text().replace("      - file: chapters/squares\n", ""))
    result = course("slides", "talk", "--course", root)
    assert result.returncode == 1
    assert "left out: slide 'squares-theorem': the book has no chapter 'squares'" in result.stdout
    assert [path.name for path in root.glob("_build/slides/talk/*")] == ["01.png"]
