// One video's state in plain words, its plot, and its segments with the means to correct them.

import { el, fill } from "../../shared/dom.js";
import { formatLength, formatTime, t } from "../../shared/text.js";
import { remedyFor } from "./host-status.js";
import { button, keepingFocus } from "./page.js";
import { Plot } from "./plot.js";
import { segmentForm } from "./segment-form.js";

/** @import { Planned } from "../../player/plan.js" */
/** @import { Command, State } from "../../player/session.js" */
/** @import { Correction } from "../../protocol" */

export class VideoPanel {
  #title = el("h2", { dir: "auto" });
  #status = el("p", { class: "status", role: "status" });
  #remedy = el("div");
  #plot = new Plot((time) => this.#send({ type: "seek", time }));
  #segments = el("div");
  element = el(
    "div",
    { class: "panel", hidden: true },
    this.#title,
    this.#status,
    this.#remedy,
    this.#plot.element,
    this.#segments,
  );

  #send;
  #time = 0;
  /** @type {State | undefined} */
  #state;
  /** The open form outlives redraws, so typing is not lost. @type {{ start?: number, form: HTMLElement } | undefined} */
  #editing;

  /** @param {(command: Command) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {State | undefined} state */
  show(state) {
    if (state?.title !== this.#state?.title) this.#editing = undefined;
    this.#state = state;
    this.element.hidden = !state;
    if (!state) return;
    const [code, sentence] = describe(state);
    this.#title.textContent = state.title;
    this.#status.dataset.code = code;
    if (this.#status.textContent !== sentence) this.#status.textContent = sentence;
    fill(
      this.#remedy,
      code === "host_crashed" && el("div", { class: "trouble" }, ...remedyFor(code)),
      state.trouble && button(t("retry"), () => this.#send({ type: "retry" }), { name: "retry" }),
      ...(state.summary?.notes ?? []).map((note) => el("p", { class: "faint" }, note)),
    );
    this.#plot.draw(state);
    keepingFocus(this.#segments, () => this.#drawSegments(state));
  }

  /** @param {number} time */
  moveTo(time) {
    this.#time = time;
    this.#plot.moveTo(time);
  }

  /** @param {State} state */
  #drawSegments({ segments, summary }) {
    const editing = this.#editing;
    const focused = /** @type {HTMLElement | null | undefined} */ (editing?.form.querySelector(":focus"));
    const rows = segments.map((segment) => (segment.start === editing?.start ? editing.form : this.#row(segment)));
    if (editing && !rows.includes(editing.form)) rows.push(editing.form);
    const add = button(t("addSegment"), () => this.#edit(undefined), { "data-key": "add", class: "quiet" });
    const reset = button(t("resetEdits"), () => this.#correct({ kind: "reset" }), {
      "data-key": "reset",
      class: "quiet",
    });
    const canEdit = summary && summary.reason?.code !== "already_cut" && !editing;
    fill(
      this.#segments,
      el("ul", { class: "segments" }, ...rows),
      canEdit && el("div", { class: "buttons" }, add, summary.corrected && reset),
    );
    focused?.focus();
  }

  /** @param {Planned} segment */
  #row(segment) {
    const { category, start, end, action, confident, opening } = segment;
    const times = `${formatTime(start)} – ${formatTime(end)}`;
    /** @param {string} name @param {string} label @param {() => void} press */
    const control = (name, label, press) =>
      button(label, press, {
        name,
        class: "quiet",
        "data-key": `${name} ${start}`,
        "aria-label": `${t(name)} ${times}`,
      });
    return el(
      "li",
      { "data-category": category },
      el(
        "div",
        { class: "heading" },
        el("strong", {}, t(category)),
        control("goTo", times, () => this.#send({ type: "seek", time: start })),
        el("span", { class: "tag" }, t(action === "offer" && !confident ? "planned_unsure" : `planned_${action}`)),
      ),
      opening && el("q", { dir: "auto" }, opening),
      el(
        "div",
        { class: "buttons" },
        control("edit", t("edit"), () => this.#edit(segment)),
        control("notAnAd", t("notAnAd"), () => this.#correct({ kind: "reject", span: { start, end } })),
      ),
    );
  }

  /** @param {Planned | undefined} segment */
  #edit(segment) {
    const video = { duration: this.#state?.duration ?? Infinity, now: () => this.#time };
    const form = segmentForm(segment, video, (correction) => {
      this.#editing = undefined;
      if (correction) this.#correct(correction);
      this.show(this.#state);
    });
    this.#editing = { start: segment?.start, form: el("li", { class: "editing" }, form) };
    this.show(this.#state);
    form.querySelector("input")?.focus();
  }

  /** @param {Correction} correction */
  #correct(correction) {
    this.#send({ type: "correct", correction });
  }
}

/** @param {State} state @returns {[code: string, sentence: string]} */
function describe({ status, trouble, summary, segments }) {
  if (trouble) return [trouble.code, t(`status_${trouble.code}`) || trouble.message];
  if (status !== "done") return [status, t(`status_${status}`)];
  if (segments.length === 0) {
    const code = summary?.reason?.code ?? "none";
    return [code, t(`status_${code}`)];
  }
  const seconds = segments.reduce((sum, { start, end }) => sum + end - start, 0);
  return [
    "found",
    t(segments.length === 1 ? "status_foundOne" : "status_found", formatLength(seconds), segments.length),
  ];
}
