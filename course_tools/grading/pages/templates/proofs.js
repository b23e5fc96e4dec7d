// Marking in the page of proofs. Each change is stored in the browser at once, with the revision that it
// began from. The saved file has the rows of hand-marks.csv that were changed, and is merged as a copy of it is.

// Chromium sometimes gives a file's page an empty store that keeps nothing, if the page asks for it
// before the browser has registered the page. The answer to any other question shows that it has.
await navigator.permissions?.query({ name: "notifications" }).catch(() => {});

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
const page = JSON.parse(find("header").dataset.page);
const answers = findAll("article").map((article) => {
  const section = article.closest("section");
  return { article, section, ...section.dataset, written: JSON.parse(article.dataset.answer) };
});

const unstored = new Map(); // What the browser refused to keep.
function read(name) {
  try {
    return unstored.get(name) ?? JSON.parse(localStorage.getItem(`marks ${page.folder} ${name}`));
  } catch {
    return null;
  }
}
function write(name, value) {
  try {
    localStorage.setItem(`marks ${page.folder} ${name}`, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, value);
  }
  return value;
}

const browser = read("browser") ?? write("browser", `p${crypto.getRandomValues(new Uint32Array(2)).join("")}`);
const isMarked = (answer) => state(answer).mark !== "" && !state(answer).recheck;
const isUnsaved = (answer) => (changeTo(answer)?.time ?? 0) > (read(`saved ${answer.article.id}`) ?? 0);
const boxes = (answer) => findAll(".criterion input", answer.section);
const lines = (comment) => comment.split("\n").map((line) => line.trim()).filter(Boolean);
const asked = () => answers.find(({ article }) => `#${article.id}` === location.hash);
let current = asked() ?? answers.find((one) => !isMarked(one)) ?? answers[0];

// This browser's change to an answer, unless the page was written after it had been merged.
function changeTo({ article, written }) {
  const change = read(article.id);
  return change?.time > (written.merged[browser] ?? 0) ? change : undefined;
}

function state(answer) {
  const now = changeTo(answer) ?? answer.written;
  const isOld = now.mark !== "" && (now.work !== answer.written.work || now.out_of !== answer.written.out_of);
  return isOld ? { ...now, recheck: "The work or its points changed after you gave this mark." } : now;
}

function change(cells) {
  const before = changeTo(current) ?? current.written;
  const time = Math.max(Date.now(), (read(current.article.id)?.time ?? 0) + 1);
  write(current.article.id, { ...before, ...cells, time });
  show();
}

function give(mark, criteria_met) {
  change({ mark: String(mark), criteria_met, recheck: "", work: current.written.work, out_of: current.written.out_of });
}

// With no tick left, an answer is unmarked again: a zero is only ever given on purpose.
function giveTicked(ifNone = "") {
  const ticked = boxes(current).filter((box) => box.checked);
  const sum = Number(ticked.reduce((total, box) => total + Number(box.value), 0).toFixed(2));
  const criteria = [current.rubric, ...ticked.map((box) => boxes(current).indexOf(box) + 1)].join(" ");
  give(ticked.length ? sum : ifNone, ticked.length || ifNone !== "" ? criteria : "");
}

function giveAll(isMet) {
  for (const box of boxes(current)) box.checked = isMet;
  giveTicked(isMet ? current.points : 0);
}

