// Visits wait here until the site has committed them.
//
// Each has its own entry in localStorage, named by the rater's address and its id. That store writes before
// the page moves on, and two tabs cannot overwrite each other's entries.

import { request, retryDelay } from "./site.js";

const PREFIX = "raterlab-visit ";
const BATCH = 100;
const EARLY_RETRY_MS = 5000;

/** A browser can refuse its storage, or have none left. @template T @param {(store: Storage) => T} action */
function stored(action) {
  try {
    return action(localStorage);
  } catch (error) {
    if (error instanceof DOMException) return undefined;
    throw error;
  }
}

const storedKeys = () => (stored(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX));

/** Sends what earlier raters left behind on this computer, each to their own seat. @param {string} [except] */
export function deliverLeftovers(except) {
  for (const address of new Set(storedKeys().map((key) => key.split(" ")[1]))) {
    if (address !== except) new Outbox(address).send();
  }
}

export class Outbox {
  /** @type {Map<string, Visit>} */
  visits = new Map();
  failures = 0;
  /** Whether a visit would go with the tab, because the browser did not store it. */
  fragile = false;
  /** @type {(receipt?: Receipt, refused?: Visit[]) => void} */
  onChange = () => {};
  /** @type {Set<string>} Visits that the site asked to have later. They must not fill every batch. */
  #early = new Set();
  /** @type {(() => void)[]} */
  #waiting = [];
  #sending = false;
  #timer = 0;

  /** @param {string} address the path of the rater's page */
  constructor(address) {
    this.address = address;
    for (const key of storedKeys().filter((key) => key.startsWith(this.#key("")))) {
      const visit = JSON.parse(localStorage.getItem(key) ?? "null");
      if (!visit) continue;
      this.add(visit);
      if (key !== this.#key(visit.id)) localStorage.removeItem(key);
    }
  }

  /** @param {string} name */
  #key = (name) => `${PREFIX}${this.address} ${name}`;

  /** @param {string} name @param {Visit} visit */
  #write = (name, visit) => stored((store) => (store.setItem(this.#key(name), JSON.stringify(visit)), true));

  /** @param {Visit} visit */
  add(visit) {
    this.visits.set(visit.id, visit);
    if (!this.#write(visit.id, visit)) this.fragile = true;
  }

  /**
   * Keeps a look that may still go on, since a hidden tab can be closed without notice. The next page to open
   * adopts it. The function returned takes it back, and says whether it was still there to take.
   * @param {Visit} visit
   */
  hold(visit) {
    const name = `held-${visit.id}`;
    if (!this.#write(name, visit)) return () => true;
    return () => {
      const untouched = localStorage.getItem(this.#key(name)) !== null;
      localStorage.removeItem(this.#key(name));
      return untouched;
    };
  }

  inOrder = () => [...this.visits.values()].sort((a, b) => a.made_at - b.made_at);

  /** Sends one batch at a time until nothing is left. With nothing to send, it asks how the rater stands. */
  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    const visits = this.#fresh().slice(0, BATCH);
    /** @type {Receipt | undefined} */
    const receipt = await request(`${this.address}visits`, { visits }).catch(() => undefined);
    this.#sending = false;
    // Only the site's own receipt counts: a captive portal also answers 200.
    if (receipt?.refused) return this.#settle(visits, receipt);
    this.#timer = setTimeout(() => this.send(), retryDelay(this.failures++));
    this.onChange();
  }

  #fresh = () => this.inOrder().filter((visit) => !this.#early.has(visit.id));

  /** @param {Visit[]} visits @param {Receipt} receipt */
  #settle(visits, receipt) {
    this.failures = 0;
    visits.forEach((visit, index) =>
      index in receipt.early ? this.#early.add(visit.id) : this.#remove(visit),
    );
    if (this.#fresh().length) this.send();
    else if (this.visits.size) {
      this.#early.clear();
      this.#timer = setTimeout(() => this.send(), EARLY_RETRY_MS);
    }
    this.onChange(
      receipt,
      visits.filter((_, index) => index in receipt.refused),
    );
    if (!this.visits.size) for (const resolve of this.#waiting.splice(0)) resolve();
  }

  /** @param {Visit} visit */
  #remove(visit) {
    this.visits.delete(visit.id);
    stored((store) => store.removeItem(this.#key(visit.id)));
  }

  /** Resolves once the site has every visit, and has said so. @returns {Promise<void>} */
  emptied() {
    this.send();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** A last try as the page closes. No receipt can come, so the visits stay for the next page as well. */
  sendOnLeaving() {
    // Browsers carry 64 kB past the end of a page.
    const visits = this.inOrder().slice(0, 2 * BATCH);
    const body = new Blob([JSON.stringify({ visits })], { type: "application/json" });
    if (visits.length) navigator.sendBeacon(`${this.address}visits`, body);
  }

  discard() {
    for (const visit of this.inOrder()) this.#remove(visit);
  }
}

/** A preview keeps nothing and sends nothing. */
export class NoOutbox extends Outbox {
  add() {}
  hold = () => () => true;
  async send() {}
  async emptied() {}
}
