// A cell of code: its editor, its buttons, and its result.
import { button, cellNote, make } from "./dom.js";
import { Editor } from "./editor.js";
import { addOutput, outputElements } from "./outputs.js";
import { notebookAddress, page } from "./page.js";
import { Part } from "./part.js";
import { runJob } from "./python.js";

const RESTARTING = "Undoes what earlier runs did to a module, as np.random.seed = 0 does";
const NO_PICTURE = "The page cannot draw this cell's picture. Reset brings back the book's.";
const differences = cellNote("This ran in your browser, where there is no SciPy or matplotlib, and NumPy's default integers have 32 bits. "
  + "Your edits last until you leave the page.");
const cells = []; // all the page's code, in order, whether or not it can be run

// Lets each cell be edited and run, or says what it needs. Gives those that can be run.
export function runnableCells(drafts) {
  document.querySelectorAll("article div.cell").forEach((element, i) => {
    const spec = page.parts.find((part) => part.box === i);
    if (!spec) return element.remove(); // It is a problem's check, for which its answer has a button.
    const input = element.querySelector(".cell_input");
    if (input && !spec.lacks) return cells.push(new Code(spec, drafts, element));
    cells.push({ ...spec, text: spec.blank });
    if (!element.querySelector(".cell_output input")) input?.append(lackNote("This cell", spec.lacks));
    else input?.append(cellNote("The controls below work here. To change the code, ", notebookLink("use the notebook"), "."));
  });
  return cells.filter((cell) => cell instanceof Code);
}

const failureNote = (text) => make("p", { className: "cell-note failure", role: "alert" }, text);
const notebookLink = (words) => make("a", { href: notebookAddress, download: "" }, words);

function lackNote(subject, lacked) {
  const remedy = page.kind === "set" ? "Do without it, or press “Download my notebook” and go on in Jupyter" : notebookLink("Run it in the notebook");
  return cellNote(`${subject} needs ${lacked}, which the page does not have. `, remedy, ".");
}

class Code extends Part {
  #running; // the AbortController of the run that is under way
  #shown; // the saved outputs that #result holds
  #frame;
  #checks = Boolean(this.check) || this.kind === "total";
  #run = button(this.#checks ? "Check" : "Run", () => this.run(), { className: "primary", title: "Shift+Enter" });
  #stop = button("Stop", () => this.stop(), { hidden: true });
  #restart = button("Restart Python", () => this.run(true), { hidden: true, title: RESTARTING });
  #progress = make("progress", { hidden: true, ariaLabel: "Progress" });
  #status = make("span", { className: "cell-status", role: "status" });
  #result = make("div", { className: "cell-result", ariaLive: "polite" });
  #former = make("details", { className: "former-result", hidden: true, ontoggle: () => this.#fillFormer() }, make("summary"), make("div"));

