// Jumps over, mutes or offers each stretch as the playhead reaches it.

import { Emitter, listen } from "../shared/events.js";
import { settings } from "../shared/settings.js";
import { landingFor, overlaps } from "./plan.js";
import { Wishes } from "./wishes.js";

/** @import { Clock } from "./clock.js" */
/** @import { Notice } from "./notice.js" */
/** @import { Stretch } from "./plan.js" */
/** @import { Source, Span } from "./source" */

/** A shorter rest is left to play, so a seek that lands a little short is not repeated. */
const SHORTEST_JUMP_SECONDS = 0.5;

/** A change of quality passes through time 0. Only if the video plays this far has it really started over. */
const RELOAD_SECONDS = 0.25;

export class Skipper {
  /** The spans that will be jumped have changed. */
  changed = new Emitter();

  #source;
  #clock;
  #notice;
  #wakeAt;
  #wishes = new Wishes();
  /** @type {Stretch[]} */
  #stretches = [];
  /** The seek that we began and have not yet seen. @type {{ to: number, over?: Span } | undefined} */
  #ownSeek;
  /** @type {{ video: HTMLVideoElement, stretch: Stretch } | undefined} */
  #muted;
  /** What has been added to the time saved: each read once, however often it is jumped. @type {Span[]} */
  #counted = [];

  /** @param {Source} source @param {Clock} clock @param {Notice} notice @param {AbortSignal} signal */
  constructor(source, clock, notice, signal) {
    this.#source = source;
    this.#clock = clock;
    this.#notice = notice;
    this.#wakeAt = clock.alarm(() => this.#act(), { exact: true });
    clock.seeks.on((from, to) => this.#seeked(from, to), signal);
    listen(
      source.events,
      ["volumechange"],
      () => this.#muted?.video.muted === false && this.#keep(this.#muted.stretch),
      signal,
    );
    signal.addEventListener("abort", () => this.#mute(undefined));
  }

  /** @param {Stretch[]} stretches */
  follow(stretches) {
    this.#stretches = stretches;
    this.#act();
    this.changed.emit();
  }

  /** The viewer has just drawn this span, and expects it to be skipped next time. @param {Span} span */
  release(span) {
    this.#wishes.release(span, this.#clock.position);
  }

  /** The spans that the viewer will not hear. */
  get jumps() {
    return this.#stretches.filter((stretch) => this.#actionFor(stretch) === "skip");
  }

  /** @param {Stretch} stretch */
  #actionFor(stretch) {
    if (settings.yieldToSponsorBlock && this.#source.hasSponsorBlock?.(stretch)) return "mark";
    return this.#wishes.include(stretch) ? "offer" : stretch.action;
  }

  #act() {
    const { video } = this.#source;
    if (!this.#source.playsVideo()) return this.#enter(undefined);
    const time = this.#clock.now();
    // Time stands still, so the alarm waits for it to move.
    if (video.seeking || video.readyState < video.HAVE_CURRENT_DATA) return this.#wakeAt(time);
    if (time === 0 && this.#clock.position > 1) return this.#wakeAt(RELOAD_SECONDS);

    const edges = this.#stretches.flatMap(({ start, end }) => [start, end]);
    this.#wakeAt(Math.min(...edges.filter((edge) => edge > time)));
    this.#enter(this.#stretches.find(({ start, end }) => start <= time && time < end));
  }

  /** @param {Stretch | undefined} stretch The one that the playhead is in. */
  #enter(stretch) {
    const { video } = this.#source;
    const action = stretch && this.#actionFor(stretch);
    this.#mute(action === "mute" ? stretch : undefined);
    const rest = stretch ? Math.min(stretch.end, video.duration) - video.currentTime : 0;
    if (!stretch || action === "mark" || rest < SHORTEST_JUMP_SECONDS) {
      this.#notice.stand(undefined);
    } else if (action === "skip") {
      this.#notice.stand(undefined);
      if (!video.paused) this.#jump(stretch);
    } else if (action === "mute") {
      this.#notice.stand({ kind: "muted", stretch, act: () => this.#keep(stretch) });
    } else {
      this.#notice.stand({ kind: "offer", stretch, act: () => this.#jump(stretch) });
    }
  }

  /** @param {Stretch} stretch */
  #jump(stretch) {
    const { video } = this.#source;
    const [from, to] = [video.currentTime, landingFor(stretch, video)];
    if (to === undefined || !this.#seek(to, stretch)) return;
    const seconds = Math.min(stretch.end, video.duration) - from;
    const isNew = !this.#counted.some((span) => overlaps(span, stretch));
    if (isNew) this.#count(stretch, seconds, 1);
    const undo = () => {
      if (!this.#seek(Math.max(from, stretch.start))) return;
      if (isNew) this.#count(stretch, seconds, -1);
      this.#keep(stretch);
    };
    this.#notice.flash({ kind: "skipped", stretch, act: undo });
  }

  /** @param {number} to @param {Span} [over] */
  #seek(to, over) {
    const { video } = this.#source;
    const { seekable } = video;
    // Asked for a time that it cannot reach, a browser goes to the nearest that it can, which may be the start.
    if (!this.#source.playsVideo() || seekable.length === 0 || seekable.end(seekable.length - 1) < to) return false;
    this.#ownSeek = { to, over };
    this.#wishes.jumped();
    video.currentTime = to;
    return true;
  }

  /** @param {number} from @param {number} to */
  #seeked(from, to) {
    const own = this.#ownSeek;
    this.#ownSeek = undefined;
    if (own && Math.abs(own.to - to) < SHORTEST_JUMP_SECONDS) return;
    // Someone overruled our jump. Trying again could go on for ever.
    if (own?.over) this.#wishes.keep(own.over);
    this.#wishes.seeked(from, to);
    this.changed.emit();
  }

  /** @param {Span} span */
  #keep(span) {
    this.#wishes.keep(span);
    this.follow(this.#stretches);
  }

  /** Sound that the viewer had turned off stays off afterwards. @param {Stretch | undefined} stretch */
  #mute(stretch) {
    const { video } = this.#source;
    if (stretch && (this.#muted || !video.muted)) {
      this.#muted = { video, stretch };
      video.muted = true;
    } else if (!stretch && this.#muted) {
      this.#muted.video.muted = false;
      this.#muted = undefined;
    }
  }

  /** @param {Span} span @param {number} seconds @param {1 | -1} skips */
  #count(span, seconds, skips) {
    this.#counted = skips > 0 ? [...this.#counted, span] : this.#counted.filter((counted) => counted !== span);
    chrome.runtime.sendMessage({ type: "saved", seconds: seconds * skips, skips }).catch(() => {});
  }
}
