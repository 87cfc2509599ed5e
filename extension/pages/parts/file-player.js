// Plays a file that is dropped on the page or chosen, with the same skipper and overlay as on a site.

import { Session } from "../../player/session.js";
import { el } from "../../shared/dom.js";
import { Latest, listen } from "../../shared/events.js";
import { t } from "../../shared/text.js";
import { FileSource } from "../../sites/file-source.js";
import { button, labelled } from "./page.js";
import { VideoPanel } from "./video-panel.js";

const CAPTION_FILE = /\.(json3|srv[123]|vtt|srt|ass|ssa|ttml|dfxp|xml|sbv|lrc)$/i;
/** What yt-dlp leaves beside a video. */
const OTHER_SIDECAR = /\.(json|jpe?g|png|webp|description|txt|edl|nfo|part)$/i;

export class FilePlayer {
  #video = el("video", { controls: true, autoplay: true });
  #showsCaptions = el("input", { type: "checkbox", name: "showCaptions", checked: true });
  #panel = new VideoPanel((command) => this.#session?.obey(command));
  #player = el(
    "div",
    { class: "card player", hidden: true },
    el("div", { class: "screen" }, this.#video),
    this.#panel.element,
    el("label", { class: "row" }, labelled(t("showCaptions")), this.#showsCaptions),
  );
  #error = el("p", { class: "error", role: "alert" });
  #picker = el("input", { type: "file", multiple: true, hidden: true });
  element = el(
    "section",
    {},
    this.#player,
    el(
      "div",
      { class: "drop" },
      labelled(t("dropFiles"), t("dropFilesHint")),
      button(t("chooseFiles"), () => this.#picker.click(), { class: "primary" }),
      this.#picker,
    ),
    this.#error,
  );

  #onAnalysed;
  #playing = new Latest();
  /** @type {Session | undefined} */
  #session;
  /** @type {File | undefined} */
  #media;
  /** A caption file that came before its video. @type {File | undefined} */
  #waitingCaptions;

  /** @param {() => void} onAnalysed */
  constructor(onAnalysed) {
    this.#onAnalysed = onAnalysed;
    this.#picker.addEventListener("change", () => {
      this.#open([...(this.#picker.files ?? [])]);
      this.#picker.value = "";
    });
    document.addEventListener("dragover", (event) => event.preventDefault());
    document.addEventListener("drop", (event) => {
      event.preventDefault();
      this.#open([...(event.dataTransfer?.files ?? [])]);
    });
    listen(this.#video, ["timeupdate", "seeking"], () => this.#panel.moveTo(this.#video.currentTime));
    listen(this.#video, ["error"], () => {
      this.#player.hidden = true;
      this.#error.textContent = t("cannotPlay", this.#media?.name ?? "");
    });
  }

  /** @param {File[]} files */
  #open(files) {
    if (files.length === 0) return;
    const dropped = files.find(({ name }) => !CAPTION_FILE.test(name) && !OTHER_SIDECAR.test(name));
    const media = dropped ?? this.#media;
    const captions = pickCaptions(files, media) ?? this.#waitingCaptions;
    const canPlay = media && (dropped || captions);
    this.#waitingCaptions = media ? undefined : captions;
    this.#error.textContent = canPlay ? "" : t("needsMedia");
    if (!canPlay) return;

    const signal = this.#playing.next();
    const video = this.#video;
    this.#media = media;
    this.#panel.show(undefined);
    if (!dropped && video.readyState > 0) return this.#start({ media, captions }, signal);
    URL.revokeObjectURL(video.src);
    video.src = URL.createObjectURL(media);
    video.addEventListener("loadedmetadata", () => this.#start({ media, captions }, signal), { once: true, signal });
  }

  /** @param {{ media: File, captions?: File }} files @param {AbortSignal} signal */
  #start(files, signal) {
    this.#player.hidden = false;
    const session = new Session(new FileSource(this.#video, files, this.#showsCaptions, signal), signal);
    this.#session = session;
    session.changed.on(() => {
      this.#panel.show(session.state);
      if (session.state.summary) this.#onAnalysed();
    }, signal);
    this.#panel.show(session.state);
  }
}

/** Of several, one that is named after the video, and yt-dlp's original track before its translations.
 * @param {File[]} files @param {File | undefined} media
 */
function pickCaptions(files, media) {
  const stem = media?.name.replace(/\.\w+$/, ".") ?? "";
  const rank = (/** @type {File} */ { name }) =>
    (name.startsWith(stem) ? 4 : 0) + (/-orig\.\w+$/.test(name) ? 2 : /\.en\b[^.]*\.\w+$/.test(name) ? 1 : 0);
  return files.filter(({ name }) => CAPTION_FILE.test(name)).sort((a, b) => rank(b) - rank(a))[0];
}
