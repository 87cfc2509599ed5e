// Runs in the page's own world, the only place where the player's methods exist, and calls them for `bridge.js`.
// It holds no secret and has no power that the page lacks.

window.addEventListener(
  "skipline-call",
  (event) => {
    const player = /** @type {any} */ (event.target);
    try {
      const { method, args, fields } = JSON.parse(/** @type {CustomEvent} */ (event).detail);
      const detail = JSON.stringify(player[method](...args), fields);
      player.dispatchEvent(new CustomEvent("skipline-return", { detail }));
    } catch {
      // The player gains its methods late, and they throw between videos. No answer says so.
    }
  },
  true,
);
