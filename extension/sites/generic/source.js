// A `<video>` with text tracks, on a site that the viewer has granted.

import { listen, poll } from "../../shared/events.js";
import { Trouble } from "../../shared/host.js";
import { ElementSource } from "../element-source.js";

/** @import { Source } from "../../player/source" */

const LOAD_SECONDS = 20;
const LONGEST_ADDRESS = 500;

/** A track that runs this far past the end belongs to another video: the element is playing an ad. */
const OVERRUN_SECONDS = 10;

/** @param {HTMLVideoElement} video */
export function captionTracks(video) {
  return Array.from(video.textTracks).filter(({ kind }) => kind === "subtitles" || kind === "captions");
}

/** @implements {Source} */
export class GenericSource extends ElementSource {
  hasOwnCaptions = true;
  title = document.title.slice(0, LONGEST_ADDRESS).toWellFormed();

  #signal;
  /** How many cues each track had when it was read. @type {Map<TextTrack, number>} */
  #lengths = new Map();

  /** @param {HTMLVideoElement} video @param {AbortSignal} signal */
  constructor(video, signal) {
    super(video, signal);
    this.#signal = signal;
    this.isLive = video.duration === Infinity;
    // Streams have no lasting address, so a video is known by its page, its length and its first track's file.
    const page = (location.host + location.pathname + location.search).slice(0, LONGEST_ADDRESS);
    const file = video.querySelector("track")?.src.match(/^https?:.*?([^/?]*)(\?|$)/)?.[1] ?? "";
    const video_id = `${page} ${Math.round(video.duration)} ${file.slice(0, LONGEST_ADDRESS)}`.trim();
    this.identity = { video_id, duration: video.duration };
    listen(video.textTracks, ["change", "addtrack", "removetrack"], () => this.changed.emit(), signal);
  }

  spokenTrack() {
    const tracks = captionTracks(this.video);
    return this.#describe(tracks.find(({ language }) => /^en\b/i.test(language)) ?? tracks[0]);
  }

  shownTrack() {
    const [track, ...others] = captionTracks(this.video).filter(({ mode }) => mode === "showing");
    // A stream adds cues as it goes, and ours would stop where they were read.
    const hasGrown = track && this.#lengths.has(track) && this.#lengths.get(track) !== track.cues?.length;
    return hasGrown || others.length > 0 ? undefined : this.#describe(track);
  }

  /** @param {boolean} hidden */
  hideOwnCaptions(hidden) {
    this.video.toggleAttribute("data-skipline-hidden-cues", hidden);
  }

  /** @param {TextTrack | undefined} track */
  #describe(track) {
    if (!track) return undefined;
    const { language, kind, label } = track;
    const name = `${language} ${kind} ${label}`.slice(0, 100).toWellFormed();
    return { label: name, language: language || undefined, isLocal: true, read: () => this.#read(track) };
  }

  /** The browser has parsed the track already, wherever it came from. @param {TextTrack} track */
  async #read(track) {
    const wasOff = track.mode === "disabled";
    if (wasOff) track.mode = "hidden";
    try {
      const element = [...this.video.querySelectorAll("track")].find((each) => each.track === track);
      const hasEnded = () => (element?.src ? element.readyState >= element.LOADED : track.cues?.length);
      await poll(hasEnded, LOAD_SECONDS, this.#signal);
      const cues = /** @type {VTTCue[]} */ (Array.from(track.cues ?? []));
      const lastStart = cues.at(-1)?.startTime ?? Infinity;
      if (lastStart > this.duration + OVERRUN_SECONDS) throw new Trouble("track_unavailable");
      if (!this.#lengths.has(track)) listen(track, ["cuechange"], () => this.changed.emit(), this.#signal);
      this.#lengths.set(track, cues.length);
      return ["WEBVTT", ...cues.map(writeCue)].join("\n\n").toWellFormed();
    } finally {
      if (wasOff && track.mode === "hidden") track.mode = "disabled";
    }
  }
}

/** @param {VTTCue} cue */
function writeCue({ startTime, endTime, text }) {
  const stamp = (/** @type {number} */ seconds) => {
    const bounded = Math.min(Math.max(seconds, 0), 99 * 3600);
    return String(Math.floor(bounded / 3600)).padStart(2, "0") + new Date(bounded * 1000).toISOString().slice(13, 23);
  };
  // A script can make cues whose text would end a cue in a file.
  return `${stamp(startTime)} --> ${stamp(endTime)}\n${text
    .trim()
    .replace(/\n\s*\n/g, "\n")
    .replaceAll("-->", "--&gt;")}`;
}