  constructor(spec, drafts, element) {
    super(spec, drafts);
    Object.assign(this, { element, book: element.querySelector(".cell_output") ?? make("div") });
    const input = element.querySelector(".cell_input");
    const bar = make("div", { className: "cell-bar" }, this.#run, this.#stop, this.#restart, this.#progress, this.#status);
    if (this.kind === "code") {
      this.editor = new Editor(this, input.querySelector("pre"));
      input.replaceChildren(this.editor.element);
      this.#stop.after(...this.buttons);
      element.classList.add("runnable");
    }
    if (page.kind !== "set") bar.append(make("span", { className: "cell-name" }, this.name)); // Tracebacks use it.
    input.append(bar);
    element.append(this.#result, this.#former);
    if (page.kind !== "chapter") element.append(this.earlier);
  }

  // The last run's outputs, if every cell that it ran is still as it was: a list for this cell, and one for its check.
  get outputs() {
    const { outputs, ran } = this.#lastRun;
    return ran?.every((text, i) => text === cells[i]?.text) ? outputs : undefined;
  }

  get #lastRun() {
    return this.drafts.of(this.id).find((draft) => draft.outputs) ?? {};
  }

  async run(restarts = false) {
    if (this.#running) return;
    const sent = cells.map(({ name, kind, lacks, text }) => ({ name, kind, lacks, source: text }));
    const job = { cells: sent, own: cells.indexOf(this), set: page.kind === "set" ? page.name : undefined, checks: this.#checks, restarts };
    const [outputs, notes] = [[[], []], new Map()];
    let ran;
    this.drafts.keep(this.id);
    this.book.hidden = this.#former.hidden = true;
    this.#show([]);
    this.#setRunning(new AbortController());
    const { done, failure } = await runJob(job, this.#running.signal, (message) => {
      if (message.status) return this.#report(message.status, message.progress);
      if (message.output) addOutput(outputs[message.slot], message.output, message.apart);
      if (message.ran) ran = sent.slice(0, message.ran).map((cell) => cell.source);
      if (message.lacks) notes.set(message.lacks, lackNote("This", message.lacks));
      if (message.warning) notes.set(message.warning, cellNote(message.warning));
      this.#frame ??= requestAnimationFrame(() => this.#show(outputs, notes.values()));
    });
    this.#setRunning(undefined);
    this.#show(outputs, notes.values());
    this.#report(failure ? "" : !done ? "Stopped." : this.#result.querySelector(".error") ? "Ended with an error." : "Done.");
    if (done) this.#keep(outputs, ran);
    this.#refresh();
    if (failure) this.#result.append(failureNote(`${failure} Press ${this.#run.textContent} to try again.`));
  }

  stop() {
    this.#running?.abort();
  }

  // One cell's text bears on the results of all.
  refresh() {
    this.editor?.refresh();
    for (const cell of cells) if (cell instanceof Code) cell.#refresh();
  }

  #keep(outputs, ran) {
    this.drafts.save(this.id, { text: this.text, outputs: (this.#shown = outputs), ran });
    this.#restart.hidden = Boolean(this.#result.querySelector(".score.full") && !this.#result.querySelector(".score:not(.full)"));
    if (this.book.querySelector("img")) this.#result.append(cellNote(NO_PICTURE));
    if (page.kind === "chapter" && !differences.isConnected) this.#result.append(differences);
  }

  // A result is shown only for the code that gave it. Any other is folded away, and says so.
  #refresh() {
    const upToHere = cells.slice(0, cells.indexOf(this) + 1);
    this.element.classList.toggle("edited", upToHere.some((cell) => cell.text !== cell.blank));
    if (this.#running) return;
    const { outputs } = this;
    if (outputs !== this.#shown) {
      this.#show((this.#shown = outputs) ?? []);
      this.#report("");
      this.#restart.hidden = true;
    }
    this.book.hidden = Boolean(outputs?.length);
    const { outputs: last, ran } = this.#lastRun;
    const hidden = Boolean(outputs) || !last?.flat().length;
    if (hidden !== this.#former.hidden) Object.assign(this.#former, { hidden, open: !hidden && !ran });
    this.#former.firstChild.textContent = ran ? "The code has changed. Its earlier result" : "The code may have changed since this saved result";
    this.#fillFormer();
  }

  #fillFormer() {
    const outputs = this.#former.open && !this.#former.hidden ? this.#lastRun.outputs : [];
    this.#former.lastChild.replaceChildren(...outputElements(outputs, false));
  }

  #show(outputs, notes = []) {
    cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    this.#result.replaceChildren(...outputElements(outputs, true), ...notes);
  }

  #report(status, progress) {
    if (this.#status.textContent !== status) this.#status.textContent = status; // or it is read aloud again
    Object.assign(this.#progress, { hidden: progress === undefined, value: progress ?? 0 });
  }

  #setRunning(controller) {
    if ([this.#stop, this.#restart].includes(document.activeElement)) this.#run.focus();
    this.#running = controller;
    this.#stop.hidden = !controller;
    this.#restart.hidden = true;
    this.#run.ariaDisabled = this.#result.ariaBusy = Boolean(controller);
  }
}
