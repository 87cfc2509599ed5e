// Draws the cue at the playhead. It runs at a cue's edges and sleeps between them.

import { el, fill, keepClicks } from "../shared/dom.js";
import { settings, settingsChanged } from "../shared/settings.js";
import { cueAt, linesHeard } from "./cues.js";

/** @import { CaptionFeed } from "./caption-feed.js" */
/** @import { Clock } from "./clock.js" */
/** @import { Skipper } from "./skipper.js" */
/** @import { Source } from "./source" */

/**
 * @param {{ source: Source, clock: Clock, feed: CaptionFeed, skipper: Skipper }} parts @param {AbortSignal} signal
 * @returns The element to put on the stage.
 */
export function overlay({ source, clock, feed, skipper }, signal) {
  const element = captionBox(signal);
  let shown = "";

  const wakeAt = clock.alarm(draw);
  feed.changed.on(draw, signal);
  skipper.changed.on(draw, signal);
  signal.addEventListener("abort", () => source.hideOwnCaptions(false));

  function draw() {
    const result = feed.result && source.playsVideo() ? feed.result : undefined;
    const time = clock.now();
    const { cue, until, isInRun } = cueAt(result?.runs ?? [], time);
    // Until all cues are here, a silence outside the runs may only be a part that has yet to come.
    source.hideOwnCaptions(isInRun || Boolean(result?.summary));
    wakeAt(until);

    const lines = cue ? linesHeard(cue, skipper.jumps, time) : [];
    // The same text is not drawn again, which would drop the viewer's selection.
    if (lines.join("\n") === shown) return;
    shown = lines.join("\n");
    drawLines(element, lines, result?.layout?.language ?? "");
  }
  return element;
}

/** An element for captions that follows the viewer's settings. @param {AbortSignal} [signal] */
export function captionBox(signal) {
  const element = keepClicks(el("skipline-captions"));
  const style = () => {
    const { size, width, color, background, opacity, margin, edge } = settings;
    for (const [name, value] of Object.entries({ size, width, color, background, opacity, margin })) {
      element.style.setProperty(`--skipline-${name}`, String(value));
    }
    element.dataset.edge = edge;
  };
  settingsChanged.on(style, signal);
  style();
  return element;
}

/** @param {HTMLElement} box @param {string[]} lines @param {string} language */
export function drawLines(box, lines, language) {
  box.lang = language;
  box.dir = directionOf(language);
  fill(box, ...lines.map((line) => el("skipline-line", {}, line)));
}

/** By language where it is known, since a Hebrew or Arabic line may well start with a Latin name. @param {string} tag */
function directionOf(tag) {
  return /^(ar|ckb|dv|fa|he|iw|ps|sd|ug|ur|yi)(?!-Latn)\b/i.test(tag) ? "rtl" : "auto";
}
