// MathJax under Deno, run in its own folder. Each line of input asks for a text, and a line of output gives its parts.
import { createInterface } from "node:readline";
import { setAll, split } from "../../page/static/formulas.js";

const run = (file) => (0, eval)(Deno.readTextFileSync(file));
globalThis.MathJax = {
  loader: { paths: { mathjax: "." }, require: run, load: ["adaptors/liteDOM", "input/tex-full", "output/svg", "a11y/assistive-mml"] },
  svg: { fontCache: "global" },
  startup: { typeset: false },
};
run("startup.js");
await MathJax.startup.promise;
console.log(JSON.stringify(MathJax.startup.adaptor.textContent(MathJax.svgStylesheet())));

const formulasOf = (parts) => parts.filter((part) => part.source);

for await (const line of createInterface({ input: process.stdin })) {
  const { text, macros, plain } = JSON.parse(line);
  MathJax.startup.getComponents(); // A fresh TeX: one student's macros must not change what another wrote.
  const { adaptor, output } = MathJax.startup;
  for (const other of macros) setAll(formulasOf(split(other)), MathJax.tex2mml);
  const parts = split(text, plain);
  setAll(formulasOf(parts), MathJax.tex2svg);
  for (const formula of formulasOf(parts)) formula.node &&= adaptor.outerHTML(formula.node);
  const glyphs = adaptor.childNodes(output.fontCache.getCache()).map((path) => [adaptor.getAttribute(path, "id"), adaptor.outerHTML(path)]);
  console.log(JSON.stringify({ parts, glyphs }));
}
