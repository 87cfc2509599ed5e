// The form that moves a segment's edges, or draws a new segment.

import { el } from "../../shared/dom.js";
import { formatTime, parseTime, t } from "../../shared/text.js";
import { button } from "./page.js";

/** @import { Category, Correction, Segment } from "../../protocol" */

const NEW_SEGMENT_SECONDS = 30;

/**
 * @param {Segment | undefined} segment Undefined for a new one.
 * @param {{ duration: number, now: () => number }} video
 * @param {(correction: Correction | undefined) => void} close
 */
export function segmentForm(segment, { duration, now }, close) {
  const start = edgeField("start", segment?.start ?? now(), now);
  const end = edgeField("end", segment?.end ?? Math.min(now() + NEW_SEGMENT_SECONDS, duration), now);
  const options = ["sponsor", "selfpromo"].map((value) =>
    el("option", { value, selected: value === segment?.category }, t(value)),
  );
  const select = el("select", { name: "category", "aria-label": t("category") }, ...options);
  const error = el("small", { class: "error", role: "alert" });

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const span = { start: start.read(), end: Math.min(end.read(), duration) };
    const category = /** @type {Category} */ (select.value);
    if (Number.isNaN(span.start + span.end)) error.textContent = t("badTime");
    else if (span.start >= span.end) error.textContent = t("badOrder");
    else if (segment) close({ kind: "move", from: { start: segment.start, end: segment.end }, to: span, category });
    else close({ kind: "add", span, category });
  }

  const buttons = [button(t("cancel"), () => close(undefined)), el("button", { class: "primary" }, t("save"))];
  return el(
    "form",
    { onsubmit },
    start.element,
    end.element,
    error,
    el("div", { class: "buttons" }, select, ...buttons),
  );
}

/** @param {"start" | "end"} name @param {number} time @param {() => number} now */
function edgeField(name, time, now) {
  const input = el("input", { type: "text", name, value: formatTime(time, { tenths: true }), autocomplete: "off" });
  const takeNow = () => (input.value = formatTime(now(), { tenths: true }));
  const here = button(t("now"), takeNow, { "aria-label": t(`${name}Now`), name: `${name}-now` });
  return {
    element: el("div", { class: "edge" }, el("label", {}, el("small", {}, t(name)), input), here),
    // An edge that was not touched keeps its exact time.
    read: () => (input.value === input.defaultValue ? time : parseTime(input.value)),
  };
}
