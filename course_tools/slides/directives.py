"""Read `{slide}`, `{slide-from}`, `{decks}` and `% as: NAME`."""

import re
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import OptionSpec

logger = logging.getLogger(__name__)
NAME_CLASS = "block--"
BLOCK_NAME = re.compile(r"as:[ \t]*(?P<name>[\w-]+)")
PICK = re.compile(r"@[\w:/-]+( +(steps|code|output|\d+(-\d+)?))*")
PICK_OR_PAUSE = re.compile(r"^(@.*| *\. \. \. *)$", re.MULTILINE)
NEW_COLUMN = re.compile(r"^ *\|\| *$", re.MULTILINE)


class SlideNode(nodes.General, nodes.Element):
    """A slide's heading, columns and notes. It leaves the doctree before any page is written."""


class DeckList(nodes.General, nodes.Element):
    """Keeps a place for the table of decks, until every chapter has been read."""


class Decks(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return [DeckList()]


class Slide(SphinxDirective):
    """Lay out one slide. Its argument is its title."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[OptionSpec] = {
        "name": directives.unchanged_required,
        "minutes": float,
        "part": directives.unchanged_required,
    }

    def run(self) -> list[nodes.Node]:
        [title] = self.arguments
        shown, has_notes, notes = "\n".join(["", *self.content]).partition("\nNotes:")
        if not has_notes:
            logger.warning(f"slide '{title}' has no 'Notes:' line", location=self.get_location())
        heading, messages = self.state.inline_text(title, self.lineno)
        slide = self.slide(nodes.make_id(title), notes.strip(), re.findall(r"\n@(\S+)", shown))
        slide += nodes.paragraph("", "", *heading, classes=["heading"])
        slide += map(self.column, NEW_COLUMN.split(shown))
        return [slide, *messages]

    def slide(self, name: str, notes: str, targets: list[str]) -> SlideNode:
        """Also note the chapters that it borrows from, since it is dropped if one is left out."""
        sources = self.env.metadata[self.env.docname].setdefault("slide_sources", [])
        sources.append([target.rpartition("/")[0] for target in targets])
        slide = SlideNode(**{"name": name} | self.options)
        self.set_source_info(slide)
        slide += nodes.container("", *self.markdown(notes), classes=["notes"])
        return slide

    def column(self, text: str) -> nodes.container:
        column = nodes.container(classes=["column"])
        for place, piece in enumerate(PICK_OR_PAUSE.split(text)):
            column += self.mark(piece.strip()) if place % 2 else self.markdown(piece)
        return column

    def mark(self, line: str) -> nodes.raw:
        """A pause, or a placeholder for a block, to be filled once every page has been written."""
        if line == ". . .":
            return nodes.raw("", '<hr class="pause">', format="html")
        if not PICK.fullmatch(line):
            raise self.error(
                f"cannot read '{line}': write @NAME, then any of steps, code, output "
                "or block numbers such as 1-2"
            )
        return nodes.raw("", f"<div data-pick>{line.removeprefix('@')}</div>", format="html")

    def markdown(self, text: str) -> list[nodes.Node]:
        holder = nodes.container()
        self.state.nested_parse(StringList(text.splitlines()), self.content_offset, holder)
        return list(holder.children)


class SlideFrom(Slide):
    """Borrow the slide CHAPTER/NAME. The content, if any, replaces its notes."""

    def run(self) -> list[nodes.Node]:
        [source] = self.arguments
        slide = self.slide(source.replace("/", "-"), "\n".join(self.content), [source])
        slide["borrowed"] = source
        return [slide]


def name_blocks(app: Sphinx, doctree: nodes.document) -> None:
    """Turn each `% as: NAME` comment into a class on the block below it."""
    names = set()
    for comment in list(doctree.findall(nodes.comment)):
        found = BLOCK_NAME.fullmatch(comment.astext().strip())
        if not found:
            continue
        if found["name"] in names:
            logger.warning(f"two blocks are named '{found['name']}'", location=comment)
        names.add(found["name"])
        below = comment.findall(nodes.Element, include_self=False, descend=False, siblings=True)
        block = next((node for node in below if not isinstance(node, nodes.Invisible)), None)
        if block is None:
            logger.warning(f"no block follows '% as: {found['name']}'", location=comment)
        else:
            # A proof's own node writes no element; the box inside it does.
            block = block[0] if block.tagname == "proof_node" else block
            block["classes"].append(NAME_CLASS + found["name"])
        comment.parent.remove(comment)
