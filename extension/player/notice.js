// The card over the player that says what was skipped, or offers to skip, and the key that presses its button.

import { el, fill, keepClicks } from "../shared/dom.js";
import { settings } from "../shared/settings.js";
import { formatLength, t } from "../shared/text.js";

/** @import { Stretch } from "./plan.js" */
/** @import { Source } from "./source" */

/** @typedef {{ kind: "skipped" | "muted" | "offer", stretch: Stretch, act: () => void }} Message */

/** Its defaults. They are left alone wherever it runs, even if the viewer has chosen one for us. */
const SPONSORBLOCK_KEYS = ["enter", "backspace", ";", "'", "g", "h"];

export class Notice {
  /** Screen readers announce what is put into this. */
  element = el("skipline-notice", { role: "status" });

  /** What just happened. It hides the standing message for a few seconds. @type {Message | undefined} */
  #flashed;
  /** About the stretch that the playhead is in. @type {Message | undefined} */
  #standing;
  /** @type {Stretch | undefined} */
  #dismissed;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @type {Map<HTMLElement, (event: Event) => void>} */
  #buttons = new Map();
  #title = el("skipline-title");
  #action = this.#button("action", () => this.#press());
  #reject;
  #card;

  /** @param {Source} source @param {(stretch: Stretch) => void} reject @param {AbortSignal} signal */
  constructor(source, reject, signal) {
    this.#reject = this.#button("reject", ({ kind, stretch }) => {
      if (kind !== "offer") this.#press();
      reject(stretch);
    });
    const close = this.#button("close", () => this.#close());
    close.setAttribute("aria-label", t("close"));
    this.#reject.textContent = t("notAnAd");
    this.#card = keepClicks(el("skipline-card", {}, this.#title, this.#action, this.#reject, close));

    window.addEventListener(
      "keydown",
      (event) => {
        if (!this.#shown || !isOurKey(event, source)) return;
        event.preventDefault();
        event.stopPropagation();
        this.#press();
      },
      { capture: true, signal },
    );
    window.addEventListener("click", (event) => this.#catchClick(event), { capture: true, signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** @param {Message} message */
  flash(message) {
    this.#flashed = message;
    this.#draw();
    this.#countDown();
  }

  /** @param {Message | undefined} message */
  stand(message) {
    const isSame = message?.kind === this.#standing?.kind && message?.stretch === this.#standing?.stretch;
    this.#standing = message;
    if (!isSame) this.#draw();
  }

  get #shown() {
    const isDismissed = this.#standing?.stretch.start === this.#dismissed?.start;
    return this.#flashed ?? (isDismissed ? undefined : this.#standing);
  }

  /** The page's own scripts can click our buttons too. @param {string} name @param {(shown: Message) => void} press */
  #button(name, press) {
    const onclick = (/** @type {Event} */ event) => event.isTrusted && this.#shown && press(this.#shown);
    const button = el("button", { type: "button", "data-name": name, onclick });
    this.#buttons.set(button, onclick);
    return button;
  }

  /** Above a video that is itself in full screen the card is inert, and clicks reach the video. @param {MouseEvent} event */
  #catchClick(event) {
    if (!this.#card.closest(":popover-open")) return;
    for (const [button, onclick] of this.#buttons) {
      const { left, right, top, bottom } = button.getBoundingClientRect();
      if (event.x < left || event.x > right || event.y < top || event.y > bottom) continue;
      event.preventDefault();
      event.stopPropagation();
      return onclick(event);
    }
  }

  #press() {
    const shown = this.#shown;
    this.#flashed = undefined;
    shown?.act();
    this.#draw();
  }

  #close() {
    if (!this.#flashed) this.#dismissed = this.#standing?.stretch;
    this.#flashed = undefined;
    this.#draw();
  }

  #countDown() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.#flashed) return;
      if (this.#card.matches(":hover, :has(:focus-visible)")) this.#countDown();
      else this.#close();
    }, settings.noticeSeconds * 1000);
  }

  #draw() {
    const shown = this.#shown;
    if (!shown) return this.#card.remove();
    const { kind, stretch } = shown;
    const isUnsure = kind === "offer" && stretch.segments.every(({ confident }) => !confident);
    Object.assign(this.#card.dataset, { kind, category: stretch.category });
    const length = el("skipline-length", {}, formatLength(stretch.end - stretch.start));
    fill(this.#title, t(`${isUnsure ? "unsure" : kind}_${stretch.category}`), " ", length);
    fill(this.#action, t(`${kind}Action`), el("kbd", { "aria-hidden": "true" }, settings.key));
    this.#action.setAttribute("aria-keyshortcuts", settings.key);
    if (!this.#card.isConnected) this.element.append(this.#card);
  }
}

/** @param {KeyboardEvent} event @param {Source} source */
function isOurKey(event, source) {
  const key = event.key?.toLowerCase();
  if (key !== settings.key || !event.isTrusted || event.repeat || event.isComposing) return false;
  if (event.ctrlKey || event.altKey || event.metaKey) return false;
  if (SPONSORBLOCK_KEYS.includes(key) && source.hasSponsorBlock?.()) return false;
  const target = /** @type {HTMLElement} */ (event.composedPath()[0]);
  const ownsKey = key === "enter" ? "input, textarea, select, button, a" : "input, textarea, select";
  return !target.isContentEditable && !target.matches?.(ownsKey);
}
