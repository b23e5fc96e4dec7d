// Python, away from the page. It starts with the first job that it is sent.
import { DownloadError, download, downloadNow } from "./downloads.js";

const MEGABYTE = 1e6;
const EMPTY_MODULE = new TextEncoder().encode("\0asm\x01\0\0\0");
const SLOW_START = 20_000; // milliseconds
let kernel;

// `afresh` is set after a failure, since the browser may have kept a wrong file.
onmessage = async ({ data: { job, runtime, root, afresh } }) => {
  try {
    kernel ??= await start(runtime, root, afresh);
    kernel.run(JSON.stringify(job));
    postMessage({ done: true });
  } catch (error) {
    fail(error);
  }
};

function fail(error) {
  const reason = String(error.message ?? error).trim().split("\n").at(-1);
  postMessage({ failure: error instanceof DownloadError ? reason : `Python stopped (${reason}).` });
}

async function start({ pyodide: core, archives, onImport }, root, afresh) {
  await WebAssembly.compile(EMPTY_MODULE); // If the site's security policy forbids it, this says so.
  for (const file of [...core, ...archives, ...Object.values(onImport)]) file.url = new URL(file.url, root).href;
  const load = async () => (await import(core[0].url)).loadPyodide({ indexURL: new URL(".", core[0].url).href });
  const firstTry = afresh ? null : load().catch(() => null);
  const contents = await downloadAll(archives, afresh);
  // Pyodide fetches its own files, but if one fails it may wait for ever. After a refusal or a long wait we fetch
  // them, to learn why. We do not always, since a private window will not cache the largest, which would come twice.
  const trouble = new Promise((resolve) => {
    setTimeout(resolve, SLOW_START);
    const watcher = new PerformanceObserver((requests) => requests.getEntries().some((one) => one.responseStatus >= 400) && resolve());
    watcher.observe({ type: "resource", buffered: true });
  });
  const pyodide = await Promise.race([firstTry, trouble]) ?? await downloadAll(core, afresh).then(load);
  pyodide.setStdin({ error: true });
  const extractDir = pyodide.pyimport("sysconfig").get_path("purelib");
  const install = (bytes) => pyodide.unpackArchive(bytes, "zip", { extractDir });
  contents.forEach(install);

  function installOnImport(module) {
    postMessage({ status: `Loading ${module} (${(onImport[module].size / MEGABYTE).toFixed(1)} MB)…` });
    try {
      install(downloadNow(onImport[module], afresh));
    } catch (error) {
      fail(error); // The page ends this worker.
    }
  }
  const post = (text) => postMessage(JSON.parse(text));
  return pyodide.pyimport("_page_kernel.browser").Kernel(JSON.stringify(Object.keys(onImport)), installOnImport, post);
}

async function downloadAll(files, afresh) {
  const megabytes = (sizes) => Math.round(sizes.reduce((sum, size) => sum + size) / MEGABYTE);
  const [received, total] = [files.map(() => 0), megabytes(files.map((file) => file.size))];
  const contents = await Promise.all(files.map((file, i) => download(file, afresh, (size) => {
    received[i] = size;
    postMessage({ status: `Loading Python: ${megabytes(received)} of ${total} MB`, progress: megabytes(received) / total });
  })));
  postMessage({ status: "Starting Python…" });
  return contents;
}
