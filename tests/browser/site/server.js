// The stand-in sites, behind a proxy on loopback that is the browser's only way out. It forwards nothing.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { mediaFile } from "./media.js";
import { asWebVtt } from "./tracks.js";
import { newVideo, playerResponse, timedText } from "./videos.js";

export const YOUTUBE = "https://www.youtube.com";
export const EMBEDS = "https://www.youtube-nocookie.com";
export const OTHER_SITE = "https://lectures.test";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const POLICY = "require-trusted-types-for 'script'; script-src 'self'; object-src 'none'";

export class Site {
  videos = new Map();
  /** Every address that was asked of a stand-in. */
  requests = [];

  /** What the host's model downloads are answered with. */
  serveModel = (response) => response.writeHead(403).end();

  #proxy = http.createServer((request, response) =>
    request.url.startsWith("/") ? this.serveModel(response) : response.writeHead(403).end(),
  );
  #sockets = new Set();

  async start() {
    const pem = execFileSync(
      "openssl",
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in -keyout - -out -".split(" "),
      { stdio: ["ignore", "pipe", "ignore"] },
    );
    const server = https.createServer({ key: pem, cert: pem }, async (request, response) => {
      const { status = 200, type = "text/plain", headers, body } = (await this.#answer(request)) ?? { status: 404 };
      const always = { "content-security-policy": POLICY, "cache-control": "no-store" };
      response.writeHead(status, { "content-type": `${type}; charset=utf-8`, ...always, ...headers }).end(body);
    });
    this.#proxy.on("connect", (request, socket) => {
      this.#sockets.add(socket.on("error", () => socket.destroy()));
      const isStandIn = [YOUTUBE, EMBEDS, OTHER_SITE].includes(`https://${request.url.replace(":443", "")}`);
      if (!isStandIn) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      server.emit("connection", socket);
    });
    await once(this.#proxy.listen(0, "127.0.0.1"), "listening");
    this.port = this.#proxy.address().port;
  }

  stop() {
    for (const socket of this.#sockets) socket.destroy();
    this.#proxy.close().closeAllConnections();
  }

  add(options) {
    const video = newVideo(options);
    this.videos.set(video.id, video);
    return video;
  }

  async #answer(request) {
    const url = new URL(request.url, `https://${request.headers.host}`);
    const [, first, second] = url.pathname.split("/");
    const video = this.videos.get(url.searchParams.get("v"));
    this.requests.push(url.href);

    if (first === "media") return media(readFileSync(mediaFile(second)), request.headers.range);
    if (first === "public") return file(second);
    if (url.origin === OTHER_SITE) {
      if (first === "lecture.vtt") return { type: "text/vtt", body: asWebVtt() };
      if (first === "embed")
        return { type: "text/html", body: `<iframe width=800 height=450 src="${EMBEDS}/embed/${second}">` };
      return file("lecture.html");
    }
    if (url.pathname === "/api/timedtext") {
      return video && timedText(video, url.searchParams, "x-player" in request.headers);
    }
    if (url.pathname === "/youtubei/v1/player") {
      const { videoId, context } = await json(request);
      const [asked, client] = [this.videos.get(videoId), context.client.clientName];
      if (request.headers.origin !== url.origin) return { status: 403 };
      const { media, audio, chapters, captionsOn, preroll, stallAt, deadRoutes } = asked;
      const standIn = client === "WEB" && { media, audio, chapters, captionsOn, preroll, stallAt, deadRoutes };
      return { type: "application/json", body: JSON.stringify({ ...playerResponse(asked, client), standIn }) };
    }
    return first === "favicon.ico" ? undefined : file("watch.html");
  }
}

function file(name) {
  return { type: TYPES[extname(name)], body: readFileSync(new URL(`public/${name}`, import.meta.url)) };
}

function media(bytes, range = "bytes=0-") {
  const [, start, end] = /(\d+)-(\d*)/.exec(range);
  const body = bytes.subarray(Number(start), end ? Number(end) + 1 : undefined);
  const headers = {
    "content-type": "video/webm",
    "content-length": body.length,
    "content-range": `bytes ${start}-${Number(start) + body.length - 1}/${bytes.length}`,
    "accept-ranges": "bytes",
  };
  return { status: 206, headers, body };
}
