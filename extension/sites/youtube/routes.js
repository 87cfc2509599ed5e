// Gets a track's text. YouTube wants a token with the request, so four ways to an address are tried in turn.

import { pause, poll } from "../../shared/events.js";
import { Trouble } from "../../shared/host.js";
import { callPlayer } from "./bridge.js";
import { CALLS, PLAYER_API, STICKY_CAPTION_KEYS, TIMED_TEXT, addressFor } from "./facts.js";
import { captionAddress, isEntryFor, list, playingId, readTracks } from "./player.js";
import { fetchUnobserved, observedAddress } from "./requests.js";

/** @import { CaptionTrack } from "./player.js" */

const REQUEST_SECONDS = 20;
const FIRST_BACK_OFF_SECONDS = 4;
const LONGEST_BACK_OFF_SECONDS = 300;

/** A 429 is about the viewer, not the video, and asking on would cost them the site's own captions too. */
const rateLimit = { refusals: 0, until: 0 };

export class TrackFetcher {
  /** The player's caption setting is ours for a moment, and says nothing of the viewer's choice. */
  isBorrowing = false;

  #player;
  #id;
  #signal;
  #onBorrow;
  #hasBorrowed = false;
  /** @type {Map<string, Promise<string>>} */
  #texts = new Map();
  /** One track at a time, since bursts are refused. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** The last address that worked, which serves the video's other tracks too. @type {URL | undefined} */
  #working;

  /** @param {Element} player @param {string} id @param {() => void} onBorrow @param {AbortSignal} signal */
  constructor(player, id, onBorrow, signal) {
    this.#player = player;
    this.#id = id;
    this.#onBorrow = onBorrow;
    this.#signal = signal;
  }

  /** @param {CaptionTrack} track */
  read(track) {
    let text = this.#texts.get(track.label);
    if (!text) {
      text = this.#queue.then(() => this.#tryRoutes(track));
      this.#texts.set(track.label, text);
      this.#queue = text.catch(() => this.#texts.delete(track.label));
    }
    return text;
  }

  /** @param {CaptionTrack} track */
  async #tryRoutes(track) {
    if (rateLimit.until > Date.now()) await pause((rateLimit.until - Date.now()) / 1000, this.#signal);
    /** @type {Set<string>} */
    const tried = new Set();
    const routes = [
      () => this.#working,
      () => observedAddress(this.#id),
      () => this.#fromAudioTrack(track),
      ...PLAYER_API.clients.map((client) => () => this.#fromPlayerApi(client, track)),
      () => this.#borrowPlayer(track),
    ];
    for (const route of routes) {
      const address = navigator.onLine ? await route() : undefined;
      const url = address && addressFor(address, track);
      if (!url || tried.has(url.href)) continue;
      tried.add(url.href);
      const text = await this.#request((signal) => fetchUnobserved(url, signal));
      // A refusal can be an empty 200, or a page of HTML.
      if (!text?.trimStart().startsWith("{")) continue;
      this.#working = address;
      return text;
    }
    throw new Trouble("track_unavailable");
  }

  /** The text of a good reply. @param {(signal: AbortSignal) => Promise<Response>} send */
  async #request(send) {
    const signal = AbortSignal.any([this.#signal, AbortSignal.timeout(REQUEST_SECONDS * 1000)]);
    let status = 0;
    try {
      const response = await send(signal);
      status = response.status;
      if (response.ok) {
        rateLimit.refusals = 0;
        return await response.text();
      }
    } catch {
      this.#signal.throwIfAborted();
    }
    if (status !== 429) return undefined;
    const seconds = Math.min(FIRST_BACK_OFF_SECONDS * 2 ** rateLimit.refusals++, LONGEST_BACK_OFF_SECONDS);
    rateLimit.until = Date.now() + seconds * 1000;
    throw new Trouble("track_unavailable");
  }

  /** The player's own list of tracks, which gains the token a little late. @param {CaptionTrack} track */
  #fromAudioTrack({ address }) {
    if (address && !TIMED_TEXT.tokenExperiments.test(address.searchParams.get("exp") ?? "")) return address;
    const before = observedAddress(this.#id)?.href;
    const probe = () => {
      const observed = observedAddress(this.#id);
      if (observed?.href !== before) return observed;
      const tracks = list(callPlayer(this.#player, CALLS.audioTrack)?.captionTracks);
      return tracks.map((each) => captionAddress(each?.url, this.#id)).find((url) => url?.searchParams.has("pot"));
    };
    return poll(probe, TIMED_TEXT.tokenSeconds, this.#signal);
  }

  /** @param {object} client @param {CaptionTrack} track */
  async #fromPlayerApi(client, track) {
    const text = await this.#request((signal) =>
      fetch(location.origin + PLAYER_API.path, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ videoId: this.#id, context: { client } }),
        // Posing as another client must not be held against the viewer's account.
        credentials: "omit",
        signal,
      }),
    );
    try {
      const response = JSON.parse(text ?? "");
      const tracks = response.playabilityStatus.status === "OK" ? readTracks(response, this.#id) : [];
      return (tracks.find(({ label }) => label === track.label) ?? tracks[0])?.address;
    } catch {
      return undefined;
    }
  }

  /**
   * Has the player ask for the track, once per video, and puts the viewer's caption setting back.
   * @param {CaptionTrack} track
   */
  async #borrowPlayer(track) {
    const [player, id] = [this.#player, this.#id];
    if (this.#hasBorrowed || playingId(player) !== id) return undefined;
    this.#hasBorrowed = true;
    const before = observedAddress(id)?.href;
    const nextRequest = () => {
      const probe = () => (observedAddress(id)?.href === before ? undefined : observedAddress(id));
      return poll(probe, TIMED_TEXT.tokenSeconds, this.#signal);
    };
    if (callPlayer(player, CALLS.track)?.languageCode) {
      callPlayer(player, CALLS.reloadTrack);
      return nextRequest();
    }

    const restoreKeys = saveKeys();
    const borrowed = new AbortController();
    borrowed.signal.addEventListener("abort", () => {
      callPlayer(player, CALLS.setTrack, {});
      restoreKeys();
      this.#setBorrowing(false);
    });
    // The next video and the next page must find the setting as it was, so these cannot wait for `finally`.
    this.#signal.addEventListener("abort", () => borrowed.abort(), { signal: borrowed.signal });
    window.addEventListener("pagehide", () => borrowed.abort(), { signal: borrowed.signal });
    try {
      this.#setBorrowing(true);
      callPlayer(player, CALLS.loadCaptions);
      // Until the module is ready its list is empty, and it drops what it is told.
      const probe = () => list(callPlayer(player, CALLS.trackList)).find((entry) => isEntryFor(entry, track));
      const entry = await poll(probe, TIMED_TEXT.tokenSeconds, this.#signal);
      if (!entry) return undefined;
      callPlayer(player, CALLS.setTrack, entry);
      return await nextRequest();
    } finally {
      borrowed.abort();
    }
  }

  /** @param {boolean} isBorrowing */
  #setBorrowing(isBorrowing) {
    this.isBorrowing = isBorrowing;
    this.#onBorrow();
  }
}

/** @returns A function that puts the player's remembered caption setting back. */
function saveKeys() {
  try {
    const saved = STICKY_CAPTION_KEYS.map((key) => ({ key, value: localStorage.getItem(key) }));
    return () => {
      for (const { key, value } of saved) {
        if (value === null) localStorage.removeItem(key);
        else localStorage.setItem(key, value);
      }
    };
  } catch {
    // An embed may be denied storage, and then the player remembers nothing either.
    return () => {};
  }
}
