import assert from "node:assert/strict";
import { it } from "node:test";
import { OTHER_SITE, YOUTUBE } from "../site/server.js";
import { Tab } from "../support/tab.js";
import { gate, until } from "../support/wait.js";

const TWO = [
  [30, 40],
  [60, 70],
];

export default (world) => {
  it("follows navigation without a reload, while the player still reports the old video", async () => {
    const tab = await world.watchWith([[10, 20]]);
    const next = await world.add({ segments: TWO });
    await tab.run((id) => standIn.navigate(id, { lag: true }), next.id);
    await tab.untilMarks(0);
    assert.deepEqual(await tab.playInto(10), []);

    await tab.run(() => {
      standIn.staleResponse = document.querySelector("#movie_player").getPlayerResponse();
      standIn.catchUp();
    });
    await tab.until(() => document.querySelector("video").readyState >= 2);
    assert.deepEqual(await tab.playInto(10), []);
    await tab.run(() => (standIn.staleResponse = undefined));
    await tab.playUntil(11);
    await tab.untilMarks(2);
    assert.deepEqual(await tab.playInto(30), [40]);
  });

  it("drops a late reply for the previous video", async () => {
    const held = gate();
    const [first, next] = [
      await world.add({ segments: [[10, 20]], faults: [held] }),
      await world.add({ segments: TWO }),
    ];
    const tab = await world.watch(first);
    await until(() => first.requests.length > 0);
    await tab.run((id) => standIn.navigate(id), next.id);
    await tab.untilMarks(2);
    held.open();
    assert.deepEqual(await tab.playInto(10), []);
    assert.equal(await tab.count("skipline-mark"), 2);
    assert.equal(await world.host.lookup(first.id), undefined);
  });

  it("keeps skipping after the element is swapped, the quality changes, and in the miniplayer", async () => {
    const tab = await world.watchWith([[0, 5], ...TWO]);
    await tab.seek(29);
    await tab.run(() => standIn.swapElement());
    await tab.playUntil(31);
    assert.deepEqual(await tab.jumps(), [29, 40]);

    await tab.seek(50);
    await tab.run(() => Promise.all([standIn.changeQuality(), document.querySelector("video").play()]));
    await tab.playUntil(50.3);
    assert.deepEqual((await tab.jumps()).slice(2), [50]);

    await tab.run(() => standIn.leave({ miniplayer: true }));
    assert.equal((await tab.playInto(60)).at(-1), 70);
  });

  it("leaves hover previews alone, and lets go of a video that was left", async () => {
    const tab = await world.watchWith([[0, 20]]);
    await tab.run(() => standIn.playPreview());
    await tab.until(() => document.querySelector("#video-preview video").currentTime > 0.5);
    assert.deepEqual(await tab.jumps(), []);
    assert.equal(await tab.count("#video-preview skipline-mark"), 0);
    await tab.run(() => standIn.leave({ miniplayer: false }));
    await tab.untilCount("skipline-stage, skipline-mark", 0);
  });

  it("neither skips, marks nor captions the site's own ads", async () => {
    const video = await world.add({
      segments: [
        [0, 5],
        [10, 20],
      ],
      preroll: true,
      captionsOn: "a.en",
    });
    const tab = await world.watch(video);
    await until(() => world.host.lookup(video.id));
    await tab.playUntil(1);
    assert.deepEqual([await tab.jumps(), await tab.count("skipline-mark, skipline-line")], [[], 0]);
    await tab.run(() => standIn.endAd());
    await tab.untilMarks(2);
    await tab.playUntil(1);
    assert.deepEqual(await tab.jumps(), [5]);

    await tab.seek(9);
    await tab.lines();
    await tab.run(() => standIn.startAd());
    await tab.untilCount("skipline-mark, skipline-line", 0);
    assert.deepEqual(await tab.playInto(10), [5]);
    await tab.run(() => standIn.endAd());
    await tab.playUntil(11);
    assert.deepEqual(await tab.jumps(), [5, 9, 20]);
  });

  it("does not skip while a stitched ad offsets the element's time", async () => {
    const tab = await world.watchWith([[10, 20]]);
    await tab.run(() => standIn.stitchAd(5));
    assert.deepEqual(await tab.playInto(10), []);
  });

  it("works in a Short, with lines that fit its width", async () => {
    const video = await world.add({ segments: [[10, 20]], captionsOn: "a.en" });
    const tab = await (await world.open(`${YOUTUBE}/shorts/${video.id}`)).watch();
    await tab.untilMarks(1);
    await tab.seek(1);
    await tab.lines();
    const [line, player] = [await tab.box("skipline-line"), await tab.box("#shorts-player")];
    assert.ok(line.left >= player.left && line.right <= player.right && line.height < 24, JSON.stringify(line));
    assert.deepEqual(await tab.playInto(10), [20]);
  });

  it("works in a player that another site embeds", async () => {
    const video = await world.add({ segments: [[10, 20]] });
    const { page } = await world.open(`${OTHER_SITE}/embed/${video.id}`);
    const frame = await until(() => page.frames().find((each) => each.url().includes("nocookie")));
    const tab = await new Tab(page, frame).watch();
    await tab.untilCount(".ytProgressBarLineHost skipline-mark", 1);
    assert.deepEqual(await tab.playInto(10), [20]);
    await (await world.popup()).untilCount(".segments li", 1);
  });

  it("only marks in a clip", async () => {
    const video = await world.add({ segments: [[10, 20]] });
    const tab = await (await world.open(`${YOUTUBE}/clip/${video.id}`)).watch();
    await tab.untilMarks(1);
    assert.deepEqual(await tab.playInto(10), []);
  });
};
