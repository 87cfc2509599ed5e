// The background script: the one way to the host, and what must be done in one place for all tabs.

import { DEFAULTS } from "../shared/settings.js";
import { serve } from "./relay.js";
import { registerGrantedSites } from "./sites.js";

chrome.runtime.onConnect.addListener((port) => {
  if (port.name === "host") serve(port);
});

chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") chrome.tabs.create({ url: "/pages/welcome.html" });
  registerGrantedSites();
});
chrome.runtime.onStartup.addListener(() => registerGrantedSites());
chrome.permissions.onAdded.addListener(() => registerGrantedSites());
chrome.permissions.onRemoved.addListener(() => registerGrantedSites());

chrome.runtime.onMessage.addListener((message, sender) => {
  if (message.type === "saved" && !sender.tab?.incognito) addSaved(message);
});

/** @param {typeof DEFAULTS.saved} more */
function addSaved(more) {
  return navigator.locks.request("saved", async () => {
    const { saved } = /** @type {typeof DEFAULTS} */ (await chrome.storage.local.get({ saved: DEFAULTS.saved }));
    await chrome.storage.local.set({
      saved: { seconds: Math.max(0, saved.seconds + more.seconds), skips: Math.max(0, saved.skips + more.skips) },
    });
  });
}
