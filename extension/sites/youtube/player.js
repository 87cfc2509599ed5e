// Reads what the page says about a video. None of it is trusted: each value is checked, or replaced by nothing.

import { callPlayer } from "./bridge.js";
import * as facts from "./facts.js";

/** @typedef {ReturnType<typeof readTracks>[number]} CaptionTrack */
/** @typedef {NonNullable<ReturnType<typeof readVideo>>} Video */

const LONGEST_TEXT = 500;

/** @param {unknown} value */
const text = (value) => (typeof value === "string" ? value.slice(0, LONGEST_TEXT).toWellFormed() : "");
/** @param {unknown} value @returns {any[]} */
export const list = (value) => (Array.isArray(value) ? value : []);
/** @param {string} tag */
const primary = (tag) => tag.split("-")[0];

/** The address, if it is this site's own for the captions of this very video. @param {unknown} address @param {string} id */
export function captionAddress(address, id) {
  const url = typeof address === "string" ? URL.parse(address, location.href) : null;
  if (url?.pathname !== facts.TIMED_TEXT.path || url.searchParams.get("v") !== id) return undefined;
  return new URL(url.pathname + url.search, location.origin);
}

/** @param {Element} player */
export function playingId(player) {
  const id = text(callPlayer(player, facts.CALLS.videoData)?.video_id);
  return facts.VIDEO_ID.test(id) ? id : undefined;
}

/** @param {any} response @param {string} id */
export function readTracks(response, id) {
  return list(response?.captions?.playerCaptionsTracklistRenderer?.captionTracks).flatMap((track, index) => {
    const [language, name] = [text(track?.languageCode), text(track?.trackName)];
    if (!/^[\w-]{2,35}$/.test(language) || facts.CHAT_TRACK_NAME.test(name)) return [];
    const isAutomatic = track.kind === "asr";
    const label = text(track.vssId) || `${isAutomatic ? "a" : ""}.${language}`;
    return { index, label, language, name, isAutomatic, address: captionAddress(track.baseUrl, id) };
  });
}

/** Undefined while the player still describes another video. @param {Element} player @param {string} id */
export function readVideo(player, id) {
  const response = callPlayer(player, facts.CALLS.response);
  const details = response?.videoDetails;
  if (details?.videoId !== id) return undefined;
  const data = callPlayer(player, facts.CALLS.videoData);
  const isLive = Boolean(details.isLive || details.isUpcoming || data?.isLive || data?.isPremiere);
  if (!isLive && (response.playabilityStatus?.status ?? "OK") !== "OK") return undefined;

  const tracks = readTracks(response, id);
  const renderer = response.captions?.playerCaptionsTracklistRenderer;
  const audio = list(renderer?.audioTracks);
  const language = originalLanguage(list(callPlayer(player, facts.CALLS.audioTracks)), audio);
  const duration = Number(details.lengthSeconds);
  const channelId = text(details.channelId);
  return {
    id,
    isLive,
    tracks,
    title: text(details.title),
    channel: channelId ? { id: channelId, name: text(details.author) || channelId } : undefined,
    duration: duration > 0 && duration < 1e6 ? duration : undefined,
    spoken: spokenTrack(tracks, language, audio[renderer?.defaultAudioTrackIndex ?? 0]?.defaultCaptionTrackIndex),
  };
}

/** @param {any[]} playerTracks @param {any[]} responseTracks */
export function originalLanguage(playerTracks, responseTracks) {
  const { mark, language } = facts.ORIGINAL_AUDIO_TAGS;
  const tags = playerTracks.map((track) => decode(text(track?.id).split(";")[1])).find((each) => each.includes(mark));
  const byId = responseTracks.map((track) => facts.ORIGINAL_AUDIO_ID.exec(text(track?.audioTrackId))).find(Boolean);
  return (language.exec(tags ?? "") ?? byId)?.[1];
}

function decode(base64 = "") {
  try {
    return atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  } catch {
    return "";
  }
}

/**
 * The track of what was said. Dubs get automatic tracks too, so the first one will not do.
 * @param {CaptionTrack[]} tracks @param {string | undefined} language @param {unknown} defaultIndex
 * @returns {CaptionTrack | undefined}
 */
export function spokenTrack(tracks, language, defaultIndex) {
  const automatic = tracks.filter((track) => track.isAutomatic);
  const written = tracks.filter((track) => !track.isAutomatic);
  const byDefault = tracks.find((track) => track.index === defaultIndex);
  /** @param {string} tag */
  const inLanguage = (tag) => [...automatic, ...written].find((track) => primary(track.language) === primary(tag));
  if (language) return inLanguage(language) ?? written.find((track) => track === byDefault) ?? written[0];
  if (automatic.length === 1) return automatic[0];
  return inLanguage(byDefault?.language ?? "en") ?? tracks[0];
}

/**
 * Whether an entry of the player's caption menu is this track. A machine translation of it is not.
 * @param {any} entry @param {CaptionTrack} track
 */
export function isEntryFor(entry, track) {
  if (!entry || entry.translationLanguage) return false;
  const label = entry.vss_id ?? entry.vssId;
  return label
    ? label === track.label
    : entry.languageCode === track.language && (entry.kind === "asr") === track.isAutomatic;
}
