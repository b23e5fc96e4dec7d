// Python, away from the page. It is sent the runtime's files once, and then one job at a time.
import { DownloadError, download, downloadNow, forgetAllBut, kept } from "./downloads.js";

const MEGABYTE = 1e6;
let kernel;

onmessage = async ({ data: { job, runtime, root } }) => {
  try {
    kernel ??= await start(runtime, root);
    kernel.run(JSON.stringify(job));
    postMessage({ done: true });
  } catch (error) {
    if (!kernel && !(error instanceof DownloadError)) await forgetAllBut([], root); // A kept file may be damaged.
    fail(error);
  }
};

function fail(error) {
  const reason = String(error.message ?? error).trim().split("\n").at(-1);
  postMessage({ failure: error instanceof DownloadError ? `Python could not be downloaded. ${reason}` : `Python stopped (${reason}).` });
}

async function start({ pyodide: core, kernel: source, wheels, onImport }, root) {
  const files = [core, source, ...wheels];
  const all = [...files, ...Object.values(onImport)];
  for (const file of all) file.url = new URL(file.url, root).href;
  const held = new Map(await Promise.all(all.map(async (file) => [file, await kept(file)])));
  const bytes = fetchMissing(files, held);

  const pyodide = await loadCore(await untar(await bytes.get(core)), {
    indexURL: root,
    env: { PYTHONPATH: "/kernel.zip" },
    fsInit: async (FS) => FS.writeFile("/kernel.zip", new Uint8Array(await bytes.get(source))),
  });
  pyodide.setStdin({ error: true });
  const place = (file, content) => {
    const path = `/tmp/${new URL(file.url).pathname.split("/").at(-1)}`;
    pyodide.FS.writeFile(path, new Uint8Array(content));
    return path;
  };
  const browser = pyodide.pyimport("_page_kernel.browser");
  for (const wheel of wheels) browser.install(place(wheel, await bytes.get(wheel)));
  await forgetAllBut(all, root);

  function fetchOnImport(module) {
    const file = onImport[module];
    const size = `${(file.size / MEGABYTE).toFixed(1)} MB`;
    postMessage({ status: held.get(file) ? `Loading ${module}…` : `Downloading and loading ${module} (${size})…` });
    const content = held.get(file) ?? downloadNow(file);
    return content ? place(file, content) : undefined;
  }
  return browser.Kernel(JSON.stringify(Object.keys(onImport)), fetchOnImport, (text) => postMessage(JSON.parse(text)));
}

// A promise of each file's bytes.
function fetchMissing(files, held) {
  const total = files.reduce((sum, file) => sum + (held.get(file) ? 0 : file.size), 0);
  let done = 0;
  function received(size) {
    const megabytes = Math.floor(done / MEGABYTE);
    done += size;
    if (size && done < total && Math.floor(done / MEGABYTE) === megabytes) return;
    const amount = `${Math.floor(done / MEGABYTE)} of ${Math.round(total / MEGABYTE)} MB`;
    postMessage(done < total ? { status: `Downloading Python, once: ${amount}`, progress: done / total } : { status: "Starting Python…" });
  }
  received(0);
  const bytes = new Map(files.map((file) => [file, Promise.resolve(held.get(file) ?? download(file, received))]));
  // A failure ends the job at once, whichever file is being waited for.
  Promise.all(bytes.values()).catch(fail);
  return bytes;
}

// The files of an npm package, by name. Each follows a block that gives its name and its size in octal.
async function untar(gzipped) {
  const BLOCK = 512;
  const tar = await new Response(new Response(gzipped).body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const files = {};
  for (let at = 0; at < tar.byteLength; ) {
    const field = (start, end) => new TextDecoder().decode(tar.slice(at + start, at + end)).split("\0")[0];
    const [name, size] = [field(0, 100), parseInt(field(124, 136), 8) || 0];
    files[name.split("/").at(-1)] = new Uint8Array(tar, at + BLOCK, size);
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return files;
}

async function loadCore(files, options) {
  const load = (name) => import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  const [{ loadPyodide }, module] = await Promise.all([load("pyodide.mjs"), load("pyodide.asm.mjs")]);
  // Pyodide fetches its WebAssembly and its standard library by name. It is given the kept ones.
  const original = self.fetch;
  self.fetch = async (url) => new Response(files[String(url).split("/").at(-1)], { headers: { "Content-Type": "application/wasm" } });
  return loadPyodide({
    ...options,
    createPyodideModule: module.default,
    lockFileContents: new TextDecoder().decode(files["pyodide-lock.json"]),
  }).finally(() => (self.fetch = original));
}
