// What Skipline assumes about YouTube's pages. When the site changes, this is the file to mend.

export const SELECTORS = {
  /** Hover previews have a player too, which is left alone. */
  players: "#movie_player, #shorts-player, #c4-player",
  shortsPlayer: "#shorts-player",
  video: "video",
  controls: ".ytp-chrome-bottom",
  captionButton: "button.ytp-subtitles-button",
  captions: ".ytp-caption-window-container, #ytp-caption-window-container",
  seekBar: ".ytp-progress-bar",
  /** Embeds use it too. It lies beside the player, not in it. */
  mobileSeekBar: ".ytProgressBarLineHost, .ytChapteredProgressBarHost",
  chapterList: ".ytp-chapters-container:not(.sponsorBlockChapterBar)",
  chapter: ".ytp-chapter-hover-container",
  sponsorBlock: "#previewbar",
  sponsorBlockMarks: '.previewbar:is([sponsorblock-category="sponsor"], [sponsorblock-category="selfpromo"])',
};

export const PLAYER_CLASSES = { ad: "ad-showing", controlsHidden: "ytp-autohide", mini: "ytp-player-minimized" };

/** The site moves between videos without loading a page. */
export const NAVIGATION_EVENTS = [
  "yt-navigate-start",
  "yt-navigate-finish",
  "yt-page-data-updated",
  "yt-player-updated",
  "state-navigateend",
];

export const VIDEO_ID = /^[\w-]{11}$/;

/** @param {URL} url */
export function readAddress({ pathname, searchParams }) {
  const [, kind, name] = pathname.split("/");
  return {
    /** An embedded playlist changes video under one address, so there only the player knows. */
    id: kind === "watch" ? searchParams.get("v") : kind === "shorts" || kind === "live" ? name : null,
    isShort: kind === "shorts",
    isClip: kind === "clip",
    isPlayerPage: kind === "embed" || kind === "clip",
  };
}

const TRACK_FIELDS = ["languageCode", "kind", "vssId", "vss_id"];

/** The player's methods, and the fields that are read from what they return. */
export const CALLS = {
  videoData: { method: "getVideoData", fields: ["video_id", "isLive", "isPremiere"] },
  time: { method: "getCurrentTime" },
  response: {
    method: "getPlayerResponse",
    fields: [
      ...["videoDetails", "videoId", "title", "author", "channelId", "lengthSeconds", "isLive", "isUpcoming"],
      ...["playabilityStatus", "status", "captions", "playerCaptionsTracklistRenderer"],
      ...["captionTracks", "baseUrl", "trackName", ...TRACK_FIELDS],
      ...["audioTracks", "audioTrackId", "defaultAudioTrackIndex", "defaultCaptionTrackIndex"],
    ],
  },
  audioTracks: { method: "getAvailableAudioTracks", fields: ["id"] },
  audioTrack: { method: "getAudioTrack", fields: ["captionTracks", "url"] },
  loadCaptions: { method: "loadModule", args: ["captions"] },
  trackList: { method: "getOption", args: ["captions", "tracklist", { includeAsr: true }] },
  /** `{}` is off. */
  track: { method: "getOption", args: ["captions", "track"] },
  setTrack: { method: "setOption", args: ["captions", "track"] },
  reloadTrack: { method: "setOption", args: ["captions", "reload", true] },
};

/** The original audio's `audioTrackId` is like `en-US.4`; an automatic dub's like `ar.10`. */
export const ORIGINAL_AUDIO_ID = /^(.+)\.4$/;

/** A player's audio track has base64 after the `;` in its id, in which the original says so and gives its language. */
export const ORIGINAL_AUDIO_TAGS = { mark: "original", language: /lang[^a-z]{1,3}([a-z]{2,3}(?:-\w+)?)/ };

/** Some "caption" tracks replay a stream's chat. */
export const CHAT_TRACK_NAME = /\bchat\b/i;

export const TIMED_TEXT = {
  path: "/api/timedtext",
  /** With one of these in `exp` and no `pot`, the answer is an empty 200. */
  tokenExperiments: /xpe|xpv/,
  /** How long the player may take to get its token. */
  tokenSeconds: 5,
};

/**
 * Turns the address of any track of a video into that of another: these parameters are not signed.
 * @param {URL} address @param {{ language: string, isAutomatic: boolean, name: string }} track
 */
export function addressFor(address, { language, isAutomatic, name }) {
  const url = new URL(address);
  const query = url.searchParams;
  if (query.get("lang") !== language || query.has("kind") !== isAutomatic) query.delete("variant");
  for (const dropped of ["tlang", "xosf", "kind", "name"]) query.delete(dropped);
  query.set("lang", language);
  query.set("fmt", "json3");
  if (isAutomatic) query.set("kind", "asr");
  if (name) query.set("name", name);
  if (query.has("pot") && !query.has("c")) query.set("c", "WEB");
  if (query.has("pot")) query.set("potc", "1");
  return url;
}

/** Other clients' track addresses mostly need no token. These versions will age. */
export const PLAYER_API = {
  path: "/youtubei/v1/player?prettyPrint=false",
  clients: [
    { clientName: "IOS", clientVersion: "20.10.4" },
    { clientName: "ANDROID", clientVersion: "20.10.38" },
  ],
};

/** Where the player remembers, for 30 days, that a track was switched on. */
export const STICKY_CAPTION_KEYS = [
  "yt-player-sticky-caption",
  "yt-player-caption-sticky-language",
  "yt-player-caption-language-preferences",
];
