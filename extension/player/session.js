// One video in one page: joins its source to the host, the skipper and the overlay, until the signal aborts.

import { el } from "../shared/dom.js";
import { Emitter, Latest, listen } from "../shared/events.js";
import { Trouble, ask, persist } from "../shared/host.js";
import { settings, settingsChanged } from "../shared/settings.js";
import { CaptionFeed } from "./caption-feed.js";
import { Clock } from "./clock.js";
import { Marks } from "./marks.js";
import { Notice } from "./notice.js";
import { overlay } from "./overlay.js";
import { plan, stretches } from "./plan.js";
import { Result, loadResult } from "./result.js";
import { Skipper } from "./skipper.js";

/** @import { Correction } from "../protocol" */
/** @import { Source } from "./source" */

/** @typedef {Session["state"]} State */
/** @typedef {{ type: "seek", time: number } | { type: "correct", correction: Correction } | { type: "retry" }} Command */

const PLAN_SETTINGS = ["sponsor", "selfpromo", "allowedChannels", "yieldToSponsorBlock"];

export class Session {
  /** `state` has changed. */
  changed = new Emitter();
  source;

  #signal;
  #loading;
  #result = new Result();
  /** @type {"working" | "done" | "no_captions" | "not_cached" | "live"} */
  #status = "working";
  /** @type {Trouble | undefined} */
  #trouble;
  /** @type {{ feed: CaptionFeed, marks: Marks, skipper: Skipper } | undefined} */
  #parts;

  /** @param {Source} source @param {AbortSignal} signal */
  constructor(source, signal) {
    this.source = source;
    this.#signal = signal;
    this.#loading = new Latest(signal);
    if (source.isLive) {
      this.#status = "live";
      return;
    }
    // Tabs opened for later cost nothing until they are looked at or heard.
    const startIfWatched = () => !this.#parts && !(document.hidden && source.video.paused) && this.#start();
    listen(document, ["visibilitychange"], startIfWatched, signal);
    listen(source.events, ["play"], startIfWatched, signal);
    startIfWatched();
  }

  /** What the popup shows. */
  get state() {
    const { title, channel, duration } = this.source;
    const { curve, summary } = this.#result;
    const trouble = this.#trouble && { code: this.#trouble.code, message: this.#trouble.message };
    return { title, channel, duration, curve, summary, trouble, status: this.#status, segments: this.#planned() };
  }

  /** @param {Command} command */
  obey(command) {
    if (command.type === "correct") {
      this.#correct(command.correction);
    } else if (command.type === "seek") {
      if (this.source.playsVideo()) this.source.video.currentTime = command.time;
    } else {
      this.#parts?.feed.retry();
      if (this.#trouble) this.#load();
    }
  }

  #start() {
    const { source } = this;
    const signal = this.#signal;
    this.#load();

    const clock = new Clock(source, signal);
    const notice = new Notice(
      source,
      ({ start, end }) => this.#correct({ kind: "reject", span: { start, end } }),
      signal,
    );
    const skipper = new Skipper(source, clock, notice, signal);
    const feed = new CaptionFeed(source, signal);
    const stage = el("skipline-stage", {}, overlay({ source, clock, feed, skipper }, signal), notice.element);
    this.#parts = { feed, skipper, marks: new Marks(source, stage, signal) };

    // Only our style sheet shows it. Firefox takes that away with the extension, and leaves no frozen caption.
    stage.style.display = "none";
    source.mount(stage);
    signal.addEventListener("abort", () => stage.remove());
    const clearControls = () => stage.style.setProperty("--skipline-controls", `${source.controlsHeight()}px`);
    source.changed.on(clearControls, signal);
    clearControls();

    source.siteAskedForTrack?.on(() => this.#trouble?.code === "track_unavailable" && this.#load(), signal);
    listen(window, ["online"], () => this.obey({ type: "retry" }), signal);
    settingsChanged.on((names) => {
      if (names.includes("sensitivity") || names.includes("model")) this.#load();
      if (names.some((name) => PLAN_SETTINGS.includes(name))) this.#apply();
    }, signal);
  }

  async #load() {
    const signal = this.#loading.next();
    const show = (/** @type {Result} */ result) => {
      this.#result = result;
      this.#status = result.summary ? "done" : "working";
      this.#trouble = undefined;
      this.#apply();
    };
    const load = async () => {
      if (await loadResult(this.source, "segments", this.source.spokenTrack(), show, signal)) return;
      this.#status = this.source.spokenTrack() ? "not_cached" : "no_captions";
      this.#report(undefined);
    };
    await persist(load, signal, (trouble) => this.#report(trouble));
  }

  /** @param {Correction} correction */
  async #correct(correction) {
    const { identity } = this.source;
    const result = this.#result;
    const video_id = "video_id" in identity ? identity.video_id : result.summary?.video_id;
    if (!video_id) return;
    try {
      await ask(
        { type: "correct", video_id, correction, segments: result.segments, sensitivity: settings.sensitivity },
        { onPartial: (reply) => result.add(reply) },
      );
    } catch (error) {
      return this.#report(Trouble.from(error));
    }
    if (this.#signal.aborted) return;
    if (correction.kind === "reset") return this.#load();
    if (correction.kind !== "reject") {
      this.#parts?.skipper.release(correction.kind === "add" ? correction.span : correction.to);
    }
    if (result.summary) result.summary.corrected = true;
    this.#apply();
  }

  #planned() {
    const { channel, isClip } = this.source;
    const isAllowed = channel !== undefined && Object.hasOwn(settings.allowedChannels, channel.id);
    return plan(this.#result.segments, settings, isAllowed || Boolean(isClip));
  }

  #apply() {
    const planned = this.#planned();
    this.#parts?.marks.show(planned);
    this.#parts?.skipper.follow(stretches(planned));
    this.changed.emit();
  }

  /** @param {Trouble | undefined} trouble */
  #report(trouble) {
    this.#trouble = trouble;
    this.changed.emit();
  }
}
