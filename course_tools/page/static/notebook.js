// A student's work as a Jupyter notebook, and back.
import { withoutOverwritten } from "./outputs.js";
import { page } from "./page.js";

// The page's blank notebook, filled in. `first` is the cell that installs the library.
export function toNotebook(parts, first) {
  const notebook = structuredClone(page.notebook);
  const cell = (id) => notebook.cells.find((one) => one.id === id);
  for (const part of parts) {
    if (part.kind !== "proof") cell(part.id).source = part.text;
    else if (part.text) cell(part.id).source = `${part.label}\n\n${part.text}`;
    part.outputs?.forEach((outputs, i) => {
      if (outputs.length) cell([part.id, part.check][i]).outputs = outputs.flatMap(asShown);
    });
  }
  if (first) notebook.cells.unshift(first);
  // Half a character, which a browser allows, is not valid in a file.
  return JSON.stringify(notebook, (_, value) => value?.toWellFormed?.() ?? value, 1);
}

function asShown(output) {
  if (output.output_type !== "stream") return output;
  const text = withoutOverwritten(output.text);
  return text.trim() ? { ...output, text } : [];
}

// The work in a notebook, by part, and the number of cells or pictures that have no place in the page.
// Jupyter may have added cells: code joins the answer beside it, and text the proof above it.
// Its outputs are left, since nothing shows which code gave them.
export function fromNotebook(json) {
  const blank = new Map(page.notebook.cells.map((cell) => [cell.id, cell.source]));
  const checks = page.parts.map((part) => (part.kind === "total" ? part.blank : blank.get(part.check)));
  const work = new Map();
  const add = ({ id }, text) => work.set(id, work.has(id) ? `${work.get(id)}\n\n${text}` : text);
  let left = 0;
  let current; // the part whose section this is
  let waiting = []; // code that comes before its section's answer
  for (const cell of readCells(json)) {
    const part = partOf(cell);
    left += Object.keys(cell.attachments ?? {}).length;
    if (part) {
      add((current = part), part.kind === "proof" ? proofIn(part, cell.source) : [...waiting.splice(0), cell.source].join("\n\n"));
    } else if (!cell.source.trim() || checks.includes(cell.source.trim()) || cell.source.includes('_packed_wheel = "')) {
      continue;
    } else if (cell.isCode) {
      if (current?.kind === "code") add(current, cell.source);
      else waiting.push(cell.source);
    } else if (blank.has(cell.id) || /^(# Problems on|## (Problem \d|Question \d|Handing in))/.test(cell.source)) {
      current = undefined;
    } else if (current?.kind === "proof") add(current, cell.source);
    else left++;
  }
  if (!page.parts.some((part) => (part.check || part.label || part.isTask) && work.has(part.id))) {
    throw new Error(page.kind === "set" ? `it is not a notebook of the set “${page.name}”` : "it did not come from this page's “Download my notebook”");
  }
  return { work, left: left + waiting.length };
}

// By its id, or else in a set by what it holds: some programs give cells new ids.
function partOf(cell) {
  const alike = page.parts.filter((part) => part.kind === (cell.isCode ? "code" : "proof"));
  const holds = (part) => part.check ? `\n${cell.source}`.includes(`\ndef ${part.name}(`) : cell.source.startsWith(part.label ?? part.blank);
  return alike.find((part) => part.id === cell.id) ?? (page.kind === "set" && alike.find(holds));
}

function proofIn(part, source) {
  const text = source.startsWith(part.label) ? source.slice(part.label.length).replace(/^\n\n?/, "") : source;
  return text.trim() === page.placeholder ? "" : text;
}

function readCells(json) {
  const join = (text) => [text].flat().join("").replaceAll("\r\n", "\n");
  try {
    return JSON.parse(json).cells.map((cell) => ({
      id: cell.id ?? cell.metadata?.id,
      isCode: cell.cell_type === "code",
      source: join(cell.source),
      attachments: cell.attachments,
    }));
  } catch {
    throw new Error("it is not a Jupyter notebook, or is cut short");
  }
}
