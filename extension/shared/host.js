// Asks the host, through the background script, from a tab or one of the extension's pages.

import { Emitter, pause } from "./events.js";

/** @import { Done, Outcomes, PartialReply, Request } from "../protocol" */

/** Codes that say that the host cannot be reached, beside the host's own. */
export const HOST_TROUBLES = ["host_missing", "host_outdated", "host_crashed"];

/** A failure with a stable code: the host's, one of `HOST_TROUBLES`, or `track_unavailable`. */
export class Trouble extends Error {
  /** @param {string} code @param {string} [message] @param {string} [request] The type of the request that failed. */
  constructor(code, message, request) {
    super(message);
    this.code = code;
    this.request = request;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Trouble ? error : new Trouble("internal", String(error));
  }
}

/** A new host answered someone. */
export const hostReady = new Emitter();
/** The host ended without being asked to. */
export const hostLost = new Emitter();

/** @type {Map<number, (reply: any) => void>} */
const waiting = new Map();
/** @type {chrome.runtime.Port | undefined} */
let port;

function connect() {
  const opened = chrome.runtime.connect({ name: "host" });
  opened.onMessage.addListener((message) => {
    if (message.type === "ready") hostReady.emit();
    else if (message.type === "lost") hostLost.emit();
    else waiting.get(message.id)?.(message);
  });
  opened.onDisconnect.addListener(disconnect);
  // A page in the back/forward cache loses its port and is not told.
  window.addEventListener("pagehide", disconnect);
  return opened;
}

function disconnect() {
  const message = chrome.runtime?.lastError?.message;
  port = undefined;
  for (const answer of waiting.values()) answer({ type: "error", code: "host_crashed", message });
}

/** Ids are random so that tabs need not agree on them. */
export function newRequestId() {
  return Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
}

/**
 * @template {keyof Outcomes} Type
 * @param {Request & { type: Type }} request
 * @param {{ id?: number, signal?: AbortSignal, onPartial?: (reply: PartialReply) => void }} [options]
 * @returns {Promise<Done<Type>>}
 */
export function ask(request, { id = newRequestId(), signal, onPartial } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const cancel = () => {
      waiting.delete(id);
      tell({ type: "cancel", target: id });
      reject(signal?.reason);
    };
    (port ??= connect()).postMessage({ ...request, id });
    signal?.addEventListener("abort", cancel);
    waiting.set(id, (reply) => {
      if (reply.type !== "done" && reply.type !== "error") return onPartial?.(reply);
      waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
      if (reply.type === "done") resolve(reply);
      else reject(new Trouble(reply.code, reply.message, request.type));
    });
  });
}

/** Sends a hint whose answer, or failure, changes nothing. @param {Request} request */
export function tell(request) {
  ask(request).catch(() => {});
}

const LONGEST_WAIT_SECONDS = 60;

/** How often a job is tried before its trouble is final. @param {Trouble} trouble */
function triesFor({ code, request }) {
  // A track that brings the host down must not do so all day, at the cost of every other tab.
  if (code === "host_crashed" && request === "analyze") return 3;
  if (HOST_TROUBLES.includes(code)) return Infinity;
  return code === "track_unavailable" || code === "busy" ? 5 : 1;
}

/**
 * Repeats a job, ever more slowly, while its trouble may pass.
 * @template T
 * @param {() => Promise<T>} job @param {AbortSignal} signal @param {(trouble: Trouble) => void} onTrouble
 * @returns {Promise<T | undefined>} Undefined once aborted or given up.
 */
export async function persist(job, signal, onTrouble) {
  /** @type {Map<string, number>} */
  const tries = new Map();
  while (!signal.aborted) {
    try {
      return await job();
    } catch (error) {
      if (signal.aborted) break;
      const trouble = Trouble.from(error);
      const kind = `${trouble.code} ${trouble.request}`;
      const tried = (tries.get(kind) ?? 0) + 1;
      tries.set(kind, tried);
      onTrouble(trouble);
      if (tried >= triesFor(trouble)) break;
      const wake = HOST_TROUBLES.includes(trouble.code) ? hostReady : undefined;
      await pause(Math.min(2 ** (tried - 1), LONGEST_WAIT_SECONDS), signal, wake).catch(() => {});
    }
  }
  return undefined;
}
