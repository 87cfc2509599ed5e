import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { it } from "node:test";
import { YOUTUBE } from "../site/server.js";
import { gate, until } from "../support/wait.js";

/** The source of a stand-in host, for what the real one cannot be made to do on cue. */
const hostThat = (answer) => `let bytes = Buffer.alloc(0);
process.stdin.on("data", (chunk) => {
  bytes = Buffer.concat([bytes, chunk]);
  while (bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32LE()) {
    const request = JSON.parse(bytes.subarray(4, 4 + bytes.readUInt32LE()));
    bytes = bytes.subarray(4 + bytes.readUInt32LE());
    for (const reply of (${answer})(request)) {
      const body = Buffer.from(JSON.stringify({ id: request.id, ...reply }));
      process.stdout.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
    }
  }
});`;

const OTHER_VERSION = hostThat(() => [{ type: "error", code: "unsupported_protocol", message: "Too old." }]);

/** It never finishes, and ends with the tab. */
const HALF_DONE = hostThat(({ type }) => {
  if (type === "cancel") process.exit();
  if (type !== "analyze") return [{ type: "error", code: "not_cached" }];
  return [
    { type: "layout", fits: false },
    { type: "captions", captions: [{ start: 0, end: 20, lines: ["So far"], word_starts: [] }] },
    { type: "segments", segments: [{ category: "sponsor", start: 10, end: 40, confident: false }] },
  ];
});

export default (world) => {
  it("gives the captions back to the site when the host is killed mid-cue, goes on skipping, and reconnects", async () => {
    const tab = await world.watchWith([[30, 40]], { captionsOn: "a.en" });
    await tab.seek(1);
    const lines = await tab.lines();
    world.host.replaceWith("process.exit(1)");
    assert.equal(world.killHost(), 1);
    await tab.untilSiteCaptions();
    assert.deepEqual(await tab.playInto(30), [40]);

    await tab.seek(1);
    world.host.register();
    await tab.untilLines(lines);
    assert.equal(await tab.showsSiteCaptions(), false);
  });

  it("finishes a video whose host was killed before the track came", async () => {
    const held = gate();
    const video = await world.add({ segments: [[10, 20]], faults: [held] });
    const tab = await world.watch(video);
    await until(() => video.requests.length > 0);
    assert.equal(world.killHost(), 1);
    held.open();
    await tab.untilMarks(1);
  });

  it("while the host is at work, only offers an unsure find, and leaves the site what its cues do not cover", async () => {
    world.host.replaceWith(HALF_DONE);
    world.killHost();
    const tab = await world.watch(await world.add({ captionsOn: "a.en" }));
    await tab.untilCount("skipline-mark[data-unsure]", 1);
    await tab.untilLines(["So far"]);
    assert.deepEqual(await tab.playInto(10), []);
    assert.match(await tab.notice("offer"), /Possible sponsor/);
    await tab.playInto(20);
    await tab.untilSiteCaptions();
    await tab.page.close();
    await world.extension.until(async () => (await chrome.action.getBadgeText({})) === "!");
  });

  it("skips in a private window, and keeps no trace of it", async () => {
    const video = await world.add({ segments: [[10, 20]], captionsOn: "a.en" });
    const tab = await (await world.openPrivately(`${YOUTUBE}/watch?v=${video.id}`)).watch();
    await tab.untilMarks(1);
    assert.deepEqual(await tab.playInto(10), [20]);
    await tab.click("skipline-card [data-name=reject]");
    await tab.untilMarks(0);
    assert.equal(await world.host.lookup(video.id), undefined);
    assert.equal(await world.get("saved"), undefined);
    const { segments } = await world.host.analyze(video.tracks[0].text, { video_id: video.id });
    assert.equal(segments.length, 1, "the rejection was not stored");
  });

  const troubles = [
    ["missing", "skipline install", () => rmSync(world.host.manifest)],
    ["outdated", "skipline install", () => world.host.replaceWith(OTHER_VERSION)],
    ["crashed", "skipline doctor", () => world.host.replaceWith("process.exit(1)")],
  ];
  for (const [trouble, command, cause] of troubles) {
    it(`shows the command for a host that is ${trouble}, and recovers by itself`, async () => {
      const video = await world.add({ segments: [[10, 20]], captionsOn: "a.en" });
      cause();
      world.killHost();
      const tab = await world.watch(video);
      await tab.seek(1);
      await tab.untilSiteCaptions();
      const popup = await world.popup();
      assert.equal(await popup.text(`[data-code=host_${trouble}] code`), command);
      assert.equal(await world.extension.run(() => chrome.action.getBadgeText({})), "!");

      world.host.register();
      await popup.text(".status[data-code=found]");
      await popup.untilCount(".trouble:not([hidden])", 0);
      await tab.untilMarks(1);
      assert.equal(await world.extension.run(() => chrome.action.getBadgeText({})), "");
    });
  }
};
