// A chapter's cells: each can be edited and run, or says what it needs.
import { button, cellNote, lackNote, make } from "./dom.js";
import { Editor } from "./editor.js";
import { Python } from "./python.js";
import { Runner } from "./runner.js";

const differences = cellNote(
  "This ran in your browser, where there is no SciPy or matplotlib, and NumPy's default integers have 32 bits. "
  + "Your edits last until you leave the page.");
const NO_PICTURE = "The page cannot draw this cell's picture. Reset brings back the book's.";

export function start(page) {
  const python = new Python(page);
  const boxes = [...document.querySelectorAll("article div.cell")];
  const address = new URL(page.file, page.root).href;
  const link = (words) => make("a", { href: address, download: "" }, words);
  const note = (lacked) => lackNote("This cell", lacked, link("Run it in the notebook"), ".");
  const cells = page.cells.map((cell) => ({ ...cell, box: cell.shown ? boxes.shift() : null }));
  let number = 0;
  cells.forEach((cell, i) => {
    cell.input = cell.box?.querySelector(".cell_input");
    cell.name = cell.input ? `cell ${++number}` : `hidden cell ${i + 1 - number}`;
    if (!cell.input) return;
    if (!cell.lacks) makeRunnable(cell, cells.slice(0, i), python, note);
    else if (!cell.box.querySelector(".cell_output input")) cell.input.append(note(cell.lacks));
    else cell.input.append(cellNote("The controls below work here. To change the code, ", link("use the notebook"), "."));
  });

  // CodeMirror is fetched only when the reader comes to a cell.
  const editors = cells.flatMap((cell) => cell.editor ?? []);
  const upgrade = () => editors.forEach((editor) => editor.upgrade());
  for (const { element } of editors) {
    for (const event of ["pointerenter", "focusin"]) element.addEventListener(event, upgrade, { once: true });
  }
}

function makeRunnable(cell, above, python, note) {
  const bookResult = cell.box.querySelector(".cell_output") ?? make("div");
  const asItStands = ({ name, editor, source }) => ({ name, source: editor?.text ?? source });
  const runner = new Runner({
    name: "Run",
    python,
    lackNote: note,
    job: () => ({ above: above.map(asItStands), cells: [{ ...asItStands(cell), name: "this cell" }], whole: false }),
    started: () => (bookResult.hidden = true),
    finished() {
      if (bookResult.querySelector("img")) runner.result.append(cellNote(NO_PICTURE));
      if (!differences.isConnected) runner.result.append(differences);
    },
  });
  const editor = new Editor({
    text: cell.source,
    coloured: cell.input.querySelector("pre"),
    label: `Code of ${cell.name}`,
    run: () => runner.run(),
    changed: () => (undo.hidden = true),
  });
  let edited;
  const undo = button("Undo", () => {
    editor.text = edited;
    reset.focus();
    undo.hidden = true;
  }, { hidden: true });
  const reset = button("Reset", () => {
    runner.stop();
    if (editor.text !== cell.source) [edited, undo.hidden] = [editor.text, false];
    editor.text = cell.source;
    runner.show([]);
    runner.say("");
    bookResult.hidden = false;
  });
  runner.addButtons(reset, undo);
  runner.bar.append(make("span", { className: "cell-name" }, cell.name)); // Tracebacks use it.
  cell.editor = editor;
  cell.input.replaceChildren(editor.element, runner.bar);
  cell.box.append(runner.result);
  cell.box.classList.add("runnable");
}
