// What to do about each segment, given the viewer's settings.

/** @import { Category, Segment } from "../protocol" */
/** @import { Action, Settings } from "../shared/settings.js" */
/** @import { Span } from "./source" */

/** @typedef {Segment & { action: Action }} Planned */
/** @typedef {Span & { action: Action, category: Category, segments: Planned[] }} Stretch */

/** Less than this between two segments is not worth a second jump. */
const TOUCHING_SECONDS = 0.5;

/** @param {Span} a @param {Span} b */
export function overlaps(a, b) {
  return a.start < b.end && b.start < a.end;
}

/**
 * @param {Segment[]} segments @param {Pick<Settings, Category>} actions
 * @param {boolean} marksOnly On an allowed channel, or in a clip.
 * @returns {Planned[]}
 */
export function plan(segments, actions, marksOnly) {
  return segments.flatMap((segment) => {
    const wanted = actions[segment.category];
    if (wanted === "off") return [];
    // Lost content is worse than a heard ad, so only a sure find is acted on unasked.
    const action = marksOnly || wanted === "mark" ? "mark" : segment.confident ? wanted : "offer";
    return { ...segment, action };
  });
}

/**
 * Joins touching segments that are treated alike. Where stretches overlap, the earlier in the list wins.
 * @param {Planned[]} planned
 */
export function stretches(planned) {
  /** @type {Stretch[]} */
  const joined = [];
  for (const action of /** @type {const} */ (["skip", "mute", "offer"])) {
    for (const segment of planned.filter((each) => each.action === action).sort((a, b) => a.start - b.start)) {
      const last = joined.at(-1);
      if (last?.action === action && segment.start <= last.end + TOUCHING_SECONDS) {
        last.end = Math.max(last.end, segment.end);
        last.segments.push(segment);
      } else {
        joined.push({
          start: segment.start,
          end: segment.end,
          action,
          category: segment.category,
          segments: [segment],
        });
      }
    }
  }
  return joined;
}

/**
 * Where a jump over `span` lands.
 * @param {Span} span @param {{ duration: number, loop: boolean }} video
 * @returns {number | undefined} Undefined if a loop would have nothing left to play.
 */
export function landingFor({ start, end }, { duration, loop }) {
  if (loop && end > duration - 1) return start < 1 ? undefined : 0;
  // A seek to the very end can start some players over.
  return end > duration - TOUCHING_SECONDS ? duration - 0.001 : end;
}
