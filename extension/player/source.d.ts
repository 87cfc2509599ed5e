// What an adapter for one kind of page gives the player, for one video.

import type { Emitter } from "../shared/events.js";

export interface Span {
  start: number;
  end: number;
}

export interface Track {
  /** Names the track in the cache. Without it, the captions stored last will do. */
  label?: string;
  language?: string;
  /** It costs no request to read, so the host may as well check it against the cache. */
  isLocal?: boolean;
  /** `read` gives a file's bytes in base64. */
  base64?: boolean;
  /** Rejects with the code `track_unavailable`. Absent if only the cache has the track. */
  read?: () => Promise<string>;
}

export interface SeekBar {
  element: Element;
  /** Where a span lies along the bar, from 0 to 1. */
  place(span: Span): Span;
}

export interface Source {
  /** How the host knows the video. */
  readonly identity: { video_id: string; duration?: number } | { file_name: string; media_duration?: number };
  readonly title: string;
  readonly channel?: { id: string; name: string };
  readonly duration: number;
  readonly isLive?: boolean;
  /** The viewer came for exactly this part, so segments are only marked. */
  readonly isClip?: boolean;
  /** The page draws captions itself, so a track that already fits can be left to it. */
  readonly hasOwnCaptions: boolean;

  /** The element that plays now: a site may replace it. */
  readonly video: HTMLVideoElement;
  /** Sees the media events of every such element while they are captured. */
  readonly events: EventTarget;
  /** Whether the element's time is this video's, and not an ad's or the next video's. */
  playsVideo(): boolean;

  /** The track to search for segments. */
  spokenTrack(): Track | undefined;
  /** The track that the viewer has switched on, if it is one that we can draw. */
  shownTrack(): Track | undefined;
  hideOwnCaptions(hidden: boolean): void;

  /** Lays our stage over the video. */
  mount(stage: HTMLElement): void;
  /** Pixels at the bottom of the stage that the controls cover now. */
  controlsHeight(): number;
  /** Without one, marks go along the stage's edge. */
  seekBar?(): SeekBar | undefined;
  /** Whether SponsorBlock runs here and, given a span, whether it has marked a part of it. */
  hasSponsorBlock?(span?: Span): boolean;

  /** The tracks, the ad state or the layout may have changed. */
  readonly changed: Emitter;
  /** The site's own request for captions has ended. A track that we could not get may be within reach now. */
  readonly siteAskedForTrack?: Emitter;
  /** Whether that request failed, so that the site has nothing to draw. */
  siteLacksTrack?(): boolean;
}
