// The probability of advertising over the video's length. It is also a slider that seeks.

import { el, fill } from "../../shared/dom.js";
import { formatTime, t } from "../../shared/text.js";

/** @import { State } from "../../player/session.js" */

/** @type {Record<string, number | undefined>} */
const KEY_SECONDS = { ArrowLeft: -5, ArrowRight: 5, PageDown: -60, PageUp: 60, Home: -Infinity, End: Infinity };

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export class Plot {
  #picture = shape("svg", { preserveAspectRatio: "none", "aria-hidden": "true" });
  #playhead = el("div", { class: "playhead" });
  #slider = el(
    "div",
    { role: "slider", tabindex: 0, "aria-label": t("plotLabel"), "aria-valuemin": 0 },
    this.#picture,
    this.#playhead,
  );
  #clock = el("span");
  element = el(
    "figure",
    { class: "plot" },
    this.#slider,
    el("figcaption", {}, el("span", {}, t("plotCaption")), this.#clock),
  );

  #duration = 0;
  #time = 0;

  /** @param {(time: number) => void} seek */
  constructor(seek) {
    this.#slider.addEventListener("click", ({ clientX }) => {
      const { left, width } = this.#slider.getBoundingClientRect();
      seek(((clientX - left) / width) * this.#duration);
    });
    this.#slider.addEventListener("keydown", (event) => {
      const seconds = KEY_SECONDS[event.key];
      if (!seconds) return;
      event.preventDefault();
      seek(Math.min(Math.max(this.#time + seconds, 0), this.#duration));
    });
  }

  /** @param {State} state */
  draw({ curve, segments, duration }) {
    this.element.hidden = !curve?.values.length || !(duration > 0);
    if (!curve || this.element.hidden) return;
    this.#duration = duration;
    this.#slider.ariaValueMax = String(Math.round(duration));
    this.#picture.setAttribute("viewBox", `0 -0.12 ${duration} 1.14`);
    const points = curve.values.map((value, index) => `${(index + 0.5) * curve.step},${1 - value}`).join(" ");
    const end = curve.values.length * curve.step;
    fill(
      this.#picture,
      ...segments.map(({ category, start, end }) =>
        shape("rect", { "data-category": category, x: start, width: end - start, y: -1, height: 3 }),
      ),
      shape("polygon", { points: `0,1.1 0,${1 - curve.values[0]} ${points} ${end},1 ${end},1.1` }),
      shape("polyline", { points: `0,${1 - curve.values[0]} ${points} ${end},1` }),
    );
    this.moveTo(this.#time);
  }

  /** @param {number} time */
  moveTo(time) {
    this.#time = time;
    this.#playhead.style.left = `${(time / this.#duration) * 100}%`;
    this.#slider.ariaValueNow = String(Math.round(time));
    this.#slider.ariaValueText = formatTime(time);
    this.#clock.textContent = `${formatTime(time)} / ${formatTime(this.#duration)}`;
  }
}
