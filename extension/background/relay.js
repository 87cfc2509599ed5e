// Shares one host process among all tabs and pages. It is started by a request and ended when idle.

const HOST_NAME = "org.skipline.host";
const PROTOCOL = 1;

/** An open port keeps both the host and this script alive. */
const IDLE_MILLISECONDS = 5 * 60_000;

/** A script in a web page has no business with the library or the models. */
const TAB_REQUESTS = ["analyze", "lookup", "playhead", "cancel", "correct"];

/** Chrome's and Firefox's words for a host that is not registered for this extension. */
const NOT_REGISTERED = /not found|forbidden|No such native application/;

/** @type {Set<chrome.runtime.Port>} */
const clients = new Set();
/** @type {Map<number, { client: chrome.runtime.Port, type: string }>} */
const waiting = new Map();
/** @type {chrome.runtime.Port | undefined} */
let host;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let idleTimer;

/** @param {chrome.runtime.Port} client */
export function serve(client) {
  const isOwnPage = client.sender?.url?.startsWith(location.origin + "/");
  clients.add(client);

  client.onMessage.addListener((request) => {
    const { id, type } = request;
    if (!isOwnPage && !TAB_REQUESTS.includes(type)) return reply(client, { id, type: "error", code: "bad_request" });
    waiting.set(id, { client, type });
    send({ ...request, private: Boolean(client.sender?.tab?.incognito) });
  });

  client.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    clients.delete(client);
    // A download is worth finishing after its page has closed; an analysis is not.
    for (const [target, request] of waiting) {
      if (request.client === client && request.type === "analyze") send({ id: -target, type: "cancel", target });
    }
  });
}

/** @param {object} request */
function send(request) {
  clearTimeout(idleTimer);
  try {
    (host ??= start()).postMessage({ ...request, protocol: PROTOCOL });
  } catch (error) {
    fail("host_crashed", String(error));
  }
}

function start() {
  const port = chrome.runtime.connectNative(HOST_NAME);
  let hasAnswered = false;

  port.onMessage.addListener((message) => {
    if (message.code === "unsupported_protocol" || (message.protocol ?? PROTOCOL) !== PROTOCOL) {
      return fail("host_outdated", message.message);
    }
    if (!hasAnswered) announce("ready");
    hasAnswered = true;
    const client = waiting.get(message.id)?.client;
    if (client) reply(client, message);
    if (message.type === "done" || message.type === "error") waiting.delete(message.id);
    clearTimeout(idleTimer);
    if (waiting.size === 0) idleTimer = setTimeout(stop, IDLE_MILLISECONDS);
  });

  port.onDisconnect.addListener(() => {
    const cause = (Reflect.get(port, "error") ?? chrome.runtime.lastError)?.message ?? "";
    if (port === host) fail(NOT_REGISTERED.test(cause) ? "host_missing" : "host_crashed", cause);
  });
  return port;
}

function stop() {
  host?.disconnect();
  host = undefined;
}

/** @param {string} code @param {string} [message] */
function fail(code, message) {
  stop();
  for (const [id, { client }] of waiting) reply(client, { id, type: "error", code, message });
  waiting.clear();
  announce("lost");
}

/** @param {"ready" | "lost"} type */
function announce(type) {
  for (const client of clients) reply(client, { type });
  chrome.action.setBadgeBackgroundColor({ color: "#c5221f" });
  chrome.action.setBadgeText({ text: type === "lost" ? "!" : "" });
}

/** @param {chrome.runtime.Port} client @param {object} message */
function reply(client, message) {
  if (clients.has(client)) client.postMessage(message);
}
