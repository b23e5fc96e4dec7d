// A problem set or a laboratory: a page whose work is saved, and can be handed in.
import { runnableCells } from "./code.js";
import { make } from "./dom.js";
import { upgradeEditors } from "./editor.js";
import { handingIn } from "./handing-in.js";
import { page } from "./page.js";
import { Proof } from "./proof.js";
import { notLasting, StoredDrafts, warning } from "./storage.js";

const HOW = {
  set: "You can do this set here. Write each answer in its box, and press Check.",
  laboratory: "You can do this laboratory here. Edit any cell, and press Run, which first runs the cells above it.",
};
const SAVED = "Your work is saved in this browser as you type; download it to hand it in, to keep a copy, or to move "
  + "to another computer. On a shared computer, erase it when you leave.";
const IN_A_FRAME = "This page is inside another, where your work may be lost and downloads may be blocked. "
  + "A tab of its own may not see work begun here: download that, and upload it there. ";
const DIFFERENCES = "Unlike Jupyter, the page has no SciPy and draws no pictures, and NumPy's default integers have "
  + "32 bits: use floats or Python's own integers beyond two billion.";

const article = document.querySelector("article");
article.prepend(warning);
if (top !== self) {
  const link = make("a", { href: location.href, target: "_blank" }, "Open it in a tab of its own");
  warning.after(make("p", { className: "storage-warning in-frame", role: "alert" }, IN_A_FRAME, link, "."));
}

const parts = [];
const drafts = new StoredDrafts();
await drafts.open((id) => parts.find((part) => part.id === id)?.load());
parts.push(...runnableCells(drafts), ...page.parts.filter((spec) => spec.kind === "proof").map((spec) => new Proof(spec, drafts)));
for (const part of parts) part.load();
if (page.kind === "set") upgradeEditors();

const boxes = [...article.querySelectorAll("div.cell:not(details *)")];
const panel = (...children) => make("div", { className: "set-panel" }, ...children);
boxes[0].before(panel(make("p", {}, `${HOW[page.kind]} ${SAVED}`), notLasting, make("p", {}, DIFFERENCES), handingIn(parts, drafts)));
boxes.at(-1).after(panel(handingIn(parts, drafts)), ...[...drafts.parts].flatMap(formerWork));
// Nobody should hand that one in by mistake.
article.querySelector(".page-links a[download]")?.replaceChildren("Blank notebook, for Jupyter");

// A panel for the work under this id, if its cell has since been renamed or withdrawn.
function formerWork(id) {
  const [{ text }] = drafts.of(id);
  if (!text || parts.some((part) => part.id === id)) return [];
  const words = `“${id.replace(/-answer$/, "")}” is no longer on this page, so it is not in your download. You wrote:`;
  return panel(make("p", {}, words), make("pre", { tabIndex: 0 }, text));
}