function giveTyped(text) {
  const mark = /^(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(Number(text.replace(",", ".")).toFixed(2)) : NaN;
  const isValid = mark <= Number(current.points);
  give(isValid ? mark : "", state(current).criteria_met);
  if (text && !isValid) find(".slip", current.section).textContent = `Not marked: type a number from 0 to ${current.points}.`;
}

function go(answer) {
  if (!answer) return;
  document.activeElement.closest("aside :focus")?.blur();
  current = answer;
  history.replaceState(null, "", `#${answer.article.id}`);
  show();
  scrollTo(0, 0);
}

function show() {
  const { section, article } = current;
  const now = state(current);
  const alike = answers.filter((one) => one.section === section);
  for (const one of answers) [one.article.hidden, one.section.hidden] = [one !== current, one.section !== section];
  find(".count", article).textContent = `of ${alike.length}`;
  find(".given", article).textContent = isMarked(current) ? `${now.mark} / ${current.points}` : "not marked";
  find(".given", article).className = `number given ${isMarked(current) ? "graded" : "pending"}`;
  find(".recheck", section).hidden = !now.recheck;
  find(".recheck span", section).textContent = now.recheck.replace(page.confirm, "");
  find(".slip", section).textContent = "";
  const [rubric, ...met] = now.criteria_met.split(" ");
  boxes(current).forEach((box, i) => (box.checked = rubric === current.rubric && met.includes(String(i + 1))));
  for (const [box, text] of [[find(".mark", section), now.mark], [find("textarea", section), now.comment]]) {
    if (box !== document.activeElement || !document.hasFocus()) box.value = text;
  }
  showComments(alike, lines(now.comment));

  const [left, unsaved] = [answers.filter((one) => !isMarked(one)).length, answers.filter(isUnsaved).length];
  find("#left").textContent = `${left} of ${answers.length} left`;
  find("#previous").disabled = current === answers[0];
  find("#next").disabled = current === answers.at(-1);
  find("#unmarked").disabled = !left;
  find("#save").disabled = !answers.some(changeTo);
  find("#kept").classList.toggle("failed", unstored.size > 0);
  find("#kept").textContent = unstored.size
    ? "This browser will not keep your marks. Save them to a file before you close the tab."
    : unsaved ? `${unsaved} kept in this browser, not yet in a file` : "";
  document.body.classList.toggle("nameless", (find("#nameless").checked = Boolean(read("nameless"))));
}

// Every line of every comment on this question, as a button that adds it or takes it away.
function showComments(alike, used) {
  const all = [...new Set(alike.flatMap((one) => lines(state(one).comment)))].sort();
  const [place, focused] = [find(".reuse", current.section), find(".reuse :focus")?.textContent];
  place.replaceChildren(...all.map((line) => {
    const comment = (used.includes(line) ? used.filter((one) => one !== line) : [...used, line]).join("\n");
    const onclick = () => change({ comment: (find("textarea", current.section).value = comment) });
    return Object.assign(document.createElement("button"), { textContent: line, ariaPressed: String(used.includes(line)), onclick });
  }));
  [...place.children].find((button) => button.textContent === focused)?.focus();
}

function save() {
  const changed = answers.filter(changeTo);
  const rows = changed.map((answer) => {
    const row = changeTo(answer);
    const cells = { ...row, question: answer.question, format: page.format, as_written: `${row.revision} ${browser} ${row.time}` };
    return page.columns.map((title) => String(cells[title] ?? ""));
  });
  const cell = (text) => `"${text.replace(/^(?='*\s*[=+@-])/, "'").replaceAll('"', '""')}"`; // Never a spreadsheet's formula.
  const csv = [page.columns, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: page.file }).click();
  for (const answer of changed) write(`saved ${answer.article.id}`, changeTo(answer).time);
  show();
  if (!unstored.size) find("#kept").textContent = `Look for ${page.file} in your downloads.`;
}

const step = (by) => go(answers[answers.indexOf(current) + by]);
find("#previous").onclick = () => step(-1);
find("#next").onclick = () => step(1);
find("#unmarked").onclick = () => go([...answers.slice(answers.indexOf(current) + 1), ...answers].find((one) => !isMarked(one)));
find("#save").onclick = save;
find("#nameless").onchange = ({ target }) => show(write("nameless", target.checked));
for (const aside of findAll("aside")) {
  for (const box of findAll(".criterion input", aside)) box.onchange = () => giveTicked();
  find(".full", aside).onclick = () => giveAll(true);
  find(".none", aside).onclick = () => giveAll(false);
  find(".mark", aside).onfocus = ({ target }) => target.select();
  find(".mark", aside).oninput = ({ target }) => giveTyped(target.value.trim());
  find("textarea", aside).oninput = ({ target }) => change({ comment: target.value });
  find(".recheck button", aside).onclick = () => giveTyped(state(current).mark);
}
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, .mark")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches(".mark"))) event.target.blur();
    return;
  }
  const control = find(`:is(header, section:not([hidden]) aside) [aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, .mark")) control.focus();
  else control.click();
});
addEventListener("storage", () => show()); // Another tab has marked something.
addEventListener("hashchange", () => go(asked()));
addEventListener("beforeunload", (event) => unstored.size && answers.some(isUnsaved) && event.preventDefault());
if (current) show();
find("header").removeAttribute("aria-busy");
