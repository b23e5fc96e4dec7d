// Drafts that the browser keeps. IndexedDB has them all. localStorage has each part's latest,
// in case IndexedDB fails, and takes each change at once, in case the page closes.
import { openDB } from "idb";
import { make } from "./dom.js";
import { Drafts, FORMAT } from "./drafts.js";
import { page, root } from "./page.js";

const NAME = "does-size-matter-work";
const NOT_LASTING = "This browser has not promised to keep your work, so it may be lost, above all in a private window. "
  + "Download a copy each time you stop.";
const NOT_KEPT = "This browser will not store your work, so it will be gone when you leave the page. "
  + "Press “Download my notebook” before you do.";
const UNREAD = "The browser's store of your work could not be opened, so some earlier work may be missing, "
  + "here and from a download. Nothing has been erased: reload the page, or restart the browser.";
const LATER_FORMAT = "Some work was saved by a later version of this page, and is not shown. Reload the page.";

export const warning = make("p", { className: "storage-warning", role: "alert" });
export const notLasting = make("p", {}, make("strong", {}, NOT_LASTING));
const showLasting = (answer) => answer?.then((isLasting) => (notLasting.hidden = isLasting), () => {});

export class StoredDrafts extends Drafts {
  prefix = `${NAME} ${root.pathname} ${page.name} `;
  #range = IDBKeyRange.bound(this.prefix, `${this.prefix}\uffff`);
  #channel = new BroadcastChannel(this.prefix);
  #onDisk = new Map(); // what IndexedDB is known to hold, by key
  #unsaved = new Set();
  #database;
  #isRead = false;
  #hasLater = false;
  #lasting;

  // `changed(part)` is called when a draft arrives from the store or from another tab.
  async open(changed) {
    this.changed = changed;
    this.#channel.onmessage = ({ data }) => (data === "erased" ? location.reload() : this.#hear(data));
    showLasting(navigator.storage?.persisted?.());
    // If the database is very slow, the page starts without it, and the work appears when it comes.
    await Promise.race([this.#read(), new Promise((resolve) => setTimeout(resolve, 5000))]);
    this.#report();
    // A tab that was asleep may have missed some news.
    document.addEventListener("visibilitychange", () => document.hidden || this.#read());
    addEventListener("beforeunload", (event) => this.#unsaved.size && event.preventDefault());
  }

  save(...change) {
    const draft = super.save(...change);
    const json = JSON.stringify(draft);
    const isNoted = note(draft.key, json);
    this.#channel.postMessage(json);
    this.#change((store) => store.put(json, draft.key)).then(
      () => (this.#onDisk.set(draft.key, json), this.#unsaved.delete(draft.key)),
      () => (isNoted ? this.#unsaved.delete(draft.key) : this.#unsaved.add(draft.key)),
    ).then(() => (this.#tidy(draft.part), this.#report()));
    this.#lasting ??= showLasting(navigator.storage?.persist?.()); // Only once, since Firefox asks the reader.
  }

  get parts() {
    return new Set([...this.all.values()].map((draft) => draft.part));
  }

  // Removes all of this page's drafts, and reloads each tab that shows them. Throws if some may remain.
  async erase() {
    for (const [key] of this.#noted()) localStorage.removeItem(key);
    await this.#change((store) => store.delete(this.#range));
    this.#unsaved.clear();
    this.#channel.postMessage("erased");
    location.reload();
  }

  async #read() {
    this.#noted().forEach(([, json]) => this.#hear(json));
    try {
      this.#database ??= await openDB(NAME, undefined, { upgrade: (database) => database.createObjectStore("values") });
      for (const json of await this.#database.getAll("values", this.#range)) this.#onDisk.set(this.#hear(json)?.key, json);
      this.#isRead = true;
      this.parts.forEach((part) => this.#tidy(part));
    } catch {
      this.#database = undefined;
    }
    this.#report();
  }

  // Takes in a draft, if it is news, and gives it.
  #hear(json) {
    const draft = attempt(() => JSON.parse(json));
    this.#hasLater ||= draft?.format > FORMAT;
    if (draft?.format !== FORMAT || this.all.get(draft.key)?.time >= draft.time) return draft;
    this.all.set(draft.key, draft);
    this.changed(draft.part);
    return draft;
  }

  // Leaves in localStorage the part's latest draft, and any that IndexedDB lacks.
  #tidy(part) {
    const [latest, ...rest] = this.of(part);
    attempt(() => {
      for (const { key } of rest) if (localStorage.getItem(key) === this.#onDisk.get(key)) localStorage.removeItem(key);
      if (!localStorage.getItem(latest.key)) note(latest.key, JSON.stringify(latest));
    });
  }

  #noted() {
    return attempt(() => Object.entries(localStorage).filter(([key]) => key.startsWith(this.prefix))) ?? [];
  }

  #report() {
    const hasNoStore = !this.#database && !note(NAME, "");
    const warnings = [(hasNoStore || this.#unsaved.size) && NOT_KEPT, !this.#isRead && UNREAD, this.#hasLater && LATER_FORMAT];
    const text = warnings.filter(Boolean).join(" ");
    if (warning.textContent !== text) warning.textContent = text; // or it is read aloud again
  }

  // Ends when the change that `request` asks for is on the disk.
  async #change(request) {
    const transaction = this.#database.transaction("values", "readwrite", { durability: "strict" });
    await Promise.all([transaction.done, request(transaction.store), transaction.commit()]);
  }
}

const note = (key, json) => attempt(() => (localStorage.setItem(key, json), true));

// A browser that refuses storage throws even when it is looked at.
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
