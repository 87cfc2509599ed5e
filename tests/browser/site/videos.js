// The stand-in's videos, and what YouTube's servers would say about them.

import { randomBytes } from "node:crypto";
import { VIDEO_SECONDS } from "./media.js";
import { automatic } from "./tracks.js";

export function newVideo(options) {
  return {
    id: randomBytes(8).toString("base64url"),
    title: "Can an 11-month-old sourdough starter be saved?",
    channel: { id: "UC-crumb", name: "Crumb and Crust" },
    media: "video",
    seconds: VIDEO_SECONDS,
    tracks: [automatic()],
    /** `audioTrackId`s. */
    audio: [],
    /** Their starts. */
    chapters: [0],
    live: false,
    /** The `vssId` of a track that is on from the start. */
    captionsOn: undefined,
    preroll: false,
    /** The share of the file that arrives before `standIn.resume()`. */
    stallAt: undefined,
    /** The routes whose addresses are refused: `player`, `audio`, `api`. */
    deadRoutes: [],
    /** No caption request succeeds, the player's included. */
    isDown: false,
    /** Answers to the extension's next caption requests: a status, `"html"`, or a promise to wait for. */
    faults: [],
    /** Each caption request: `{ route, vssId, byPlayer, at }`. */
    requests: [],
    ...options,
  };
}

/** `client` is WEB for the page itself, whose addresses need a token. */
export function playerResponse(video, client) {
  const signed = `/api/timedtext?v=${video.id}&exp=${client === "WEB" ? "xpe" : "none"}&signature=${client}`;
  const captionTracks = video.tracks.map(({ languageCode, kind, vssId }) => ({
    baseUrl: `${signed}&lang=${languageCode}${kind ? "&kind=asr" : ""}&fmt=srv3`,
    name: { runs: [{ text: languageCode }] },
    languageCode,
    kind,
    vssId,
  }));
  const audioTracks = video.audio.map((audioTrackId) => ({ audioTrackId, defaultCaptionTrackIndex: 0 }));
  return {
    playabilityStatus: { status: "OK" },
    videoDetails: {
      videoId: video.id,
      title: video.title,
      author: video.channel.name,
      channelId: video.channel.id,
      lengthSeconds: String(video.live ? 0 : video.seconds),
      isLive: video.live,
    },
    captions: captionTracks.length
      ? { playerCaptionsTracklistRenderer: { captionTracks, audioTracks, defaultAudioTrackIndex: 0 } }
      : undefined,
  };
}

/** The answer to `/api/timedtext`. A token is `ROUTE.ID`, so the log shows how an address was come by. */
export async function timedText(video, query, byPlayer) {
  const [tokenRoute, tokenId] = query.get("pot")?.split(".") ?? [];
  const route = query.get("exp") === "xpe" ? tokenRoute : "api";
  const vssId = `${query.get("kind") === "asr" ? "a" : ""}.${query.get("lang")}`;
  video.requests.push({ route, vssId, byPlayer, at: Date.now() });

  if (video.isDown) return { status: 503, body: "" };
  const fault = byPlayer ? undefined : await video.faults.shift();
  if (typeof fault === "number") return { status: fault, body: "" };
  if (fault === "html") return { type: "text/html", body: "<html><body>Sorry...</body></html>" };
  const hasToken = route === "api" || (tokenId === video.id && query.get("potc") === "1" && query.get("c") === "WEB");
  const isRefused = !hasToken || (!byPlayer && video.deadRoutes.includes(route));
  const track = video.tracks.find((each) => each.vssId === vssId);
  return { type: "application/json", body: isRefused || query.get("fmt") !== "json3" ? "" : (track?.text ?? "") };
}
