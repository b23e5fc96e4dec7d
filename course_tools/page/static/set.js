// A problem set's page, on which a student writes, checks and hands in the answers.
import { make } from "./dom.js";
import { Drafts } from "./drafts.js";
import { handingIn } from "./handing-in.js";
import { Code, Proof } from "./parts.js";
import { Python } from "./python.js";

const HOW = "You can do this set here. Write each answer in its box, and press Check. Your work is saved in "
  + "this browser as you type; download it to hand it in, to keep a copy, or to move to another computer.";
const DIFFERENCES = "Unlike Jupyter, the page has no SciPy and draws no pictures, and NumPy's default integers have "
  + "32 bits: use floats or Python's own integers beyond two billion.";

export async function start(page) {
  const article = document.querySelector("article");
  const warning = make("p", { className: "storage-warning", role: "alert" });
  let parts = [];
  const drafts = new Drafts(page.root.pathname, page.set.name, {
    changed: (id) => parts.find((part) => part.id === id)?.load(),
    warn: (text) => warning.textContent === text || (warning.textContent = text),
  });
  article.prepend(warning);
  await drafts.open();
  addEventListener("beforeunload", (event) => drafts.isAtRisk && event.preventDefault());

  const codeCells = page.set.notebook.cells.filter((cell) => cell.cell_type === "code");
  const boxes = new Map([...article.querySelectorAll("div.cell")].map((box, i) => [codeCells[i].id, box]));
  const python = new Python(page);
  function job(part) {
    const asCell = ({ name, text }) => ({ name, source: text });
    const above = parts.slice(0, parts.indexOf(part)).filter((one) => one.kind === "code");
    const check = codeCells.filter((cell) => cell.id === part.check).map(({ source }) => ({ name: "the check", source }));
    return { above: above.map(asCell), cells: [asCell(part), ...check], whole: true };
  }
  parts = page.set.parts.map((spec) => {
    if (spec.kind === "proof") return new Proof(spec, drafts, { place: proofPlace(article, spec.name) });
    boxes.get(spec.check)?.remove();
    return new Code(spec, drafts, { box: boxes.get(spec.id), python, job });
  });
  parts.forEach((part) => part.load());
  parts.forEach((part) => part.editor?.upgrade());

  const panel = (...texts) => make("div", { className: "set-panel" }, ...texts.map((text) => make("p", {}, text)), handingIn(page, parts));
  boxes.get(codeCells[0].id).before(panel(HOW, DIFFERENCES));
  boxes.get(codeCells.at(-1).id).after(panel(), ...formerWork(drafts, parts));
  // Nobody should hand that one in by mistake.
  article.querySelector(".page-links a[download]")?.replaceChildren("Blank notebook, for Jupyter");
}

function proofPlace(article, name) {
  const label = [...article.querySelectorAll("p > strong")].find((one) => one.textContent === `Answer to ${name}`);
  return label.parentElement.nextElementSibling;
}

// Answers to problems that have since been renamed or withdrawn.
function formerWork(drafts, parts) {
  const gone = drafts.parts.filter((id) => !parts.some((part) => part.id === id));
  return gone.map((id) => drafts.of(id)[0]).filter(({ text }) => text).map(({ part, text }) => make(
    "div",
    { className: "set-panel" },
    make("p", {}, `“${part.replace(/-answer$/, "")}” is no longer in this set, so it is not in your download. You wrote:`),
    make("pre", { tabIndex: 0 }, text),
  ));
}
