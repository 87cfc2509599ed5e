// What any plain `<video>` gives the player: a stage that lies over it, and room for its controls.

import { Emitter, listen } from "../shared/events.js";

/** The browsers' own controls, and most sites', are about this high, and stay this long after the pointer stops. */
const CONTROLS = { pixels: 64, seconds: 3 };

export class ElementSource {
  changed = new Emitter();

  #signal;
  #isPointedAt = false;
  #address;

  /** @param {HTMLVideoElement} video @param {AbortSignal} signal */
  constructor(video, signal) {
    this.video = this.events = video;
    this.duration = video.duration;
    this.#address = video.currentSrc;
    this.#signal = signal;

    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const point = (/** @type {boolean} */ isPointedAt) => {
      clearTimeout(timer);
      if (isPointedAt) timer = setTimeout(point, CONTROLS.seconds * 1000, false);
      if (isPointedAt === this.#isPointedAt) return;
      this.#isPointedAt = isPointedAt;
      this.changed.emit();
    };
    listen(video.parentNode ?? video, ["pointermove"], () => point(true), signal);
    listen(video, ["play", "pause"], () => this.changed.emit(), signal);
  }

  /** An ad in the same element has another address or length. */
  playsVideo() {
    const { currentSrc, duration } = this.video;
    return currentSrc === this.#address && (duration === this.duration || Math.abs(duration - this.duration) < 1);
  }

  controlsHeight() {
    return this.video.paused || this.#isPointedAt ? CONTROLS.pixels : 0;
  }

  /** @param {HTMLElement} stage */
  mount(stage) {
    const { video } = this;
    const cover = () => {
      // Nothing but the top layer shows above a video that is itself in full screen.
      const isAlone = document.fullscreenElement === video;
      stage.popover = isAlone ? "manual" : null;
      if (isAlone) stage.togglePopover(true);
      const box = {
        left: video.offsetLeft,
        top: video.offsetTop,
        width: video.offsetWidth,
        height: video.offsetHeight,
      };
      for (const [name, pixels] of Object.entries(box)) stage.style.setProperty(name, isAlone ? null : `${pixels}px`);
      stage.toggleAttribute("data-controls", this.controlsHeight() > 0);
    };
    video.after(stage);
    const sizes = new ResizeObserver(cover);
    for (const element of [video, video.offsetParent, document.body]) if (element) sizes.observe(element);
    this.#signal.addEventListener("abort", () => sizes.disconnect());
    listen(document, ["fullscreenchange"], cover, this.#signal);
    this.changed.on(cover, this.#signal);
    cover();
  }
}
