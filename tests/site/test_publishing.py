"""`course serve`, `course publish`, and what follows from the published address."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

import pytest
from sphinx.errors import ConfigError
from toy_course import Toy, serving, write_config, write_small_course

from course_tools.cli import main
from course_tools.site.downloads import published_repository

KILLER = "import os\ndef setup(app): app.connect('build-finished', lambda *_: os._exit(9), 0)"


def set_address(toy, address):
    toy.edit("_config.yml", 'baseurl: ""', f'baseurl: "{address}"')


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_serve_opens_at_the_front_page(built_toy, open_page):
    with serving(built_toy.root) as address:
        assert address.startswith("http://127.0.0.1:")
        page = open_page(address + "chapters/second.html")
        page.goto(address)
        page.wait_for_url("**/chapters/index.html")
        assert page.inner_text("h1").startswith("Toy")
        with urllib.request.urlopen(address + "notebooks/chapters/first.ipynb") as reply:
            assert json.load(reply)["nbformat"] == 4


def test_publishing_again_replaces_only_what_was_published(toy, course, tmp_path):
    target = tmp_path / "public"
    (target / ".git").mkdir(parents=True)
    (target / "CNAME").write_text("example.org")
    result = course("publish", target, toy.root)
    assert result.returncode == 0, result.stderr
    assert "html.baseurl is empty" in result.stdout
    assert (target / "chapters/spare.html").is_file()
    added = {".nojekyll", ".binder/runtime.txt", ".binder/requirements.txt", ".published.json"}
    published, built = files(target), files(toy.site)
    assert {name for name in published if published[name] != built.get(name)} == {*added, "CNAME"}
    assert not list((target / ".git").iterdir())
    assert (target / (target / ".binder/requirements.txt").read_text().strip()).is_file()

    (target / "chapters/syllabus.html").write_text("mine")
    toy.edit("_toc.yml", "- file: chapters/spare\n", "")
    assert course("publish", target, toy.root).returncode == 0
    assert not list(target.rglob("spare*"))
    assert (target / "chapters/syllabus.html").read_text() == "mine"
    assert (target / "CNAME").read_text() == "example.org"
    assert (target / ".git").is_dir()


@pytest.mark.parametrize("name", [".", "chapters", "exercises/solutions", "_build/html/public"])
def test_publish_refuses_a_folder_that_is_in_use(name, built_toy, capsys):
    before = sorted(built_toy.root.rglob("*"))
    assert main(["publish", str(built_toy.root / name), str(built_toy.root)]) == 1
    assert "choose a" in capsys.readouterr().err
    assert sorted(built_toy.root.rglob("*")) == before


@pytest.mark.parametrize("site", ["public", "_build/html"])
def test_publish_refuses_to_publish_marks(site, toy, capsys):
    toy.write("public/.published.json", '{"format": 1, "files": []}')
    toy.write(f"{site}/week 1/marked/grading.json", "{}")
    assert main(["publish", str(toy.root / "public"), str(toy.root)]) == 1
    assert "week 1/marked holds marks" in capsys.readouterr().err
    assert not (toy.root / "public/index.html").exists()


def test_publish_refuses_a_pdf_that_is_out_of_date(toy, course, tmp_path):
    toy.write("_build/html/pdf/book.pdf", "last year's")
    os.utime(toy.site / "pdf/book.pdf", (0, 0))
    result = course("publish", tmp_path / "public", toy.root)
    assert "run `course pdf` again" in result.stderr
    assert not (tmp_path / "public").exists()


def test_launch_links_come_with_the_address(toy, course):
    assert "colab.research" not in toy.built("chapters/first.html")
    assert "mybinder" not in toy.built("chapters/first.html")
    set_address(toy, "https://maths.github.io/depth")
    assert course("build", toy.root).returncode == 0
    page = toy.built("chapters/first.html")
    assert "google.com/github/maths/depth/blob/main/notebooks/chapters/first.ipynb" in page
    assert "mybinder.org/v2/gh/maths/depth/main?labpath=notebooks%2Fchapters%2Ffirst.ipynb" in page
    assert "colab.research" not in toy.built("chapters/second.html")
    link = "(https://maths.github.io/depth/chapters/{}.html)"
    assert link.format("second") in toy.built("notebooks/chapters/first.ipynb")
    assert link.format("first") in toy.built("notebooks/exercises/set-problems.ipynb")


def test_launch_links_never_lead_to_the_repository_with_the_solutions(toy, course, need):
    for arguments in (["init"], ["remote", "add", "origin", "git@github.com:Maths/depth.git"]):
        subprocess.run([need("git"), *arguments], cwd=toy.root, check=True, capture_output=True)
    set_address(toy, "https://maths.github.io/depth/")
    result = course("build", toy.root)
    assert result.returncode == 1
    assert "holds the solutions" in result.stderr


def test_the_published_repository():
    assert published_repository("https://maths.github.io/depth/", "") == "maths/depth/main"
    assert published_repository("https://example.org/depth/", "") == ""
    assert published_repository("https://maths.github.io/", "") == "maths/maths.github.io/main"
    assert published_repository("https://example.org/", "a/b/pages") == "a/b/pages"
    with pytest.raises(ConfigError, match="owner/name/branch"):
        published_repository("https://example.org/", "https://github.com/a/b")
    with pytest.raises(ConfigError, match="baseurl"):
        published_repository("", "a/b")


def test_a_repository_that_ignores_pythons_build_folders_loses_nothing(site):
    """These are the folders in GitHub's template for Python."""
    ignored = {"build", "dist", "downloads", "eggs", "lib", "lib64", "parts", "sdist", "var"}
    ignored |= {"wheels", "cover", "htmlcov", "instance", "target", "env", "venv", "site"}
    assert (site / "slides/assets/reveal/reveal.js").is_file()
    assert not [path for path in site.rglob("*") if path.name in ignored]


