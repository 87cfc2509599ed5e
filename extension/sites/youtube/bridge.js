// Calls the player's methods through `page.js`. Events are dispatched at once, so the answer is there on return.
// Any script in the page can answer in its place: whatever comes back is checked by `player.js`.

const LONGEST_ANSWER = 1 << 20;

/**
 * @param {Element} player
 * @param {{ method: string, args?: unknown[], fields?: string[] }} call Only `fields` are copied, at any depth.
 * @param {unknown[]} moreArgs
 * @returns {any}
 */
export function callPlayer(player, { method, args = [], fields }, ...moreArgs) {
  /** @type {unknown} */
  let answer;
  const receive = (/** @type {Event} */ event) => (answer = /** @type {CustomEvent} */ (event).detail);
  player.addEventListener("skipline-return", receive);
  const detail = JSON.stringify({ method, args: [...args, ...moreArgs], fields });
  player.dispatchEvent(new CustomEvent("skipline-call", { detail }));
  player.removeEventListener("skipline-return", receive);
  try {
    return typeof answer === "string" && answer.length <= LONGEST_ANSWER ? JSON.parse(answer) : undefined;
  } catch {
    return undefined;
  }
}
