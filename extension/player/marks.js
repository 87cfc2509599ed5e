// Coloured marks for the segments, on the site's seek bar or else along the edge of the stage.

import { el, fill } from "../shared/dom.js";

/** @import { Planned } from "./plan.js" */
/** @import { Source } from "./source" */

export class Marks {
  #element = el("skipline-marks", { "aria-hidden": "true" });
  #source;
  #stage;
  /** @type {Planned[]} */
  #segments = [];
  #drawn = "";

  /** @param {Source} source @param {HTMLElement} stage @param {AbortSignal} signal */
  constructor(source, stage, signal) {
    this.#source = source;
    this.#stage = stage;
    // Like the stage, it is shown only by our style sheet.
    this.#element.style.display = "none";
    source.changed.on(() => this.#draw(), signal);
    signal.addEventListener("abort", () => this.#element.remove());
  }

  /** @param {Planned[]} segments */
  show(segments) {
    this.#segments = segments;
    this.#draw();
  }

  #draw() {
    const source = this.#source;
    if (this.#segments.length === 0 || !source.playsVideo()) return this.#element.remove();
    const bar = source.seekBar?.() ?? {
      element: this.#stage,
      place: ({ start, end }) => ({ start: start / source.duration, end: Math.min(1, end / source.duration) }),
    };
    if (this.#element.parentNode !== bar.element) bar.element.append(this.#element);

    const marks = this.#segments.map((segment) => {
      const { start, end } = bar.place(segment);
      return {
        attributes: { "data-category": segment.category, "data-unsure": !segment.confident },
        style: { left: `${start * 100}%`, right: `${100 - end * 100}%` },
      };
    });
    if (JSON.stringify(marks) === this.#drawn) return;
    this.#drawn = JSON.stringify(marks);
    fill(
      this.#element,
      ...marks.map(({ attributes, style }) => {
        const mark = el("skipline-mark", attributes);
        Object.assign(mark.style, style);
        return mark;
      }),
    );
  }
}
