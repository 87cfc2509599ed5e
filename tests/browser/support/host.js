// The real host: registers it in a profile, and talks to it as a second client would.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CHROMIUM_ID } from "./browsers.js";

const BINARY = resolve(
  process.env.SKIPLINE_BIN ?? fileURLToPath(new URL("../../../target/debug/skipline", import.meta.url)),
);

export class Host {
  #env;
  #manifest;
  #registered;

  /** `manifestFolder` is where the browser will look. */
  constructor(env, profile, manifestFolder) {
    assert.ok(existsSync(BINARY), `${BINARY} is missing: run cargo build, or set SKIPLINE_BIN`);
    this.#env = env;
    execFileSync(BINARY, ["install", "--profile-dir", profile, "--no-models"], { env, stdio: "pipe" });
    this.#manifest = join(manifestFolder, "org.skipline.host.json");
    this.#registered = readFileSync(this.#manifest);
  }

  register() {
    writeFileSync(this.#manifest, this.#registered);
  }

  get manifest() {
    return this.#manifest;
  }

  /** Has the browser start this Node script in place of the host. */
  replaceWith(source) {
    const path = join(this.#env.HOME, "other-host.cjs");
    writeFileSync(path, `#!${process.execPath}\n${source}`, { mode: 0o755 });
    writeFileSync(this.#manifest, JSON.stringify({ ...JSON.parse(this.#registered), path }));
  }

  /** Kills the host that this browser has started, if it has. */
  kill(browserPid) {
    const found = spawnSync("pgrep", ["-P", browserPid, "-x", "skipline"], { encoding: "utf8" });
    const pids = found.stdout.split("\n").filter(Boolean);
    for (const pid of pids) process.kill(Number(pid), "SIGKILL");
    return pids.length;
  }

  /** Sends the requests one after another. Resolves to the last one's replies. */
  async ask(...requests) {
    const origin = `chrome-extension://${CHROMIUM_ID}/`;
    const host = spawn(BINARY, [origin], { env: this.#env, stdio: ["pipe", "pipe", "inherit"] });
    const incoming = frames(host.stdout);
    let replies;
    for (const [id, request] of requests.entries()) {
      const body = Buffer.from(JSON.stringify({ id, ...request }));
      host.stdin.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
      replies = [];
      do replies.push((await incoming.next()).value);
      while (!["done", "error"].includes(replies.at(-1).type));
    }
    host.stdin.end();
    return replies;
  }

  /** Fixes a video's segments to `[start, end, category]`s, whatever the detector finds, by correcting it. */
  async setSegments(video_id, spans) {
    const corrections = [
      { kind: "reject", span: { start: 0, end: 36000 } },
      ...spans.map(([start, end, category = "sponsor"]) => ({ kind: "add", span: { start, end }, category })),
    ];
    const replies = await this.ask(...corrections.map((correction) => ({ type: "correct", video_id, correction })));
    assert.equal(replies.at(-1).type, "done", replies.at(-1).message);
  }

  /** What the host makes of a track, with nothing stored. */
  async analyze(track, options) {
    return gather(await this.ask({ type: "analyze", video_id: "reference", track, private: true, ...options }));
  }

  /** Undefined if the video is not in the cache. */
  async lookup(video_id) {
    const replies = await this.ask({ type: "lookup", video_id });
    return replies.at(-1).code === "not_cached" ? undefined : gather(replies);
  }
}

function gather(replies) {
  assert.equal(replies.at(-1).type, "done", replies.at(-1).message);
  return {
    ...replies.at(-1),
    segments: replies.findLast(({ segments }) => segments)?.segments ?? [],
    captions: replies.flatMap(({ captions }) => captions ?? []).sort((a, b) => a.start - b.start),
  };
}

async function* frames(stream) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stream) {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32LE()) {
      const end = 4 + bytes.readUInt32LE();
      yield JSON.parse(bytes.subarray(4, end));
      bytes = bytes.subarray(end);
    }
  }
}
