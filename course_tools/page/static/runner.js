// The Run and Stop buttons of a cell, its line of status, and the output beneath it.
import { button, cellNote, make } from "./dom.js";
import { addOutput, hasError, outputElement } from "./outputs.js";

export class Runner {
  #stop;
  #frame;

  // `job()` says what to run. `lackNote(name)` says what to do without a package.
  // `finished(outputs)` is given a list of outputs for each cell of the job.
  constructor({ name, python, job, lackNote, started = () => {}, finished = () => {} }) {
    Object.assign(this, { name, python, job, lackNote, started, finished });
    this.runButton = button(name, () => this.run(), { className: "primary", title: "Shift+Enter" });
    this.stopButton = button("Stop", () => this.stop(), { hidden: true });
    this.progress = make("progress", { hidden: true, ariaLabel: "Progress" });
    this.status = make("span", { className: "cell-status", role: "status" });
    this.bar = make("div", { className: "cell-bar" }, this.runButton, this.stopButton, this.progress, this.status);
    this.result = make("div", { className: "cell-result", ariaLive: "polite" });
  }

  get isRunning() {
    return Boolean(this.#stop);
  }

  addButtons(...buttons) {
    this.progress.before(...buttons);
  }

  run() {
    if (this.isRunning) return;
    const job = this.job();
    const outputs = job.cells.map(() => []);
    const notes = new Map();
    this.show([]);
    this.#busy(true);
    this.started();
    this.#stop = this.python.run(job, (message) => {
      if (message.output) addOutput(outputs[message.cell], message.output);
      if (message.lacks) notes.set(message.lacks, this.lackNote(message.lacks));
      if (message.warning) notes.set(message.warning, cellNote(message.warning));
      if (message.status) this.#report(message);
      else if (message.done || message.failure || message.stopped) this.#finish(message, outputs, notes);
      else this.#frame ??= requestAnimationFrame(() => this.show(outputs.flat(), notes.values()));
    });
  }

  stop() {
    this.#stop?.();
  }

  show(outputs, notes = []) {
    cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    this.result.replaceChildren(...outputs.flatMap(outputElement), ...notes);
  }

  say(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  #report({ status, progress }) {
    this.say(status);
    Object.assign(this.progress, { hidden: progress === undefined, value: progress ?? 0 });
  }

  #finish({ done, failure }, outputs, notes) {
    this.#stop = undefined;
    this.#busy(false);
    if (failure) notes.set(failure, make("p", { className: "cell-note failure", role: "alert" }, `${failure} Press ${this.name} to try again.`));
    this.show(outputs.flat(), notes.values());
    this.say(failure ? "" : !done ? "Stopped." : hasError(outputs.flat()) ? "Ended with an error." : "Done.");
    if (done) this.finished(outputs);
  }

  #busy(busy) {
    if (document.activeElement === this.stopButton) this.runButton.focus();
    this.stopButton.hidden = !busy;
    this.progress.hidden = true;
    this.runButton.ariaDisabled = this.result.ariaBusy = busy;
  }
}
