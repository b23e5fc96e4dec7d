"""Theorems, proofs, exercises and solutions in print, with the site's numbers and live labels."""

from docutils import nodes
from sphinx.application import Sphinx

from course_tools.internals import statement_numbers
from course_tools.pdf.layout import latex

# The kind of Sphinx box that each takes; preamble.tex gives the colours.
KINDS = {"definition": "tip", "proof": "important", "exercise": "attention", "solution": "hint"}
KINDS["quick-check"] = "note"
END_OF_PROOF = r"\nopagebreak\hspace*{\fill}$\square$"


def _box(box: nodes.Element, kind: str, docname: str, app: Sphinx) -> list[nodes.Node]:
    title, *content = box.children
    heading = list(title.children)
    if "realtype" in box:  # a theorem's own title is only the words in brackets
        numbers = statement_numbers(app.env, docname).get(box["countertype"], {})
        number = ".".join(map(str, numbers.get(box["label"], ())))
        heading.insert(0, nodes.Text(f"{box['realtype'].title()} {number}".strip()))
    # sphinx-exercise refers to an exercise by a name that does not say which page it is on.
    labels = [f"{docname}:{name}" for name in box["ids"]] + [f"exercise:{box['label']}"]
    anchors = "".join(rf"\label{{\detokenize{{{label}}}}}" for label in labels)
    # A statement is kept on one page. A solution may be long, and may hold code that cannot be.
    whole = "solution" not in box["classes"] and not box.next_node(nodes.literal_block)
    wrapper = "unbroken" if whole else "breakable"
    return [
        latex(rf"\begin{{{wrapper}}}\phantomsection{anchors}"),
        latex(rf"\begin{{sphinxadmonition}}{{{kind}}}{{\ignorespaces"),
        nodes.inline("", "", *heading),
        latex("}"),
        *content,
        latex(rf"\par\droptrailingspace\end{{sphinxadmonition}}\end{{{wrapper}}}"),
    ]


def _proof(proof: nodes.Element) -> list[nodes.Node]:
    """A proof is running text, from an italic word to a square."""
    first, last = proof.children[0], proof.children[-1]
    opening = first.next_node(nodes.Text)
    if opening and opening.startswith("Proof."):
        rest = nodes.Text(opening.removeprefix("Proof."))
        opening.parent.replace(opening, [nodes.emphasis("", "Proof."), rest])
    while isinstance(last, nodes.enumerated_list | nodes.bullet_list | nodes.list_item):
        last = last.children[-1]
    if isinstance(last, nodes.paragraph):
        last += latex(END_OF_PROOF)
        return list(proof.children)
    return [*proof.children, latex(END_OF_PROOF + r"\par")]


def move_answers(page: nodes.Element) -> None:
    """Gather the answers to a chapter's quick checks at its end."""
    text = next(page.findall(nodes.section))
    checks = [box for box in page.findall(nodes.admonition) if "quick-check" in box["classes"]]
    if checks:
        text += nodes.rubric("", "Answers to the quick checks")
    for check in checks:
        _, right, *wrong = check.pop().children
        title, label = check[0], check["label"]
        here, there = (rf"{{\detokenize{{{to}:{label}}}}}" for to in ("check", "answer"))
        title += latex(rf"\label{here}\hfill\textmd{{\small answer on page \pageref{there}}}")
        heading = rf"\textsf{{{title[0]}, page \pageref{here}.}}\phantomsection\label{there} "
        right.insert(0, latex(heading))
        text += [latex(r"\par\medskip"), right, *wrong]


def set_boxes(app: Sphinx, page: nodes.Element, docname: str) -> None:
    # Innermost first, so that a box is finished before the one around it moves.
    for box in reversed(list(page.findall(lambda node: isinstance(node, nodes.Admonition)))):
        kind = next((kind for name, kind in KINDS.items() if name in box["classes"]), None)
        if kind and "label" in box:
            box.parent.replace(box, _box(box, kind, docname, app))
        elif kind and "proof" in box["classes"]:
            box.parent.replace(box, _proof(box))
