"""The Sphinx extension that writes each explorer as HTML that needs no kernel, or as a still."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from jinja2 import Environment, PackageLoader
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from course_tools.explorers import frames
from course_tools.files import remove_other_caches
from course_tools.internals import relative_uri
from lecture_code import explore
from lecture_code.explore import stills, style
from lecture_code.explore.definition import STILLS_ONLY

STATIC = str(Path(__file__).with_name("static"))
PUBLISHED = "_explorers"  # the site's folder of frames
EXPLORER_TEXT = re.compile(r"<explorer (\w+) at (\[[\d, ]*\])>")
NETWORK_TEXT = re.compile(r"<(network of .*)>")
JINJA = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
JINJA.tests["choice"] = lambda control: isinstance(control, explore.Choice)
JINJA.tests["switch"] = lambda control: isinstance(control, explore.Switch)


class ExplorerNode(nodes.container):
    """Stands for an explorer. Its child, the caption, is what searches and other builders see."""

    def explorer(self) -> explore.Explorer:
        return getattr(explore, self["explorer"]).at(tuple(self["start"]))


def setup(app: Sphinx) -> dict[str, int]:
    os.environ[STILLS_ONLY] = "1"
    app.add_config_value("explorers_source", frames.version(), "env")
    app.connect("config-inited", lambda _, config: config.html_static_path.append(STATIC))
    app.add_node(ExplorerNode, html=(_write_html, None), latex=(_write_latex, None))
    app.add_css_file("explorers.css")
    app.add_js_file("explorers.js", loading_method="defer")
    app.connect("doctree-read", _find_explorers, priority=100)  # before images are collected
    app.connect("env-updated", _publish_frames)
    return {"env_version": 1, "parallel_read_safe": True, "parallel_write_safe": True}


def _cache(env: BuildEnvironment) -> Path:
    return Path(env.doctreedir).with_name(".explorers") / env.config.explorers_source


def _find_explorers(app: Sphinx, doctree: nodes.document) -> None:
    """Find each explorer by its output's plain text. One defined in a cell stays a picture."""
    for bundle in list(doctree.findall(nodes.container)):
        if bundle.get("nb_element") != "mime_bundle":
            continue
        forms = {form["mime_type"]: form for form in bundle.children}
        text = forms["text/plain"].astext() if "text/plain" in forms else ""
        if (match := EXPLORER_TEXT.fullmatch(text)) and match[1] in explore.names():
            node = ExplorerNode(explorer=match[1], start=json.loads(match[2]))
            node += nodes.paragraph(text=node.explorer().caption)
            bundle.replace_self(node)
        elif (match := NETWORK_TEXT.fullmatch(text)) and "image/png" in forms:
            card = forms["image/png"][0]
            card["alt"] = f"Diagram of a {match[1]}."  # MyST-NB reads only the size from metadata
            card["classes"] += ["network-card", "no-scaled-link"]
    # Sphinx forgets a page's metadata when the page changes or is removed.
    found = [node["explorer"] for node in doctree.findall(ExplorerNode)]
    app.env.metadata[app.env.docname]["explorers"] = found


def _publish_frames(app: Sphinx, env: BuildEnvironment) -> None:
    """Leave in the site exactly the frames that its pages use."""
    if app.builder.format != "html":
        return
    cache, published = _cache(env), Path(app.outdir) / PUBLISHED
    remove_other_caches(cache)
    names = {name for page in env.metadata.values() for name in page.get("explorers", ())}
    frames.draw_missing(names, cache)
    wanted = {file for name in names for f in frames.load(name, cache) for file in f["files"]}
    published.mkdir(parents=True, exist_ok=True)
    present = {path.name for path in published.iterdir()}
    for file in present - wanted:
        (published / file).unlink()
    for file in wanted - present:
        shutil.copyfile(cache / file, published / file)


def as_html(explorer: explore.Explorer, drawn: list[dict[str, Any]], folder: str) -> str:
    """The element, showing the explorer's starting state. Its pictures are at the URL `folder`."""
    states = dict(zip(explorer.states(), drawn, strict=True))
    template = JINJA.get_template("explorer.html")
    return template.render(explorer=explorer, states=states, folder=folder, dpi=style.DPI)


def _write_html(writer: Any, node: ExplorerNode) -> None:
    builder = writer.builder
    folder = relative_uri(builder.get_target_uri(builder.current_docname), f"{PUBLISHED}/")
    drawn = frames.load(node["explorer"], _cache(builder.env))
    writer.body.append(as_html(node.explorer(), drawn, folder))
    raise nodes.SkipNode


def _write_latex(writer: Any, node: ExplorerNode) -> None:
    explorer = node.explorer().in_print()
    still = stills.compose(explorer.frame(), explorer.settings())
    file = "-".join(["explorer", explorer.name, *map(str, explorer.start)]) + ".png"
    still.save(Path(writer.builder.outdir, file), compress_level=1)
    width = min(1, still.width / style.DPI / 7.2)  # a line holds two panels, and a little more
    writer.body.append(
        "\n\\par\\medskip\\noindent\\begin{minipage}{\\linewidth}\\centering\n"
        f"\\includegraphics[width={width:.3f}\\linewidth]{{{file}}}\\par\n"
        f"{{\\small {writer.encode(explorer.caption)}\\par}}\n"
        "\\end{minipage}\\par\\medskip\n"
    )
    raise nodes.SkipNode
