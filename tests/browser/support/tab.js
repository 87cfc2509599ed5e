// A page or frame with a video in it, seen and worked as a viewer would.

import { until } from "./wait.js";

export class Tab {
  /** `frame` is where the video is, if not in `page` itself. */
  constructor(page, frame = page) {
    this.page = page;
    this.frame = frame;
  }

  run(script, ...args) {
    return this.frame.evaluate(script, ...args);
  }

  async until(script, ...args) {
    try {
      return await until(() => this.run(script, ...args), `${script} with ${JSON.stringify(args)}`);
    } catch (error) {
      const seen = () => [location.href, document.querySelector("video")?.currentTime, document.body?.innerText];
      throw new Error(`${error.message}\nThe page shows ${JSON.stringify(await this.run(seen))}`, { cause: error });
    }
  }

  /** The text of the first element that matches, once it is shown. */
  text(selector) {
    return this.until((selector) => {
      const element = [...document.querySelectorAll(selector)].find((each) => each.checkVisibility());
      return element && (element.innerText || " ");
    }, selector);
  }

  count(selector) {
    return this.run((selector) => document.querySelectorAll(selector).length, selector);
  }

  untilCount(selector, count) {
    return this.until((selector, count) => document.querySelectorAll(selector).length === count, selector, count);
  }

  box(selector) {
    return this.run((selector) => document.querySelector(selector).getBoundingClientRect().toJSON(), selector);
  }

  async click(selector) {
    await this.text(selector);
    await this.frame.click(selector);
  }

  /** Sets a form control as dragging or picking would. */
  set(selector, value) {
    return this.run(
      (selector, value) => {
        const control = Object.assign(document.querySelector(selector), { value });
        for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
      },
      selector,
      value,
    );
  }

  /** Waits for the video, and from then on notes each seek that the test did not make. */
  async watch() {
    await this.until(() => document.querySelector("video")?.readyState >= 2);
    await this.run(() => {
      window.jumps = [];
      const note = ({ target }) => {
        if (!(Math.abs(target.currentTime - window.testSeek) < 0.01)) window.jumps.push(target.currentTime);
        window.testSeek = undefined;
      };
      window.addEventListener("seeking", note, true);
    });
    return this;
  }

  /** Where those seeks landed, to a tenth of a second. */
  jumps() {
    return this.run(() => window.jumps.map((time) => Math.round(time * 10) / 10));
  }

  async untilJumps(count) {
    await this.until((count) => window.jumps.length >= count && !document.querySelector("video").seeking, count);
    return this.jumps();
  }

  async seek(time) {
    await this.run((time) => {
      const video = document.querySelector("video");
      window.testSeek = video.currentTime = time;
      return new Promise((resolve) => video.addEventListener("seeked", () => resolve(), { once: true }));
    }, time);
    await this.until(() => document.querySelector("video").readyState >= 2);
  }

  play(properties = {}) {
    return this.run((properties) => Object.assign(document.querySelector("video"), properties).play(), properties);
  }

  pause() {
    return this.run(() => document.querySelector("video").pause());
  }

  video(property) {
    return this.run((property) => document.querySelector("video")[property], property);
  }

  /** Plays until `time`, and pauses. The page watches the time itself, so a slow test runner cannot miss it. */
  playUntil(time, properties = {}) {
    return this.run(
      (time, properties) => {
        const video = Object.assign(document.querySelector("video"), properties);
        return new Promise((resolve, reject) => {
          video.addEventListener("timeupdate", function check() {
            if (video.seeking || video.currentTime < time) return;
            video.removeEventListener("timeupdate", check);
            video.pause();
            resolve();
          });
          video.play().catch(reject);
        });
      },
      time,
      properties,
    );
  }

  /** Plays from just before `start` to a little after it, and gives the jumps so far. */
  async playInto(start, properties) {
    await this.seek(start - 0.5);
    await this.playUntil(start + 0.6, properties);
    return this.jumps();
  }

  untilMarks(count) {
    return this.untilCount("skipline-mark", count);
  }

  /** Our lines, once there are any. */
  lines() {
    return this.until(() => {
      const lines = [...document.querySelectorAll("skipline-line")].filter((line) => line.checkVisibility());
      return lines.length > 0 && lines.map((line) => line.textContent);
    });
  }

  untilLines(lines) {
    return this.until(
      (text) => [...document.querySelectorAll("skipline-line")].map((line) => line.textContent).join("\n") === text,
      lines.join("\n"),
    );
  }

  showsSiteCaptions() {
    return this.run(() =>
      Boolean(document.querySelector(".caption-window")?.checkVisibility({ opacityProperty: true })),
    );
  }

  /** Waits until the site's captions are on screen and ours are not. */
  untilSiteCaptions() {
    return until(async () => (await this.showsSiteCaptions()) && (await this.count("skipline-line")) === 0);
  }

  /** The notice's text, once it is of this kind. */
  notice(kind) {
    return this.text(`skipline-card[data-kind=${kind}]`);
  }
}
