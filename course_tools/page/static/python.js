// The page's one worker, which takes its jobs in turn.
import { page, root } from "./page.js";

const NO_WORKER = "worker.js could not be loaded: the connection failed, or the site's security policy forbids workers.";
let worker;
let lastJob = Promise.resolve();
let hasFailed = false;

// Gives the message that ends the job: it has `done` or `failure`, or neither if the `signal` stopped it.
// `listen` is given the worker's messages until then.
export function runJob(job, signal, listen) {
  const stopped = new Promise((resolve) => (signal.onabort = () => resolve({})));
  listen({ status: "Waiting for another cell…" });
  lastJob = lastJob.then(() => (signal.aborted ? stopped : runNow(job, stopped, listen)));
  return Promise.race([stopped, lastJob]);
}

async function runNow(job, stopped, listen) {
  if (job.restarts) dropWorker();
  listen({ status: worker ? "Running…" : "Starting Python…" });
  const ended = new Promise((resolve, reject) => {
    worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => (data.done || data.failure ? resolve(data) : listen(data));
    worker.onerror = reject;
    worker.postMessage({ job, runtime: page.runtime, root: root.href, afresh: hasFailed });
  });
  const end = await Promise.race([stopped, ended]).catch(() => ({ failure: NO_WORKER }));
  hasFailed = Boolean(end.failure);
  if (!end.done) dropWorker(); // Without special headers, nothing else can interrupt it.
  return end;
}

function dropWorker() {
  worker?.terminate();
  worker = undefined;
}
