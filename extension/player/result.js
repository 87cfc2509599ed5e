// Gets one half of a video's result, its segments or its captions: from the cache first, then from the track.

import { listen } from "../shared/events.js";
import { Trouble, ask, newRequestId, tell } from "../shared/host.js";
import { settings } from "../shared/settings.js";

/** @import { Caption, Curve, Layout, PartialReply, Segment, Summary } from "../protocol" */
/** @import { Source, Track } from "./source" */

/** Twelve hours of word-timed captions take less than half of this, and browsers refuse much more. */
export const LONGEST_TRACK = 32 << 20;

/** The host's replies so far. It is complete once it has a summary. */
export class Result {
  /** @type {Segment[]} */
  segments = [];
  /** @type {Curve | undefined} */
  curve;
  /** @type {Layout | undefined} */
  layout;
  /** Unbroken runs of cues, in order of time. @type {Caption[][]} */
  runs = [];
  /** @type {Summary | undefined} */
  summary;

  /** @param {PartialReply} reply */
  add(reply) {
    if (reply.type === "segments") this.segments = reply.segments;
    else if (reply.type === "curve") this.curve = reply;
    else if (reply.type === "layout") this.layout = reply;
    else if (reply.type === "captions" && reply.captions.length > 0) {
      this.runs.push(reply.captions);
      this.runs.sort((a, b) => a[0].start - b[0].start);
    }
  }
}

/** For each half: whether a cached result has it, and which model made it and should have. */
const HALVES = {
  segments: (/** @type {Result} */ { summary }) => ({
    isThere: Boolean(summary?.model ?? summary?.reason),
    madeBy: summary?.model,
    wanted: settings.model,
  }),
  captions: (/** @type {Result} */ { layout }) => ({
    isThere: Boolean(layout),
    madeBy: layout?.line_model,
    wanted: settings.lineModel,
  }),
};

/**
 * Calls `show` whenever there is more to show.
 * @param {Source} source @param {keyof typeof HALVES} half @param {Track | undefined} track
 * @param {(result: Result) => void} show @param {AbortSignal} signal
 * @returns {Promise<boolean>} False if there is neither a cached result nor a track.
 */
export async function loadResult(source, half, track, show, signal) {
  const options = {
    ...source.identity,
    segments: half === "segments",
    track_label: track?.label,
    width: settings.width,
    sensitivity: settings.sensitivity,
  };

  const cached = new Result();
  try {
    const onPartial = (/** @type {PartialReply} */ reply) => cached.add(reply);
    cached.summary = await ask({ type: "lookup", ...options, captions: half === "captions" }, { signal, onPartial });
  } catch (error) {
    if (!["not_cached", "storage"].includes(Trouble.from(error).code)) throw error;
  }
  const { isThere, madeBy, wanted } = HALVES[half](cached);
  if (isThere) show(cached);
  const isCurrent = isThere && !cached.summary?.stale && (wanted === "auto" || !madeBy || madeBy === wanted);
  if (!track?.read || (isCurrent && !track.isLocal)) return isThere;

  try {
    // A cached result stays in use until its successor is whole.
    show(await analyze(source, options, track, await track.read(), isThere ? () => {} : show, signal));
  } catch (error) {
    if (!isThere || Trouble.from(error).code !== "track_unavailable") throw error;
  }
  return true;
}

/**
 * Captions are always asked for, so that they are in the cache when the network is not there.
 * @param {Source} source @param {object} options @param {Track} track @param {string} text
 * @param {(result: Result) => void} onProgress @param {AbortSignal} signal
 */
async function analyze(source, options, { language, base64 }, text, onProgress, signal) {
  if (text.length > LONGEST_TRACK) throw new Trouble("too_large");
  const id = newRequestId();
  const place = () => ({ playhead: source.playsVideo() ? source.video.currentTime : 0, visible: !document.hidden });
  const running = new AbortController();
  const moved = () => tell({ type: "playhead", target: id, ...place() });
  listen(source.events, ["seeked"], moved, running.signal);
  listen(document, ["visibilitychange"], moved, running.signal);

  const result = new Result();
  const onPartial = (/** @type {PartialReply} */ reply) => {
    result.add(reply);
    onProgress(result);
  };
  const about = { title: source.title || undefined, channel: source.channel?.name, language, base64 };
  const models = { model: settings.model, line_model: settings.lineModel };
  try {
    const request = { ...options, ...about, ...models, ...place(), track: text };
    result.summary = await ask({ type: "analyze", ...request }, { id, signal, onPartial });
    return result;
  } finally {
    running.abort();
  }
}
