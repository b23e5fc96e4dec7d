"""A small course that uses every slide mark, and ways to read a built site."""

import gzip
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]

TOC = """\
format: jb-book
root: chapters/index
parts:
  - caption: "Part I: Early"
    numbered: 2
    chapters:
      - file: chapters/first
  - caption: "Part II: Late"
    numbered: 2
    chapters:
      - file: chapters/squares
      - file: chapters/talk
"""

FIRST = """\
# First things

```{prf:theorem} Nothing new
:label: thm-first

Every number equals itself.
```
"""

SQUARES = r"""---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---

# Squares

```{prf:theorem} Quarter squares
:label: thm-squares

Let $u, v \in \mathbb{R}$, where $\mathbb{R}$ is as in {prf:ref}`thm-first`.

Then their product is a difference of squares:

$$
uv = \frac{(u + v)^2 - (u - v)^2}{4}.
$$ (eq-squares)
```

```{prf:proof}
Expand both squares.

% as: expansion
$$
\begin{aligned}
(u + v)^2 - (u - v)^2 &= 2uv - (-2uv) \\
&= 2uv + 2uv \\
&= 4uv.
\end{aligned}
$$
```

% as: sum

```{code-cell} ipython3
print(((3 + 4) ** 2 - (3 - 4) ** 2) // 4)
```

% as: hunt

```{code-cell} ipython3
import lecture_code as lc

lc.explore.taylor_terms()
```

```{slide} The theorem
:name: theorem

@thm-squares

Notes:
Mention the xylophone, and that $\sigma_2 \ne 0$.
```

```{slide} Its conclusion
:name: conclusion

@thm-squares 2-3 steps

Notes:
Compare {eq}`eq-squares`.
```

```{slide} Why $uv$ is left
:name: proof

Zeppelins cancel in pairs.
@expansion steps
. . .
**Divide by four.**

Notes:
Ask for each line.
```

```{slide} Try it
:name: code

@sum
. . .
- Three times four.
- As in {prf:ref}`thm-squares`.

Notes:
Run it.
```

```{slide} Move the sliders
:name: explorer

@hunt

Notes:
Ask for a guess.
```
"""

TALK = """\
# The talk

```{decks}
```

```{slide-from} squares/theorem
:minutes: 2
:part: Opening

Other words.
```

```{slide} Two columns
:name: columns

@first/thm-first
||
@squares/eq-squares

Notes:
Stop here.
```
"""


class Toy:
    def __init__(self, root):
        self.root, self.site = root, root / "_build/html"

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def built(self, name):
        return (self.site / name).read_text(encoding="utf-8")


def write_config(root, html=None, **keys):
    """The course's settings, less whatever an instructor has made their own, and with `keys`."""
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    title = "Does Size Matter?"
    config |= {"title": title, "author": f"the {title} contributors", "copyright": "2027"}
    config |= {"logo": "", "html": {"baseurl": ""} | (html or {})} | keys
    config["sphinx"]["config"]["course_published_repository"] = ""
    (root / "_config.yml").write_text(yaml.safe_dump(config).replace(": ''", ': ""'), "utf-8")


def write_small_course(root):
    """The toy course with no code to run, and one slide."""
    write_toy_course(root)
    slide = "```{slide} One\n:name: one\n\nWords.\n\nNotes:\nSay them.\n```"
    pages = {"index": "Does Size Matter?", "squares": "Squares", "talk": f"Talk\n\n{slide}"}
    for name, text in pages.items():
        (root / f"chapters/{name}.md").write_text(f"# {text}\n", encoding="utf-8")
    return root


def write_toy_course(root):
    (root / "chapters").mkdir(parents=True, exist_ok=True)
    write_config(root)
    (root / "_toc.yml").write_text(TOC)
    (root / "chapters/references.bib").write_text("")
    pages = {"index": "# A toy\n\nWelcome.\n", "first": FIRST, "squares": SQUARES, "talk": TALK}
    for name, text in pages.items():
        (root / f"chapters/{name}.md").write_text(text, encoding="utf-8")
    return root


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "course_tools", "serve", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if "://" in word)
        finally:
            server.terminate()


def indexed(site):
    """The title and text of each passage in the site's search, by its address."""
    found = {}
    for path in site.glob("pagefind/fragment/*"):
        text = gzip.decompress(path.read_bytes()).decode()
        passage = json.loads(text[text.index("{") :])
        address = re.sub(r"^/(.*)/\d+-(.*)\.html$", r"\1.html#\2", passage["url"])
        found[address] = f"{passage['meta']['title']} {passage['content']}"
    return found
