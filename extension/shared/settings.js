// The viewer's settings, in local storage: synced storage would send them to the browser's maker.

import { Emitter } from "./events.js";

/** @typedef {"skip" | "offer" | "mute" | "mark" | "off"} Action */

export const DEFAULTS = {
  sponsor: /** @type {Action} */ ("skip"),
  selfpromo: /** @type {Action} */ ("mark"),
  sensitivity: 0.5,
  noticeSeconds: 5,
  key: "u",
  yieldToSponsorBlock: true,
  /** Names by channel id. */
  allowedChannels: /** @type {Record<string, string>} */ ({}),
  captions: true,
  width: 42,
  size: 100,
  color: "#ffffff",
  background: "#080808",
  opacity: 75,
  edge: /** @type {"bottom" | "top"} */ ("bottom"),
  margin: 5,
  model: "auto",
  lineModel: "auto",
  saved: { seconds: 0, skips: 0 },
};

/** @typedef {typeof DEFAULTS} Settings */

/** Always current once `loadSettings` has resolved. */
export const settings = { ...DEFAULTS };

/** Emits the names of those that changed. @type {Emitter<[string[]]>} */
export const settingsChanged = new Emitter();

export async function loadSettings() {
  chrome.storage.local.onChanged.addListener((changes) => {
    // Firefox also reports values that were written unchanged.
    const names = Object.keys(changes).filter(
      (name) => name in DEFAULTS && JSON.stringify(changes[name].oldValue) !== JSON.stringify(changes[name].newValue),
    );
    for (const name of names) Reflect.set(settings, name, changes[name].newValue ?? Reflect.get(DEFAULTS, name));
    settingsChanged.emit(names);
  });
  Object.assign(settings, await chrome.storage.local.get(DEFAULTS));
}

/** @param {Partial<Settings>} changes */
export function saveSettings(changes) {
  return chrome.storage.local.set(changes);
}

/** @param {{ id: string, name: string }} channel @param {boolean} allowed */
export function allowChannel({ id, name }, allowed) {
  const allowedChannels = { ...settings.allowedChannels, [id]: name };
  if (!allowed) delete allowedChannels[id];
  return saveSettings({ allowedChannels });
}
