// Fetching the runtime's files, each of which is {url, size}. The browser's own cache keeps them.

const PATIENCE = 30_000; // milliseconds of silence, after which a download has failed
const TYPES = { wasm: "application/wasm", mjs: "javascript" }; // A browser runs these under no other type.

export class DownloadError extends Error {}

// The file's bytes. `received` is told how many have come. `afresh` passes by the cache.
export async function download(file, afresh, received) {
  const request = ask(file, afresh, true);
  let timer = setTimeout(() => request.abort(), PATIENCE);
  request.onprogress = ({ loaded }) => {
    clearTimeout(timer);
    timer = setTimeout(() => request.abort(), PATIENCE);
    received(loaded);
  };
  await new Promise((resolve) => (request.onloadend = resolve));
  clearTimeout(timer);
  return bytesOf(file, request);
}

// The same, for an import, during which Python cannot wait for a promise.
export const downloadNow = (file, afresh) => bytesOf(file, ask(file, afresh, false));

function ask(file, afresh, isAsync) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.open("GET", file.url, isAsync);
  if (afresh) request.setRequestHeader("Cache-Control", "no-cache");
  try {
    request.send();
  } catch {} // Its status is then 0.
  return request;
}

function bytesOf(file, request) {
  const name = new URL(file.url).pathname.split("/").at(-1);
  const ending = name.split(".").at(-1);
  const { status, response } = request;
  const type = request.getResponseHeader("Content-Type");
  const failure = (cause) => new DownloadError(`${name} could not be downloaded: ${cause}.`);
  if (!status) throw failure("the connection failed, or the site's security policy forbids it");
  if (status >= 500) throw failure(`the host answered with error ${status}`);
  if (status !== 200) throw failure(`the host answered ${status}. If you reload the page and it still does, it may refuse files that end in .${ending}: tell your instructor`);
  if (response.byteLength !== file.size) throw failure(`${response.byteLength} bytes came, not ${file.size}. The network may want you to log in, or the site may have changed`);
  if (TYPES[ending] && !type?.includes(TYPES[ending])) throw failure(`the host sends .${ending} files as ${type}, not as ${TYPES[ending]}: tell your instructor`);
  return response;
}
