// Swaps an explorer's frames. Python has drawn every state and written every word.
// docs/architecture.md describes `Explorers`, through which a deck drives them.
window.Explorers = (() => {
  const all = (root, selector) => [...root.querySelectorAll(selector)];

  function load(src) {
    return new Promise((resolve, reject) => {
      const image = Object.assign(new Image(), { src, onload: () => resolve(image), onerror: reject });
    });
  }

  class Explorer {
    constructor(element) {
      this.element = element;
      const form = (this.form = element.querySelector("form"));
      this.names = [...new Set(all(form, "input").map((input) => input.name))]; // one for each control
      this.frames = new Map(JSON.parse(element.dataset.states).map(([state, frame]) => [String(state), frame]));
      this.start = JSON.parse(element.dataset.start);
      this.printed = JSON.parse(element.dataset.printed);
      this.images = {}; // promises, which are kept so that a frame once seen needs no connection

      form.addEventListener("input", () => {
        this.show();
        const change = { bubbles: true, detail: { state: this.state() } };
        element.dispatchEvent(new CustomEvent("explorer-change", change));
      });
      for (const sign of ["input", "focusin", "pointerenter"]) {
        form.addEventListener(sign, () => this.fetchNeighbours());
      }
      form.addEventListener("submit", (event) => event.preventDefault());
      // After Back, the browser puts the controls where they were, and may not say so.
      for (const sign of ["pageshow", "online"]) addEventListener(sign, () => this.show());
      form.querySelector("button").addEventListener("click", () => this.show());
      // A browser that is about to print waits for no picture.
      addEventListener("load", () => this.fetch(this.frame(this.printed)));
      addEventListener("beforeprint", () => this.prepareForPaper());
      this.show();
    }

    // Paper shows the point, unless the reader has chosen another state.
    prepareForPaper() {
      if (this.frame() !== this.frame(this.start)) return;
      this.set(this.printed);
      addEventListener("afterprint", () => this.set(this.start), { once: true });
    }

    // Each input's value is the number of its stop. A switch that is off has none, and is at stop 0.
    state() {
      const values = new FormData(this.form);
      return this.names.map((name) => Number(values.get(name)));
    }

    set(state) {
      if (!this.frame(state)) {
        throw new RangeError(`${this.element.dataset.name} has no state [${state}]`);
      }
      for (const input of all(this.form, "input")) {
        const stop = state[this.names.indexOf(input.name)];
        if (input.type === "range") input.value = stop;
        else input.checked = Number(input.value) === stop;
      }
      return this.show();
    }

    frame(state = this.state()) {
      return this.frames.get(String(state));
    }

    // A frame's images, once all have arrived, or null if one cannot be had.
    async fetch({ files }) {
      const images = await Promise.all(files.map((file, panel) => {
        const key = `${panel} ${file}`;
        return (this.images[key] ??= load(this.element.dataset.folder + file).catch(() => (this.images[key] = null)));
      }));
      return images.every(Boolean) ? images : null;
    }

    // One frame at a time, so that one which someone asks for need not wait long.
    async fetchAll() {
      for (const frame of this.frames.values()) await this.fetch(frame);
    }

    fetchNeighbours() {
      const here = this.state();
      const near = here.flatMap((stop, k) => [here.with(k, stop - 1), here.with(k, stop + 1)]);
      for (const state of near) if (this.frame(state)) this.fetch(this.frame(state));
    }

    // The old pictures and read-out stay until the new ones can replace them all at once.
    async show() {
      for (const slider of all(this.form, "[type=range]")) {
        const text = JSON.parse(slider.dataset.texts)[slider.value];
        slider.ariaValueText = slider.nextElementSibling.textContent = text;
      }
      const frame = this.frame();
      this.element.dataset.status = "loading";
      const images = await this.fetch(frame);
      if (frame !== this.frame()) return false; // a later move has overtaken this one
      if (images) this.swap(images, frame);
      this.element.dataset.status = images ? "ready" : "failed";
      return Boolean(images);
    }

    swap(images, { alts, readout, success }) {
      all(this.element, ".explorer-panels img").forEach((old, k) => {
        for (const { name, value } of old.attributes) {
          if (name !== "src") images[k].setAttribute(name, value);
        }
        images[k].alt = alts[k];
        if (old !== images[k]) old.replaceWith(images[k]);
      });
      for (const [part, text] of [[".explorer-readout", readout], [".explorer-success", success]]) {
        const words = this.element.querySelector(part);
        if (words.textContent !== text) words.textContent = text; // or it is read aloud again
      }
    }
  }

  // This script runs after the page has been read.
  const explorers = new Map(all(document, ".explorer").map((element) => [element, new Explorer(element)]));
  const under = (root) => all(root, ".explorer").map((element) => explorers.get(element));

  return {
    state: (element) => explorers.get(element).state(),
    set: (element, state) => explorers.get(element).set(state),
    showPrinted: (root = document) => Promise.all(under(root).map((one) => one.set(one.printed))),
    fetchAhead: (root = document) => Promise.all(under(root).map((one) => one.fetchAll())),
  };
})();
