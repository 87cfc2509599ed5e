import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { it } from "node:test";
import { YOUTUBE } from "../site/server.js";
import { gate, until } from "../support/wait.js";

/** A host that answers every request as one of another protocol does. */
const OTHER_VERSION = `process.stdin.on("data", (frame) => {
  const { id } = JSON.parse(frame.subarray(4, 4 + frame.readUInt32LE()));
  const body = Buffer.from(JSON.stringify({ id, type: "error", code: "unsupported_protocol", message: "Too old." }));
  process.stdout.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
});`;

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
