// Sees which captions the player asks for. The browser reports that, so nothing in the page is wrapped or believed.

import { Emitter } from "../../shared/events.js";
import { TIMED_TEXT } from "./facts.js";
import { captionAddress } from "./player.js";

const REMEMBERED = 20;

/** The player asked for a track. */
export const playerAsked = new Emitter();

/** @type {string[]} */
let addresses = [];
/** @type {Set<string>} */
const ownAddresses = new Set();

export function observeRequests() {
  new PerformanceObserver((entries) => {
    for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries.getEntries())) {
      if (!entry.name.includes(TIMED_TEXT.path)) continue;
      if (entry.initiatorType !== "xmlhttprequest" && ownAddresses.has(entry.name)) continue;
      addresses = [entry.name, ...addresses].slice(0, REMEMBERED);
      playerAsked.emit();
    }
  }).observe({ type: "resource", buffered: true });
}

/** The address that the player last used for this video. It carries the token. @param {string} id */
export function observedAddress(id) {
  return addresses.map((address) => captionAddress(address, id)).find(Boolean);
}

/** @param {URL} url @param {AbortSignal} signal */
export function fetchUnobserved(url, signal) {
  ownAddresses.add(url.href);
  return fetch(url.href, { signal });
}
