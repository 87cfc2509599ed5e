import { setTimeout } from "node:timers/promises";

/** Generous, since only a failing test ever waits it out. */
export const PATIENCE = Number(process.env.SKIPLINE_TEST_SECONDS ?? 90) * 1000;

/** Resolves to the first truthy result of `probe`. */
export async function until(probe, what = String(probe)) {
  const failure = new Error(`Still waiting for ${what}`);
  const deadline = Date.now() + PATIENCE;
  do {
    const result = await probe();
    if (result) return result;
    await setTimeout(40);
  } while (Date.now() < deadline);
  throw failure;
}

/** A promise with its `open` function, to hold a reply back until the test is ready for it. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open: () => open() });
}
