// Finds the cue for a moment, in time that hardly grows with the track.

/** @import { Caption } from "../protocol" */
/** @import { Span } from "./source" */

/** How many of the sorted items start at or before `time`. @template T
 * @param {T[]} items @param {(item: T) => number} startOf @param {number} time
 */
function countStarted(items, startOf, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (startOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Caption[][]} runs @param {number} time
 * @returns {{ cue?: Caption, until: number, isInRun: boolean }} What is on screen, and until when.
 */
export function cueAt(runs, time) {
  const started = countStarted(runs, (run) => run[0].start, time);
  const run = runs[started - 1] ?? [];
  const index = countStarted(run, (cue) => cue.start, time) - 1;
  const next = (run[index + 1] ?? runs[started]?.[0])?.start ?? Infinity;
  const cue = run[index];
  if (cue && time < cue.end) return { cue, until: Math.min(cue.end, next), isInRun: true };
  return { until: next, isInRun: index + 1 < run.length };
}

// A read ends 0.4 s after its last word starts, so the first word of content can start within it.
const TAIL_SECONDS = 0.399;

/**
 * A cue's lines without the words that are said in a jump, unless the playhead is in that jump.
 * @param {Caption} cue @param {Span[]} jumps @param {number} time
 */
export function linesHeard({ lines, word_starts: words }, jumps, time) {
  const made = jumps.filter(({ start, end }) => time < start || end <= time);
  /** @param {number} said */
  const isJumped = (said) => made.some(({ start, end }) => start <= said && said < end - TAIL_SECONDS);
  if (!words.some(([, said]) => isJumped(said))) return lines;

  const characters = [...lines.join("\n")];
  const kept = words.map(([place, said], index) => {
    const word = characters.slice(index === 0 ? 0 : place, words[index + 1]?.[0]).join("");
    return isJumped(said) ? word.replace(/[^\n]/g, "") : word;
  });
  return kept
    .join("")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
