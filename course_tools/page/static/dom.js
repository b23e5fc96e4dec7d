// Making elements. A child that is a string stays text.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(name, onclick, properties = {}) {
  return make("button", { type: "button", onclick, ...properties }, name);
}

export const cellNote = (...children) => make("p", { className: "cell-note" }, ...children);
