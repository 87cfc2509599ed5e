// The toolbar popup: the video in the current tab, or in the one that `?tab=` names.

import { el, fill } from "../shared/dom.js";
import { allowChannel, loadSettings, settings } from "../shared/settings.js";
import { grantSite, siteName, sitePattern } from "../shared/sites.js";
import { t } from "../shared/text.js";
import { sensitivitySlider } from "./parts/controls.js";
import { HostStatus } from "./parts/host-status.js";
import { button, labelled, showPage, timeSaved } from "./parts/page.js";
import { VideoPanel } from "./parts/video-panel.js";

/** @import { State } from "../player/session.js" */

const RECONNECT_MILLISECONDS = 500;

await loadSettings();
const named = Number(new URLSearchParams(location.search).get("tab"));
const tab = named ? await chrome.tabs.get(named) : (await chrome.tabs.query({ active: true, currentWindow: true }))[0];

/** The tab's videos by frame. @type {Map<number, { state?: State, time?: number, playing?: boolean }>} */
const frames = new Map();
/** @type {number | undefined} */
let shownFrame;
/** @type {chrome.runtime.Port} */
let port;
let isHostReachable = true;

const host = new HostStatus();
const panel = new VideoPanel((command) => port.postMessage({ frame: shownFrame, command }));
const allow = el("input", { type: "checkbox", name: "allowChannel" });
const allowName = el("span", { class: "labelled" });
const allowRow = el("label", { class: "row" }, allowName, allow);
const tuning = el("div", { class: "tuning", hidden: true }, sensitivitySlider(), allowRow);
const empty = el("div", { class: "empty" });

showPage("popup", host.element, empty, panel.element, tuning, timeSaved());
host.changed.on((hello) => {
  isHostReachable = Boolean(hello);
  draw();
});
connect();
await offerSite();

function connect() {
  port = chrome.tabs.connect(tab.id ?? -1, { name: "popup" });
  port.onMessage.addListener(({ frame, ...news }) => {
    frames.set(frame, { ...frames.get(frame), ...news });
    if ("state" in news || (news.playing && !frames.get(shownFrame ?? NaN)?.playing)) draw();
    else if (frame === shownFrame) panel.moveTo(news.time);
  });
  // The page may be loading, or its site may be about to be granted.
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    frames.clear();
    draw();
    setTimeout(connect, RECONNECT_MILLISECONDS);
  });
}

function draw() {
  const withVideo = [...frames].filter(([, { state }]) => state);
  const [frame, { state, time = 0 } = {}] = withVideo.find(([, { playing }]) => playing) ?? withVideo[0] ?? [];
  shownFrame = frame;
  // With the host out of reach its card says it all, unless there are segments from before.
  const isShown = state && (isHostReachable || state.status === "done");
  panel.show(isShown ? state : undefined);
  panel.moveTo(time);
  empty.hidden = Boolean(state) || !isHostReachable;
  tuning.hidden = !isShown || !state.curve;

  const channel = state?.channel;
  allowRow.hidden = !channel;
  if (!channel) return;
  allowName.textContent = t("allowChannel", channel.name);
  allow.checked = Object.hasOwn(settings.allowedChannels, channel.id);
  allow.onchange = () => allowChannel(channel, allow.checked);
}

async function offerSite() {
  const pattern = sitePattern(tab.url ?? "");
  const isBuiltIn = pattern && chrome.runtime.getManifest().content_scripts?.[0].matches?.includes(pattern);
  if (!pattern || isBuiltIn || (await chrome.permissions.contains({ origins: [pattern] }))) {
    return fill(empty, labelled(t("noVideo"), t("noVideoHint")));
  }
  const grant = () => grantSite(pattern).then(offerSite);
  fill(
    empty,
    labelled(t("siteOff"), t("siteOffHint")),
    button(t("grantSite", siteName(pattern)), grant, { class: "primary" }),
  );
}
