// CodeMirror, set up for Python.
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";

// These are Pygments' classes, so the theme colours them as it does the book's code.
const colours = tagHighlighter([
  { tag: [tags.keyword, tags.bool, tags.null], class: "k" },
  { tag: tags.string, class: "s" },
  { tag: tags.number, class: "mi" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)], class: "nf" },
  { tag: tags.comment, class: "c" },
]);

// Takes the textarea's place in the page, and passes the reader's edits on to it.
// Gives the function to call when something else may have changed its value.
export function takeOver(textarea) {
  // Tab indents only once the reader has clicked or typed, so that it still leads through the page.
  let isEditing = document.activeElement === textarea;
  const ifEditing = (command) => (view) => isEditing && command(view);
  const view = new EditorView({
    doc: textarea.value,
    selection: isEditing ? { anchor: textarea.selectionStart, head: textarea.selectionEnd } : undefined,
    extensions: [
      pythonLanguage,
      syntaxHighlighting(colours),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      history(),
      keymap.of([{ key: "Tab", run: ifEditing(indentMore), shift: ifEditing(indentLess) }, ...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({
        "aria-label": textarea.ariaLabel,
        "aria-description": "Shift+Enter runs it. Escape, then Tab, leaves it.",
        tabindex: "0",
      }),
      EditorView.domEventObservers({
        mousedown: () => (isEditing = true),
        blur: () => (isEditing &&= !document.hasFocus()),
        keydown: ({ key }) => (isEditing = ["Tab", "Shift"].includes(key) ? isEditing : key !== "Escape"),
      }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged || state.doc.toString() === textarea.value) return;
        textarea.value = state.doc.toString();
        textarea.dispatchEvent(new Event("input"));
      }),
    ],
  });
  textarea.parentElement.replaceChildren(view.dom);
  if (isEditing) view.focus();
  return () => {
    const { doc } = view.state;
    if (doc.toString() !== textarea.value) view.dispatch({ changes: { from: 0, to: doc.length, insert: textarea.value } });
  };
}
