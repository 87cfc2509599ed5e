// One YouTube video, as the player needs it.

import { Emitter, listen } from "../../shared/events.js";
import { callPlayer } from "./bridge.js";
import { CALLS, PLAYER_CLASSES, SELECTORS, readAddress } from "./facts.js";
import { isEntryFor, playingId } from "./player.js";
import { hasLastRequestFailed, playerAsked } from "./requests.js";
import { TrackFetcher } from "./routes.js";

/** @import { Source, Span } from "../../player/source" */
/** @import { CaptionTrack, Video } from "./player.js" */

/** An ad stitched into the stream puts the element's time ahead of the player's by more than this. */
const STITCHED_AD_SECONDS = 1;

/** @implements {Source} */
export class YouTubeSource {
  changed = new Emitter();
  siteAskedForTrack = playerAsked;
  hasOwnCaptions = true;
  isClip = readAddress(new URL(location.href)).isClip;

  #player;
  #about;
  #fetcher;
  #element;
  #hidesCaptions = false;

  /** @param {HTMLElement} player @param {HTMLVideoElement} element @param {Video} about @param {AbortSignal} signal */
  constructor(player, element, about, signal) {
    this.#player = this.events = player;
    this.#element = element;
    this.#about = about;
    this.identity = { video_id: about.id, duration: about.duration };
    this.title = about.title;
    this.channel = about.channel;
    this.isLive = about.isLive;

    /** @type {string | undefined} */
    let shownLabel;
    const mutations = new MutationObserver((records) => {
      // The site's hidden captions roll on, which is news only if they are another track's.
      const isOnlyText = records.every(({ target }) => target === this.#find(SELECTORS.captions));
      if (!isOnlyText || this.shownTrack()?.label !== shownLabel) refresh();
    });
    const sizes = new ResizeObserver(() => refresh());
    /** The site makes and replaces these parts as it goes, so they are looked for anew each time. */
    const refresh = () => {
      if (signal.aborted) return;
      this.#observe(mutations);
      shownLabel = this.shownTrack()?.label;
      this.hideOwnCaptions(this.#hidesCaptions);
      this.changed.emit();
    };
    const onBorrow = () => {
      this.hideOwnCaptions(false);
      refresh();
    };
    this.#fetcher = new TrackFetcher(player, about.id, onBorrow, signal);
    this.#observe(mutations);
    sizes.observe(player);
    playerAsked.on(refresh, signal);
    listen(player, ["loadedmetadata", "playing"], refresh, signal);
    // The mobile controls are made when a tap calls them up, outside all that is observed.
    listen(document, ["pointerup"], () => requestAnimationFrame(refresh), signal);
    signal.addEventListener("abort", () => [mutations, sizes].forEach((observer) => observer.disconnect()));
  }

  /** @param {MutationObserver} observer */
  #observe(observer) {
    const watched = [
      { node: this.#player, attributeFilter: ["class"], childList: true },
      { node: this.#find(SELECTORS.captionButton), attributeFilter: ["aria-pressed"] },
      // The site starts a new window when its track changes.
      { node: this.#find(SELECTORS.captions), childList: true },
      { node: this.#find(SELECTORS.chapterList), childList: true },
      { node: this.#find(SELECTORS.controls), attributeFilter: ["style"] },
    ];
    for (const { node, ...options } of watched) if (node) observer.observe(node, options);
  }

  /** @param {string} selector */
  #find(selector) {
    return this.#player.querySelector(selector);
  }

  get video() {
    if (!this.#element.isConnected) {
      this.#element = /** @type {HTMLVideoElement | null} */ (this.#find(SELECTORS.video)) ?? this.#element;
    }
    return this.#element;
  }

  get duration() {
    return this.#about.duration ?? this.video.duration;
  }

  playsVideo() {
    const player = this.#player;
    if (player.classList.contains(PLAYER_CLASSES.ad) || playingId(player) !== this.#about.id) return false;
    const offset = Math.abs(this.video.currentTime - callPlayer(player, CALLS.time));
    return this.video.seeking || !(offset > STITCHED_AD_SECONDS);
  }

  spokenTrack() {
    return this.#track(this.#about.spoken);
  }

  shownTrack() {
    if (this.#fetcher.isBorrowing || this.#find(SELECTORS.captionButton)?.ariaPressed === "false") return undefined;
    const entry = callPlayer(this.#player, CALLS.track);
    return this.#track(this.#about.tracks.find((track) => isEntryFor(entry, track)));
  }

  siteLacksTrack() {
    return hasLastRequestFailed(this.#about.id);
  }

  /** @param {CaptionTrack | undefined} track */
  #track(track) {
    return track && { label: track.label, language: track.language, read: () => this.#fetcher.read(track) };
  }

  /** By style: switching them off would change the viewer's setting. @param {boolean} hidden */
  hideOwnCaptions(hidden) {
    this.#hidesCaptions = hidden;
    this.#find(SELECTORS.captions)?.toggleAttribute("data-skipline-hidden", hidden || this.#fetcher.isBorrowing);
  }

  /** @param {HTMLElement} stage */
  mount(stage) {
    this.#player.append(stage);
  }

  controlsHeight() {
    if (this.#player.classList.contains(PLAYER_CLASSES.controlsHidden)) return 0;
    const player = this.#player.getBoundingClientRect();
    const parts = [this.#find(SELECTORS.controls), this.#seekBarElement()].map((part) => part?.getBoundingClientRect());
    return Math.max(0, ...parts.map((part) => (part?.height ? player.bottom - part.top : 0)));
  }

  #seekBarElement() {
    return this.#find(SELECTORS.seekBar) ?? document.querySelector(SELECTORS.mobileSeekBar);
  }

  seekBar() {
    const element = this.#seekBarElement();
    if (!element) return undefined;
    const bar = element.getBoundingClientRect();
    const chapters = [...(element.querySelector(SELECTORS.chapterList)?.querySelectorAll(SELECTORS.chapter) ?? [])].map(
      (chapter) => chapter.getBoundingClientRect(),
    );
    const place = (/** @type {Span} */ { start, end }) => ({
      start: placeAmong(chapters, bar, start / this.duration, -0.5),
      end: placeAmong(chapters, bar, end / this.duration, 0.5),
    });
    return { element, place };
  }

  /** @param {Span} [span] */
  hasSponsorBlock(span) {
    const theirs = this.#find(SELECTORS.sponsorBlock);
    const bar = theirs && span && this.seekBar();
    if (!bar) return Boolean(theirs && !span);
    const { left, width } = bar.element.getBoundingClientRect();
    const { start, end } = bar.place(span);
    return [...theirs.querySelectorAll(SELECTORS.sponsorBlockMarks)].some((mark) => {
      const box = mark.getBoundingClientRect();
      return box.left < left + end * width && box.right > left + start * width;
    });
  }
}

/**
 * No time passes in the gaps between chapters.
 * @param {DOMRect[]} chapters @param {DOMRect} bar @param {number} share Of the video's length.
 * @param {number} slack Pixels added to a chapter, which decide the side of a gap that a time on its edge takes.
 */
function placeAmong(chapters, bar, share, slack) {
  const total = chapters.reduce((sum, { width }) => sum + width, 0);
  let rest = share * total;
  for (const { left, width } of chapters) {
    if (rest < width + slack) return (left + rest - bar.left) / bar.width;
    rest -= width;
  }
  return Math.min(1, share);
}
