// A cell's outputs, kept as a notebook keeps them, and shown as plain text.
import { make } from "./dom.js";

const SCORE = /^(\w+: [\d.]+ of \d+ points \(\d+ of \d+ cases pass\)\.)$/m; // a self-check's first line

export function addOutput(outputs, output, apart) {
  const last = outputs.at(-1);
  if (!apart && output.output_type === "stream" && last?.name === output.name) last.text += output.text;
  else outputs.push(output);
}

// A carriage return starts its line again, as in a line of progress.
export const withoutOverwritten = (text) => text.replace(/^[^\n]*\r(?!\n)/gm, "");

// `outputs` holds a list for the cell and one for its check.
export const outputElements = (outputs, marksScores) => outputs.flat().flatMap((output) => outputElement(output, marksScores));

function outputElement(output, marksScores) {
  const text = output.traceback?.join("\n") ?? output.text ?? output.data["text/plain"];
  const shown = withoutOverwritten(text).trimEnd();
  const kind = output.output_type === "error" ? "error" : output.name ?? "value";
  return shown ? make("pre", { className: `printed ${kind}`, tabIndex: 0 }, ...(marksScores ? withScores(shown) : [shown])) : [];
}

function withScores(text) {
  const score = (line) => make("strong", { className: /\((\d+) of \1 /.test(line) ? "score full" : "score" }, line);
  return text.split(SCORE).map((piece, i) => (i % 2 ? score(piece) : piece));
}
