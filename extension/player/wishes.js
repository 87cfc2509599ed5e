// What the viewer has chosen to watch, as told by undos and seeks. Such a stretch is offered, never skipped.

import { overlaps } from "./plan.js";

/** @import { Span } from "./source" */

/** A seek that moves less is the player finding its place again, after an ad or a change of quality. */
const REAL_MOVE_SECONDS = 1;
/** A seek to before this is a replay, in which an opening read is skipped again. */
const RESTART_SECONDS = 0.5;
/** How close to a jump's origin a seek must return to be its undo. */
const UNDO_SECONDS = 2;
/** How far another skipper's edges may lie from ours, for the same read. */
const SAME_READ_SECONDS = 30;

/** Browsers round the time that a seek lands on. @param {number} time @returns {Span} */
const around = (time) => ({ start: time, end: time + 0.05 });

export class Wishes {
  /** @type {Span[]} */
  #kept = [];
  /** Jumps by someone else, such as SponsorBlock, that the viewer took back. @type {Span[]} */
  #undone = [];
  /** @type {Span | undefined} */
  #lastJump;
  /** Where the last seek landed. It is kept only if watched, so that scrubbing across a read does not count. */
  #landing = NaN;

  /** @param {Span} span */
  keep(span) {
    this.#kept.push(span);
  }

  /** Lets a span be skipped again, though not from under a viewer who is in it. @param {Span} span @param {number} now */
  release(span, now) {
    this.#kept = this.#kept.filter((kept) => !overlaps(kept, span));
    this.#undone = this.#undone.filter((jump) => !overlaps(jump, span));
    this.#landing = now;
  }

  /** Notes a seek that was not ours. @param {number} from @param {number} to */
  seeked(from, to) {
    if (Math.abs(to - from) < REAL_MOVE_SECONDS) return;
    if (from - this.#landing > REAL_MOVE_SECONDS) this.keep(around(this.#landing));
    this.#landing = to < RESTART_SECONDS ? NaN : to;
    const jump = this.#lastJump;
    if (jump && Math.abs(to - jump.start) < UNDO_SECONDS && from - jump.end < SAME_READ_SECONDS)
      this.#undone.push(jump);
    this.#lastJump = to > from ? { start: from, end: to } : undefined;
  }

  /** Notes a seek of ours, which ends whatever the viewer's last one meant. */
  jumped() {
    this.#landing = NaN;
    this.#lastJump = undefined;
  }

  /** @param {Span} span */
  include(span) {
    /** @param {Span} jump */
    const isSameRead = (jump) =>
      overlaps(jump, span) &&
      Math.max(Math.abs(jump.start - span.start), Math.abs(jump.end - span.end)) < SAME_READ_SECONDS;
    return [around(this.#landing), ...this.#kept].some((kept) => overlaps(kept, span)) || this.#undone.some(isSameRead);
  }
}
