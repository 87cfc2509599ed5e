// Runs an adapter in this frame, and answers the popup about its video.

import { Session } from "../player/session.js";
import { Emitter, Latest, listen } from "../shared/events.js";
import { loadSettings } from "../shared/settings.js";

/** @import { Source } from "../player/source" */

/** @typedef {(makeSource: ((signal: AbortSignal) => Source) | undefined) => void} Open */

/** @param {(open: Open) => void} watch Calls `open` for each new video, or with nothing when there is none. */
export async function runInFrame(watch) {
  await loadSettings();
  const current = new Latest();
  const changed = new Emitter();
  /** @type {Session | undefined} */
  let session;

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name === "popup") servePopup(port, () => session, changed);
  });
  // Chrome leaves this script running when the extension is switched off or updated.
  const isOrphan = () => !chrome.runtime?.id;
  listen(window, ["timeupdate"], () => isOrphan() && current.next());
  watch((makeSource) => {
    if (isOrphan()) return;
    const signal = current.next();
    session = makeSource && new Session(makeSource(signal), signal);
    session?.changed.on(() => changed.emit(), signal);
    changed.emit();
  });
}

/**
 * All frames of a tab share the popup's port, so each message names its frame.
 * @param {chrome.runtime.Port} port @param {() => Session | undefined} current @param {Emitter} changed
 */
function servePopup(port, current, changed) {
  const frame = Math.random();
  const open = new AbortController();
  port.onDisconnect.addListener(() => open.abort());
  port.onMessage.addListener((message) => message.frame === frame && current()?.obey(message.command));

  const sendTime = () => {
    const source = current()?.source;
    if (source?.playsVideo())
      port.postMessage({ frame, time: source.video.currentTime, playing: !source.video.paused });
  };
  const sendState = () => {
    port.postMessage({ frame, state: current()?.state ?? null });
    sendTime();
  };
  changed.on(sendState, open.signal);
  listen(document, ["timeupdate", "seeking"], sendTime, open.signal);
  sendState();
}
