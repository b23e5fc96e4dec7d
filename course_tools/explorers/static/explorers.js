// Swaps an explorer's frames. Python has drawn every state and written every word.
// docs/explorers.md describes `Explorers`, through which a deck drives them.
window.Explorers = (() => {
  const ARROWS = /^(Arrow\w+|Home|End| )$/;
  const FETCHED_AT_ONCE = 3; // leaves a connection free for the frame that someone asks for
  const all = (root, selector) => [...root.querySelectorAll(selector)];

  function position(control) {
    const input = control.querySelector("[type=range], :checked");
    if (!input) return 0;
    return input.type === "checkbox" ? 1 : Number(input.value);
  }

  function move(control, stop) {
    const inputs = all(control, "input");
    if (inputs[0].type === "range") inputs[0].value = stop;
    else if (inputs[0].type === "checkbox") inputs[0].checked = stop === 1;
    else inputs[stop].checked = true;
  }

  function stops(control) {
    const inputs = all(control, "input");
    return { range: Number(inputs[0].max) + 1, checkbox: 2, radio: inputs.length }[inputs[0].type];
  }

  class Explorer {
    constructor(element) {
      this.element = element;
      this.controls = all(element, ".explorer-control");
      this.frames = JSON.parse(element.dataset.states);
      this.start = JSON.parse(element.dataset.start);
      this.printed = JSON.parse(element.dataset.printed);
      this.images = new Map(); // kept, so that a frame once seen needs no connection

      const form = element.querySelector("form");
      form.addEventListener("input", () => {
        this.show();
        const change = { bubbles: true, detail: { state: this.state() } };
        element.dispatchEvent(new CustomEvent("explorer-change", change));
      });
      for (const sign of ["input", "focusin", "pointerenter"]) {
        form.addEventListener(sign, () => this.fetchNeighbours());
      }
      form.addEventListener("submit", (event) => event.preventDefault());
      form.addEventListener("keydown", (event) => {
        if (ARROWS.test(event.key)) event.stopPropagation();
      });
      // After Back, the browser puts the controls where they were, and may not say so.
      for (const sign of ["pageshow", "online"]) addEventListener(sign, () => this.show());
      element.querySelector(".explorer-retry").addEventListener("click", () => this.show());
      // A browser that is about to print waits for no picture.
      addEventListener("load", () => this.fetch(this.frame(this.printed)));
      addEventListener("beforeprint", () => this.prepareForPaper());
      this.show();
    }

    // Paper shows the point, unless the reader has chosen another state.
    prepareForPaper() {
      if (this.frame(this.state()) !== this.frame(this.start)) return;
      this.set(this.printed);
      addEventListener("afterprint", () => this.set(this.start), { once: true });
    }

    state() {
      return this.controls.map(position);
    }

    exists(state) {
      const fits = (control, k) =>
        Number.isInteger(state[k]) && state[k] >= 0 && state[k] < stops(control);
      return state.length === this.controls.length && this.controls.every(fits);
    }

    set(state) {
      if (!this.exists(state)) {
        throw new RangeError(`${this.element.dataset.name} has no state [${state}]`);
      }
      this.controls.forEach((control, k) => move(control, state[k]));
      return this.show();
    }

    // Frames are listed with the last control changing fastest.
    frame(state) {
      return this.frames[this.controls.reduce((i, control, k) => i * stops(control) + state[k], 0)];
    }

    // A frame's images, once all have arrived, or null if one cannot be had.
    async fetch([files]) {
      const images = await Promise.all(files.map((file, panel) => this.image(file, panel)));
      return images.every(Boolean) ? images : null;
    }

    image(file, panel) {
      const key = `${panel} ${file}`;
      if (!this.images.has(key)) {
        const image = new Image();
        this.images.set(key, new Promise((settle) => {
          image.onload = () => settle(image);
          image.onerror = () => {
            this.images.delete(key);
            settle(null);
          };
        }));
        image.src = this.element.dataset.folder + file;
      }
      return this.images.get(key);
    }

    fetchNeighbours() {
      const here = this.state();
      const near = here.flatMap((stop, k) => [here.with(k, stop - 1), here.with(k, stop + 1)]);
      for (const state of near) if (this.exists(state)) this.fetch(this.frame(state));
    }

    // The old pictures and read-out stay until the new ones can replace them all at once.
    async show() {
      for (const slider of all(this.element, ".explorer-slider")) {
        const text = JSON.parse(slider.dataset.texts)[position(slider)];
        slider.querySelector("input").setAttribute("aria-valuetext", text);
        slider.querySelector(".explorer-value").textContent = text;
      }
      const frame = this.frame(this.state());
      this.element.dataset.status = "loading";
      const images = await this.fetch(frame);
      if (frame !== this.frame(this.state())) return false; // a later move has overtaken this one
      if (images) this.swap(images, frame);
      this.element.dataset.status = images ? "ready" : "failed";
      return Boolean(images);
    }

    swap(images, [, alts, readout, success]) {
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

  const started = new WeakMap();
  function of(element) {
    if (!started.has(element)) started.set(element, new Explorer(element));
    return started.get(element);
  }
  const under = (root) => all(root, ".explorer").map(of);

  if (document.readyState !== "loading") under(document);
  else document.addEventListener("DOMContentLoaded", () => under(document));

  return {
    state: (element) => of(element).state(),
    set: (element, state) => of(element).set(state),
    showPrinted: (root = document) => Promise.all(under(root).map((one) => one.set(one.printed))),
    async fetchAhead(root = document) {
      const queue = under(root).flatMap((one) => one.frames.map((frame) => () => one.fetch(frame)));
      const work = async () => {
        while (queue.length) await queue.shift()();
      };
      await Promise.all(Array.from({ length: FETCHED_AT_ONCE }, work));
    },
  };
})();
