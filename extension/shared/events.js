// Small tools for code that lives and dies with an AbortSignal.

const POLL_SECONDS = 0.03;

/** @template {unknown[]} [Args=[]] */
export class Emitter {
  /** @type {Set<(...args: Args) => void>} */
  #listeners = new Set();

  /** @param {(...args: Args) => void} listener @param {AbortSignal} [signal] */
  on(listener, signal) {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  /** @param {Args} args */
  emit(...args) {
    for (const listener of this.#listeners) listener(...args);
  }
}

/**
 * Listens while capturing, since media events do not bubble.
 * @param {EventTarget} target @param {string[]} types @param {(event: Event) => void} listener
 * @param {AbortSignal} [signal]
 */
export function listen(target, types, listener, signal) {
  for (const type of types) target.addEventListener(type, listener, { capture: true, signal });
}

/**
 * Waits for `seconds`, or less if `wake` emits.
 * @param {number} seconds @param {AbortSignal} signal @param {Emitter} [wake]
 * @returns {Promise<void>}
 */
export function pause(seconds, signal, wake) {
  signal.throwIfAborted();
  const over = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, seconds * 1000);
    over.signal.addEventListener("abort", () => clearTimeout(timer));
    signal.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
    wake?.on(() => resolve(undefined), over.signal);
  }).finally(() => over.abort());
}

/**
 * Polls for something that gives no event.
 * @template T
 * @param {() => T | null | undefined} probe @param {number} seconds @param {AbortSignal} signal
 * @returns {Promise<T | undefined>}
 */
export async function poll(probe, seconds, signal) {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const found = probe();
    if (found || performance.now() >= deadline) return found ?? undefined;
    await pause(POLL_SECONDS, signal);
  }
}

/** One job at a time: asking for a new signal aborts the last one. */
export class Latest {
  #controller = new AbortController();
  #parent;

  /** @param {AbortSignal} [parent] Ends the job, and all later ones. */
  constructor(parent) {
    this.#parent = parent;
    parent?.addEventListener("abort", () => this.#controller.abort());
  }

  next() {
    this.#controller.abort();
    if (!this.#parent?.aborted) this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
