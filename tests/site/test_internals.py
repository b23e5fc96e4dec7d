"""The undocumented parts of other packages that course_tools/internals.py relies on."""

import re
import tomllib
from importlib.metadata import version
from io import StringIO
from pathlib import Path

import pytest
from docutils import nodes
from packaging.requirements import Requirement
from sphinx.application import Sphinx

from course_tools import internals

ROOT = Path(__file__).parents[2]
NOTEBOOK = """---
file_format: mystnb
---
# Sums

```{code-cell}
1 + 1
```

```{table} Empty
:name: empty
| a |
| - |
```

```{nonsense}
```
"""


@pytest.mark.parametrize("package", ["sphinx", "jupyter-book", "myst-nb", "jupyter-cache"])
def test_the_package_has_an_upper_bound_and_is_within_it(package):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = map(Requirement, project["optional-dependencies"]["book"])
    (allowed,) = (need.specifier for need in needs if need.name == package)
    assert any(bound.operator == "<" for bound in allowed)
    assert version(package) in allowed


def test_no_other_module_uses_them():
    private = re.compile(
        r"\b(app|env|builder|config)\._|vars\((app|env)|\bapp\.registry\b|\.toc_\w+numbers"
        r"|from (myst_nb|jupyter_book|jupyter_cache\.executors)"
    )
    sources = (ROOT / "course_tools").rglob("*.py")
    assert [p.name for p in sources if private.search(p.read_text("utf-8"))] == ["internals.py"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning")
def test_each_still_does_what_we_rely_on(tmp_path):
    (tmp_path / "index.md").write_text("# Book\n\n```{toctree}\n:numbered:\nsums\n```\n")
    (tmp_path / "sums.md").write_text(NOTEBOOK)
    settings = {"extensions": ["myst_nb"], "nb_execution_mode": "off", "numfig": True}
    out, warnings = tmp_path / "_build", StringIO()
    with internals.as_sphinx_build():
        app = Sphinx(tmp_path, None, out / "html", out / "env", "html", settings, None, warnings)
        internals.switch_off_search(app)
        app.build()
        assert not list(out.glob("html/search*"))
        assert internals.as_html(app, nodes.paragraph(text="a < b")).strip() == "<p>a &lt; b</p>"

    assert internals.warning_count(app) == warnings.getvalue().count("WARNING:") > 0
    assert [internals.chapter_number(app.env, name) for name in ("index", "sums")] == [(), (1,)]
    assert internals.statement_numbers(app.env, "sums") == {"table": {"empty": (1, 1)}}
    assert "1 + 1" in internals.saved_notebook_path(app, "sums").read_text()
    assert internals.read_notebook(app, tmp_path / "index.md") is None
    path = tmp_path / "sums.md"
    result = internals.run_notebook(app, path, internals.read_notebook(app, path))
    assert not result.err and result.nb.cells[1].outputs[0].data["text/plain"] == "2"
    assert list(out.glob("env/*.pickle"))
    internals.forget_pages(app)
    assert not list(out.glob("env/*.pickle"))
    assert internals.sphinx_settings(ROOT)["nb_execution_mode"] == "cache"
