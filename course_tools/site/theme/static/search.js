// The search page. Pagefind finds and ranks the passages that search.py gave it.
(() => {
  const FOLDER = new URL("pagefind/", location.href).href;
  const AT_A_TIME = 10;
  const AS_IN_THE_BOOK = {
    alpha: "α", beta: "β", gamma: "γ", delta: "δ", epsilon: "ε", varepsilon: "ε", zeta: "ζ", eta: "η", theta: "θ",
    kappa: "κ", lambda: "λ", mu: "μ", nu: "ν", xi: "ξ", pi: "π", rho: "ρ", sigma: "σ", tau: "τ", phi: "φ",
    varphi: "φ", chi: "χ", psi: "ψ", omega: "ω", dimensionality: "dimension",
  };
  const [form, status, list, more] = ["form", "status", "results", "more"].map((name) => document.getElementById(`search-${name}`));
  const box = form.elements.q;

  // From the disk nothing can be fetched, so one script brings all of Pagefind's files.
  async function importFromDisk() {
    await new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: `${FOLDER}from-disk.js`, onload, onerror }));
    });
    const bytes = (name) => Uint8Array.from(atob(searchFiles[name]), (letter) => letter.charCodeAt(0));
    window.fetch = async (url) => new Response(bytes(url.split("pagefind/").pop().split("?")[0]));
    return import(URL.createObjectURL(new Blob([bytes("pagefind.js")], { type: "text/javascript" })));
  }

  const library = (location.protocol === "file:" ? importFromDisk() : import(`${FOLDER}pagefind.js`)).then(async (pagefind) => {
    await pagefind.options({ basePath: FOLDER, noWorker: true, ranking: { metaWeights: { terms: 10, topic: 5, title: 1, page: 0.5 } } });
    return pagefind;
  });

  const plain = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  const search = async (...terms) => (await (await library).search(...terms)).results;

  // For a word that the book lacks, Pagefind offers the word's beginnings: z for "zebra".
  async function isInBook(word) {
    if (!/^[a-z]{3,}$/.test(word) || (await search(`"${word}"`)).length) return true;
    const best = await Promise.all((await search(word)).slice(0, 3).map((hit) => hit.data()));
    return best.some(({ meta, content }) => plain(`${meta.page} ${meta.title} ${content}`).includes(word));
  }

  // Such as "theorem 2.2" for "Thm. 2.2": the kinds that have these letters, in this order.
  async function numbered(words) {
    const [, short, number] = words.replace("§", "section").match(/^([a-z]*)\.? ?(\d+(\.\d+)*)$/) ?? [];
    if (!number) return [];
    const fits = new RegExp(`^${[...short].join(".*")}.* ${number.replaceAll(".", "\\.")}$`);
    return Object.keys((await (await library).filters()).name).filter((name) => fits.test(name));
  }

  // "Theorem 2.2" is that theorem, then whatever cites it. Likewise lc.multiply. "lambda" is also λ.
  async function find(query) {
    const words = plain(query).replace(/[-–—\\$\s]+/g, " ").trim();
    if (!words) return [];
    const hits = [], names = await numbered(words), isCode = !names.length && /^[a-z]+[._][\w.]+$/.test(words);
    for (const name of isCode ? [words.split(".").pop()] : names) hits.push(...await search(null, { filters: { name } }));
    for (const phrase of isCode ? [words] : names) hits.push(...await search(`"${phrase}"`));
    if (!hits.length) {
      const respell = (word) => Object.hasOwn(AS_IN_THE_BOOK, word) ? AS_IN_THE_BOOK[word] : word.replace(/(?<=...)iz(?=[aei])/, "is");
      for (const spelling of new Set([words, words.replace(/[a-z]+/g, respell)])) {
        const known = await Promise.all(spelling.split(" ").map(isInBook));
        if (known.every(Boolean)) hits.push(...await search(spelling));
      }
      hits.sort((a, b) => b.score - a.score);
    }
    return hits.filter((hit, i) => hits.findIndex((other) => other.id === hit.id) === i);
  }

  function item({ raw_url: path, meta, excerpt }) {
    const [, page, anchor] = path.match(/^\/(.*)\/\d+-([^/]*)\.html$/);
    const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
    const entry = make("li");
    entry.append(make("a", { href: `${page}.html#${anchor}`, textContent: meta.title }));
    if (meta.page !== meta.title) entry.append(make("small", { textContent: meta.page }));
    // Pagefind adds <mark>, and escapes < and >, but not &.
    entry.append(make("p", { innerHTML: excerpt.replace(/&(?![lg]t;)/g, "&amp;") }));
    return entry;
  }

  // The address holds the query, and the history how many hits are shown, so Back finds both.
  let latest = 0;
  async function show(count) {
    const query = box.value.trim(), turn = ++latest;
    history.replaceState({ count }, "", `?${new URLSearchParams({ q: query })}`);
    status.textContent = query && "Searching…";
    try {
      const hits = await find(query);
      const passages = await Promise.all(hits.slice(0, count).map((hit) => hit.data()));
      if (turn !== latest) return;
      list.replaceChildren(...passages.map(item));
      more.hidden = hits.length <= count;
      status.textContent = query && `${hits.length || "No"} ${hits.length === 1 ? "result" : "results"} for “${query}”`;
    } catch (error) {
      if (turn !== latest) return;
      list.replaceChildren();
      more.hidden = true;
      status.textContent = "The search could not be loaded. Check the connection, and load this page again.";
      console.warn(error);
    }
  }

  let pause;
  form.oninput = form.onsubmit = (event) => {
    event.preventDefault();
    clearTimeout(pause);
    pause = setTimeout(show, event.type === "input" ? 200 : 0, AT_A_TIME);
  };
  more.addEventListener("click", () => show(list.children.length + AT_A_TIME));
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  if (!box.value) box.focus();
  show(history.state?.count ?? AT_A_TIME);
})();
