// Keeps the cues of whichever track the viewer has switched on.

import { Emitter, Latest, pause } from "../shared/events.js";
import { hostLost, persist } from "../shared/host.js";
import { settings, settingsChanged } from "../shared/settings.js";
import { loadResult } from "./result.js";

/** @import { Result } from "./result.js" */
/** @import { Source } from "./source" */

const FIRST_RECONNECT_SECONDS = 1;

export class CaptionFeed {
  changed = new Emitter();

  #source;
  #loading;
  /** @type {Result | undefined} */
  #result;
  /** What that is, or is going to be. */
  #wanted = "";
  /** @type {"loading" | "failing" | "loaded"} */
  #state = "loading";

  /** @param {Source} source @param {AbortSignal} signal */
  constructor(source, signal) {
    this.#source = source;
    this.#loading = new Latest(signal);
    source.changed.on(() => this.#followChoice(), signal);
    settingsChanged.on(() => this.#followChoice(), signal);
    source.siteAskedForTrack?.on(() => {
      this.retry();
      this.changed.emit();
    }, signal);
    hostLost.on(() => this.#state === "loaded" && this.#siteCanDraw() && this.#load(FIRST_RECONNECT_SECONDS), signal);
    this.#followChoice();
  }

  /** Undefined whenever the captions are the site's to draw. */
  get result() {
    const isLeftToSite = this.#result?.layout?.fits && this.#siteCanDraw();
    return isLeftToSite || !this.#result?.runs.length ? undefined : this.#result;
  }

  #siteCanDraw() {
    return this.#source.hasOwnCaptions && !this.#source.siteLacksTrack?.();
  }

  retry() {
    if (this.#state === "failing") this.#load();
  }

  #followChoice() {
    const track = this.#track();
    const wanted = track ? JSON.stringify([track.label, settings.width, settings.lineModel]) : "";
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    this.#load();
  }

  #track() {
    return settings.captions || !this.#source.hasOwnCaptions ? this.#source.shownTrack() : undefined;
  }

  async #load(delay = 0) {
    const signal = this.#loading.next();
    const track = this.#track();
    this.#state = "loading";
    this.#show(undefined);
    if (!track) return;
    if (delay) await pause(delay, signal).catch(() => {});
    const load = async () => {
      await loadResult(this.#source, "captions", track, (result) => this.#show(result), signal);
      this.#state = "loaded";
    };
    await persist(load, signal, () => {
      this.#state = "failing";
      this.#show(undefined);
    });
  }

  /** @param {Result | undefined} result */
  #show(result) {
    this.#result = result;
    this.changed.emit();
  }
}
