// The settings page. Each change is saved, and reaches open tabs, at once.

import { captionBox, drawLines } from "../player/overlay.js";
import { el, fill } from "../shared/dom.js";
import { allowChannel, loadSettings, settings } from "../shared/settings.js";
import { grantSite, grantedSites, siteName, sitePattern } from "../shared/sites.js";
import { t } from "../shared/text.js";
import { choice, colour, keyPicker, sensitivitySlider, slider, toggle } from "./parts/controls.js";
import { HostStatus } from "./parts/host-status.js";
import { ModelList } from "./parts/models.js";
import { button, drawOnChange, keepingFocus, labelled, section, showPage, timeSaved } from "./parts/page.js";

const ACTIONS = ["skip", "offer", "mute", "mark", "off"];

await loadSettings();
const host = new HostStatus();
const percent = (/** @type {number} */ value) => `${value}%`;

showPage(
  "options",
  el("div", { class: "title" }, el("h1", {}, t("optionsTitle")), timeSaved()),
  host.element,
  section(
    "skipping",
    choice("sponsor", ACTIONS, "action"),
    choice("selfpromo", ACTIONS, "action"),
    sensitivitySlider(),
    slider("noticeSeconds", { min: 2, max: 30, step: 1 }, (value) => t("lengthSeconds", value)),
    keyPicker(),
    toggle("yieldToSponsorBlock"),
  ),
  section(
    "captionsSection",
    captionPreview(),
    toggle("captions"),
    slider("width", { min: 20, max: 80, step: 1 }, String),
    slider("size", { min: 50, max: 250, step: 10 }, percent),
    colour("color"),
    colour("background"),
    slider("opacity", { min: 0, max: 100, step: 5 }, percent),
    choice("edge", ["bottom", "top"], "edge"),
    slider("margin", { min: 0, max: 40, step: 1 }, percent),
  ),
  section("models", new ModelList(host).element),
  section("channels", channelList()),
  section("sites", siteList(), siteForm()),
);

function captionPreview() {
  const box = captionBox();
  drawLines(box, t("sampleCaption").split("\n"), t("languageTag"));
  return el("div", { class: "preview", "aria-hidden": "true" }, el("skipline-stage", {}, box));
}

/** @param {HTMLElement} list @param {{ name: string, remove: () => void }[]} entries @param {string} whenEmpty */
function drawRemovable(list, entries, whenEmpty) {
  const rows = entries.map(({ name, remove }) =>
    el(
      "li",
      { class: "row" },
      labelled(name),
      button(t("remove"), remove, { "data-key": name, "aria-label": `${t("remove")} ${name}` }),
    ),
  );
  keepingFocus(list, () => fill(list, ...rows, rows.length === 0 && el("li", { class: "row faint" }, whenEmpty)));
}

function channelList() {
  const list = el("ul");
  drawOnChange(["allowedChannels"], () => {
    const channels = Object.entries(settings.allowedChannels);
    const entries = channels.map(([id, name]) => ({ name, remove: () => allowChannel({ id, name }, false) }));
    drawRemovable(list, entries, t("channelsEmpty"));
  });
  return list;
}

function siteList() {
  const list = el("ul");
  const draw = async () => {
    const entries = (await grantedSites()).map((pattern) => ({
      name: siteName(pattern),
      remove: () => chrome.permissions.remove({ origins: [pattern] }),
    }));
    drawRemovable(list, entries, t("sitesEmpty"));
  };
  chrome.permissions.onAdded.addListener(draw);
  chrome.permissions.onRemoved.addListener(draw);
  draw();
  return list;
}

/** For a player that another site embeds, which the popup cannot see. */
function siteForm() {
  const input = el("input", {
    type: "text",
    name: "site",
    required: true,
    placeholder: "example.org",
    "aria-label": t("siteAddress"),
  });
  input.addEventListener("input", () => input.setCustomValidity(sitePattern(input.value) ? "" : t("badSite")));
  const onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const pattern = sitePattern(input.value);
    if (pattern && (await grantSite(pattern))) input.value = "";
  };
  return el("form", { class: "row", onsubmit }, input, el("button", {}, t("addSite")));
}
