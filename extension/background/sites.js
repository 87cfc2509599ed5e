// Keeps the script for other sites registered on exactly the sites that the viewer has granted.

import { builtInSites, grantedSites } from "../shared/sites.js";

const FILES = { js: ["sites/generic/load.js"], css: ["player/player.css"] };

export function registerGrantedSites() {
  return navigator.locks.request("sites", async () => {
    if (!(await chrome.permissions.contains({ permissions: ["scripting"] }))) return;
    const matches = await grantedSites();
    await chrome.scripting.unregisterContentScripts();
    if (matches.length === 0) return;
    await chrome.scripting.registerContentScripts([
      { id: "generic", ...FILES, matches, excludeMatches: builtInSites(), allFrames: true },
    ]);
    // A tab that is already open should need no reload. One that cannot be entered, being discarded, will get it.
    await Promise.allSettled((await chrome.tabs.query({ url: matches })).map(enter));
  });
}

/** @param {chrome.tabs.Tab} tab */
async function enter({ id: tabId = -1, url = "" }) {
  if (builtInSites().includes(`${new URL(url).origin}/*`)) return;
  await chrome.scripting.insertCSS({ target: { tabId }, files: FILES.css });
  await chrome.scripting.executeScript({ target: { tabId }, files: FILES.js });
}
