// Follows which video YouTube is playing. The address and the player each run ahead of the other at times.

import { Latest, listen, poll } from "../../shared/events.js";
import { runInFrame } from "../frame.js";
import { NAVIGATION_EVENTS, PLAYER_CLASSES, SELECTORS, readAddress } from "./facts.js";
import { playingId, readVideo } from "./player.js";
import { observeRequests } from "./requests.js";
import { YouTubeSource } from "./source.js";

/** The player gains its methods, and catches up with the address, with no event to say so. */
const SETTLE_SECONDS = 10;

const MEDIA_EVENTS = ["loadstart", "loadedmetadata", "playing", "pause", "emptied"];

observeRequests();

runInFrame((open) => {
  /** @type {{ player: HTMLElement, id: string } | undefined} */
  let current;
  const settling = new Latest();

  /** @returns Whether there is nothing left to wait for. */
  function follow() {
    const address = readAddress(new URL(location.href));
    const player = findPlayer(address);
    // The player may name the ad, which is no reason to forget the video.
    const isInAd = player === current?.player && player?.classList.contains(PLAYER_CLASSES.ad);
    const reported = isInAd ? current?.id : player && playingId(player);
    const id = address.id && address.id !== reported ? undefined : reported;
    if (id && id === current?.id && player === current.player) return true;

    const element = /** @type {HTMLVideoElement | null | undefined} */ (player?.querySelector(SELECTORS.video));
    const about = player && id ? readVideo(player, id) : undefined;
    if (player && element && about) {
      current = { player, id: about.id };
      open((signal) => new YouTubeSource(player, element, about, signal));
      return true;
    }
    if (current) open(undefined);
    current = undefined;
    return !player && !address.id && !address.isPlayerPage;
  }

  const settle = () => poll(follow, SETTLE_SECONDS, settling.next()).catch(() => {});
  listen(window, [...NAVIGATION_EVENTS, ...MEDIA_EVENTS, "popstate", "DOMContentLoaded"], settle);
  listen(window, ["timeupdate"], () => current || follow());
  settle();
});

/** Away from a video's page, players linger unseen: only one that plays, or is the miniplayer, counts.
 * @param {ReturnType<typeof readAddress>} address
 */
function findPlayer({ id, isShort, isPlayerPage }) {
  const players = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(SELECTORS.players)]);
  if (id || isPlayerPage) {
    const candidates = players.filter((player) => player.matches(SELECTORS.shortsPlayer) === isShort);
    return candidates.find((player) => player.checkVisibility()) ?? candidates[0];
  }
  const isPlaying = (/** @type {Element} */ player) => player.querySelector("video")?.paused === false;
  return players.find(isPlaying) ?? players.find((player) => player.classList.contains(PLAYER_CLASSES.mini));
}
