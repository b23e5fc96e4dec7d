// The buttons that take a student's work out of the page as a notebook, bring it back, and erase it.
import { button, make } from "./dom.js";
import { fromNotebook, toNotebook } from "./notebook.js";
import { notebookAddress, page } from "./page.js";

const MOST_BYTES = 50e6;
const ERASING = "This removes all your work on this page from this browser, with its earlier versions. Download it first. "
  + "Other sets and laboratories are erased on their own pages. ";
const NOT_ERASED = "Some work may remain, since the browser's store could not be opened. Clear this site's data in the browser's settings.";

export function handingIn(parts, drafts) {
  const status = make("span", { className: "cell-status", role: "status" });
  const chooser = make("input", { type: "file", accept: ".ipynb,.json,.txt", hidden: true });
  const name = page.file.split("/").at(-1);

  async function download() {
    const text = toNotebook(parts, await installingCell());
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    // A page cannot learn whether the browser saved the file.
    const asText = button("Show it as text", () => {
      status.replaceChildren(`Copy all this into a plain text file called ${name}.`, make("textarea", { value: text, readOnly: true, ariaLabel: name }));
      status.lastChild.select();
    });
    status.replaceChildren(`Your browser was asked to save ${name}. Make sure that it is among your downloads. If it is not: `, asText);
  }

  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (!file) return;
    try {
      if (file.size > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES / 1e6} MB`);
      status.textContent = bringIn(fromNotebook(await file.text()), parts);
    } catch (error) {
      status.textContent = `${file.name} was not opened, because ${error.message}. Nothing has changed.`;
    }
    chooser.value = "";
  };

  function offerToErase() {
    const erase = () => drafts.erase().catch(() => (status.textContent = NOT_ERASED));
    status.replaceChildren(ERASING, button("Erase for good", erase), " ", button("Keep it", () => status.replaceChildren()));
  }

  const buttons = [button("Download my notebook", download, { className: "primary" }), button("Upload a notebook", () => chooser.click())];
  return make("div", { className: "cell-bar" }, ...buttons, button("Erase my work", offerToErase), chooser, status);
}

// What the file leaves blank does not replace work that is in the page.
function bringIn({ work, left }, parts) {
  const begun = parts.filter((part) => work.has(part.id) && work.get(part.id) !== part.blank);
  begun.forEach((part) => part.replace({ text: work.get(part.id) }));
  const count = begun.length;
  if (!count && !left) return "That notebook has no answers in it. Nothing has changed.";
  const rest = left ? ` ${left} other ${left === 1 ? "cell or picture has" : "cells or pictures have"} no place in the page: keep your file.` : "";
  return `Brought in ${count} ${count === 1 ? "answer" : "answers"}. What they replaced is under “Earlier versions”.${rest}`;
}

// It comes from the site's blank notebook. Marking does not need it, so nobody is kept waiting for it.
function installingCell() {
  const reply = fetch(notebookAddress, { signal: AbortSignal.timeout(5000) });
  return reply.then(async (response) => (await response.json()).cells[0]).catch(() => undefined);
}
