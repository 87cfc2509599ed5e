// The video's time, and alarms on it. Nothing polls: a timer runs to the next moment that matters.

import { Emitter, listen } from "../shared/events.js";

/** @import { Source } from "./source" */

const TIMELINE_EVENTS = ["play", "playing", "pause", "waiting", "seeked", "ratechange", "ended", "emptied", "canplay"];

/** Firefox moves `currentTime` in steps. It is carried forward between them, but not through a stall. */
const LONGEST_STEP_SECONDS = 0.1;

/** An exact alarm wakes this early, then closes in, since a long timer drifts against the video. */
const APPROACH_SECONDS = 0.15;
const APPROACH_STEP_SECONDS = 0.01;

/** @typedef {{ ring: () => void, exact: boolean, time: number, timer?: ReturnType<typeof setTimeout> }} Alarm */

export class Clock {
  /** Emits where a seek left from and where it lands. @type {Emitter<[number, number]>} */
  seeks = new Emitter();
  /** Where the video last was, leaving ads aside. */
  position = 0;

  #source;
  /** @type {Alarm[]} */
  #alarms = [];
  /** @type {{ value: number, since?: number, told: number } | undefined} */
  #reading;
  #rate = NaN;
  #playsVideo = false;

  /** @param {Source} source @param {AbortSignal} signal */
  constructor(source, signal) {
    this.#source = source;
    /** @param {string[]} types @param {() => void} listener */
    const on = (types, listener) =>
      listen(source.events, types, (event) => event.target === source.video && listener(), signal);
    on(TIMELINE_EVENTS, () => this.#restart());
    on(["seeking"], () => this.#seeking());
    on(["timeupdate"], () => this.#backstop());
    source.changed.on(() => this.#playsVideo === source.playsVideo() || this.#restart(), signal);
    signal.addEventListener("abort", () => this.#alarms.splice(0).forEach(({ timer }) => clearTimeout(timer)));
    if (source.playsVideo()) this.position = source.video.currentTime;
  }

  get isRunning() {
    const { video } = this.#source;
    return !video.paused && !video.seeking && video.readyState >= video.HAVE_FUTURE_DATA && video.playbackRate > 0;
  }

  /** Never runs backwards, except by a seek. */
  now() {
    const { currentTime: value, playbackRate } = this.#source.video;
    const last = this.#reading;
    if (!last || !this.isRunning || value < last.value) {
      this.#reading = { value, told: value };
    } else if (value > last.value) {
      this.#reading = { value, since: performance.now(), told: Math.max(value, last.told) };
    } else if (last.since !== undefined) {
      const elapsed = Math.min((performance.now() - last.since) / 1000, LONGEST_STEP_SECONDS);
      last.told = Math.max(last.told, value + elapsed * playbackRate);
    }
    return this.#reading?.told ?? value;
  }

  /**
   * `ring` is called at the time last set, and whenever time stops, starts or jumps.
   * @param {() => void} ring
   * @returns {(time: number) => void} Sets the time; Infinity is never.
   */
  alarm(ring, { exact = false } = {}) {
    /** @type {Alarm} */
    const alarm = { ring, exact, time: Infinity };
    this.#alarms.push(alarm);
    return (time) => {
      alarm.time = time;
      this.#wind(alarm);
    };
  }

  /** @param {Alarm} alarm */
  #wind(alarm) {
    clearTimeout(alarm.timer);
    if (alarm.time === Infinity || !this.isRunning) return;
    let wait = (alarm.time - this.now()) / this.#source.video.playbackRate;
    if (alarm.exact) wait = Math.max(wait - APPROACH_SECONDS, Math.min(wait, APPROACH_STEP_SECONDS));
    alarm.timer = setTimeout(() => this.#ringIfDue(alarm) || this.#wind(alarm), Math.ceil(wait * 1000));
  }

  /** @param {Alarm} alarm */
  #ringIfDue(alarm) {
    const isDue = this.now() >= alarm.time;
    if (isDue) this.#ring(alarm);
    return isDue;
  }

  /** @param {Alarm} alarm */
  #ring(alarm) {
    clearTimeout(alarm.timer);
    alarm.time = Infinity;
    alarm.ring();
  }

  #restart() {
    this.#reading = undefined;
    this.#rate = this.#source.video.playbackRate;
    this.#playsVideo = this.#source.playsVideo();
    for (const alarm of this.#alarms) this.#ring(alarm);
  }

  #seeking() {
    if (this.#source.playsVideo()) {
      const from = this.position;
      this.position = this.#source.video.currentTime;
      this.seeks.emit(from, this.position);
    }
    this.#restart();
  }

  /** A hidden tab's timers run late, and speed extensions swallow `ratechange`. */
  #backstop() {
    const { video } = this.#source;
    const playsVideo = this.#source.playsVideo();
    // A change of quality reports time 0 for a moment.
    if (playsVideo && !video.seeking && video.currentTime > 0) this.position = video.currentTime;
    if (playsVideo !== this.#playsVideo || video.playbackRate !== this.#rate) this.#restart();
    else for (const alarm of this.#alarms) this.#ringIfDue(alarm);
  }
}