def test_a_misspelt_setting_is_remarked_on_once_and_a_list_of_authors_never(course, tmp_path):
    root = write_small_course(tmp_path / "course")
    write_config(root, author=["A", "B"], launch_buttons={"thebe": "perhaps"})
    result = course("publish", tmp_path / "public", root)
    assert result.returncode == 0, result.stderr
    assert re.findall(r"key path: '(.+)'", result.stdout) == ["launch_buttons/thebe"]


def test_what_an_interrupted_build_wrote_is_not_published_once_it_is_held_back(course, tmp_path):
    """The build is killed when it has written its pages."""
    toy = Toy(write_small_course(tmp_path / "course"))
    toy.write("exercises/exam.md", "# Numbats\n\n![A numbat.](numbat.svg)\n")
    toy.write("exercises/numbat.svg", "<svg/>")
    toy.edit("_toc.yml", "chapters/talk\n", "chapters/talk\n      - file: exercises/exam\n")
    toy.write("killer.py", KILLER)
    toy.edit("_config.yml", "sphinx:\n", "sphinx:\n  local_extensions: {killer: .}\n")
    toy.edit("_config.yml", "- myst_nb\n", "- myst_nb\n    - killer\n")
    assert course("build", toy.root).returncode == 9
    assert (toy.site / "exercises/exam.html").exists()
    assert (toy.site / "_images/numbat.svg").exists()
    shutil.rmtree(toy.root / "_build/.doctrees")  # nothing remembers the page
    (toy.site / "notice.html").write_text("Mine.")

    write_config(toy.root)
    toy.edit("_toc.yml", "      - file: exercises/exam\n", "")
    assert course("publish", tmp_path / "public", toy.root).returncode == 0
    published = files(tmp_path / "public")
    assert not [name for name in published if b"umbat" in name.encode() + published[name]]
    assert published["notice.html"] == b"Mine."
