// Sees which captions the player asks for. The browser reports that, so nothing in the page is wrapped or believed.

import { Emitter } from "../../shared/events.js";
import { TIMED_TEXT } from "./facts.js";
import { captionAddress } from "./player.js";

const REMEMBERED = 20;

/** The player asked for a track. */
export const playerAsked = new Emitter();

/** The latest first. @type {PerformanceResourceTiming[]} */
let requests = [];
/** @type {Set<string>} */
const ownAddresses = new Set();

export function observeRequests() {
  new PerformanceObserver((entries) => {
    for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries.getEntries())) {
      if (!entry.name.includes(TIMED_TEXT.path)) continue;
      if (entry.initiatorType !== "xmlhttprequest" && ownAddresses.has(entry.name)) continue;
      requests = [entry, ...requests].slice(0, REMEMBERED);
      playerAsked.emit();
    }
  }).observe({ type: "resource", buffered: true });
}

/** The address that the player last used for this video. It carries the token. @param {string} id */
export function observedAddress(id) {
  return captionAddress(lastRequest(id)?.name, id);
}

/** @param {string} id */
export function hasLastRequestFailed(id) {
  const request = lastRequest(id);
  return request !== undefined && (request.responseStatus !== 200 || request.decodedBodySize === 0);
}

/** @param {string} id */
function lastRequest(id) {
  return requests.find(({ name }) => captionAddress(name, id));
}

/** @param {URL} url @param {AbortSignal} signal */
export function fetchUnobserved(url, signal) {
  ownAddresses.add(url.href);
  return fetch(url.href, { signal });
}
