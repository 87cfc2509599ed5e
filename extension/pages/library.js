// The library page: a player for files on this computer, and the videos in the cache.

import { el } from "../shared/dom.js";
import { loadSettings } from "../shared/settings.js";
import { t } from "../shared/text.js";
import { CacheList } from "./parts/cache-list.js";
import { FilePlayer } from "./parts/file-player.js";
import { HostStatus } from "./parts/host-status.js";
import { section, showPage, timeSaved } from "./parts/page.js";

await loadSettings();
const host = new HostStatus();
const cache = new CacheList();
const player = new FilePlayer(() => cache.refresh());
host.changed.on((hello) => hello && cache.refresh());
document.addEventListener("visibilitychange", () => document.hidden || cache.refresh());

showPage(
  "library",
  el("div", { class: "title" }, el("h1", {}, t("libraryTitle")), timeSaved()),
  host.element,
  player.element,
  section("cachedVideos", cache.element),
);
