import assert from "node:assert/strict";
import { it } from "node:test";
import { until } from "../support/wait.js";

const ACTION = "skipline-card [data-name=action]";

export default (world) => {
  const untilSaved = (skips) => until(async () => (await world.get("saved"))?.skips === skips);

  it("marks the seek bar in each category's colour, allowing for the gaps between chapters", async () => {
    const tab = await world.watchWith(
      [
        [20, 40],
        [100, 120, "selfpromo"],
      ],
      { chapters: [0, 10, 20, 40, 100, 120] },
    );
    for (const [category, chapter, colour] of [
      ["sponsor", 3, "rgb(0, 212, 0)"],
      ["selfpromo", 5, "rgb(255, 255, 0)"],
    ]) {
      const selector = `.ytp-progress-bar skipline-mark[data-category=${category}]`;
      const [mark, expected] = [
        await tab.box(selector),
        await tab.box(`.ytp-chapter-hover-container:nth-child(${chapter})`),
      ];
      assert.ok(
        Math.abs(mark.left - expected.left) < 1.5 && Math.abs(mark.right - expected.right) < 1.5,
        JSON.stringify([mark, expected]),
      );
      assert.equal(
        await tab.run((selector) => getComputedStyle(document.querySelector(selector)).backgroundColor, selector),
        colour,
      );
    }
    assert.deepEqual(await tab.playInto(100), [], "self-promotion is only marked by default");
  });

  it("undoes a skip by its button, and does not skip again until asked", async () => {
    const tab = await world.watchWith([[10, 40]]);
    assert.deepEqual(await tab.playInto(10), [40]);
    assert.match(await tab.notice("skipped"), /Sponsor skipped 30 s/);
    await untilSaved(1);
    assert.ok(Math.abs((await world.get("saved")).seconds - 30) < 5);

    await tab.click(ACTION);
    const [, back] = await tab.untilJumps(2);
    assert.ok(back >= 10 && back < 15);
    await untilSaved(0);
    assert.equal((await tab.playInto(10)).length, 2);
    await tab.notice("offer");
    await tab.click(ACTION);
    assert.equal((await tab.untilJumps(3))[2], 40);
  });

  it("undoes by its key, but not while the viewer types, nor for a script in the page", async () => {
    const tab = await world.watchWith([[10, 40]]);
    await tab.playInto(10);
    await tab.page.type("input", "u");
    await tab.run((selector) => {
      document.activeElement.blur();
      document.querySelector(selector).click();
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "u", bubbles: true }));
    }, ACTION);
    await tab.page.keyboard.press("Enter");
    await tab.notice("skipped");
    assert.equal(await tab.run(() => document.querySelector("input").value), "u");
    await tab.page.keyboard.press("u");
    await tab.notice("offer");
    assert.ok((await tab.video("currentTime")) < 15);
  });

  it("lets the notice go after its time, and counts a read once however often it is skipped", async () => {
    await world.set({ noticeSeconds: 0.5 });
    const tab = await world.watchWith([
      [10, 20],
      [50, 60],
    ]);
    await tab.playInto(10);
    await tab.untilCount("skipline-card", 0);
    assert.deepEqual(await tab.playInto(10), [20, 20]);
    await tab.playInto(50);
    await until(async () => (await world.get("saved"))?.skips >= 2);
    assert.equal((await world.get("saved")).skips, 2);
  });

  it("plays a segment that the viewer seeks into, but not one that they only scrubbed across", async () => {
    const tab = await world.watchWith([
      [10, 40],
      [60, 80],
    ]);
    await tab.seek(20);
    await tab.playUntil(21.3);
    await tab.notice("offer");
    assert.deepEqual(await tab.playInto(10), []);
    await tab.seek(70);
    assert.deepEqual(await tab.playInto(60), [80]);
  });

  it("offers, mutes, marks or ignores a category, as set", async () => {
    await world.set({ sponsor: "offer", selfpromo: "mute" });
    const tab = await world.watchWith([
      [10, 40],
      [60, 70, "selfpromo"],
    ]);
    assert.deepEqual(await tab.playInto(10), []);
    await tab.notice("offer");
    await tab.page.keyboard.press("u");
    assert.deepEqual(await tab.untilJumps(1), [40]);
    await tab.click("skipline-card [data-name=close]");

    await tab.playInto(60);
    assert.match(await tab.notice("muted"), /Self-promotion muted/);
    assert.equal(await tab.video("muted"), true);
    // Much faster, and Firefox would call the video muted by itself.
    await tab.playUntil(70.5, { playbackRate: 4 });
    await tab.until(() => !document.querySelector("video").muted);
    await tab.playInto(60, { muted: true, playbackRate: 1 });
    await tab.seek(90);
    assert.equal(await tab.video("muted"), true, "the viewer's own muting holds");

    await world.set({ sponsor: "mark", selfpromo: "off" });
    await tab.untilMarks(1);
    assert.deepEqual(await tab.playInto(10), [40]);
    assert.equal(await tab.count("skipline-card"), 0);
  });

  it("makes one jump of touching segments, at any rate, even if ratechange is swallowed", async () => {
    await world.set({ selfpromo: "skip" });
    const tab = await world.watchWith([
      [10, 30],
      [30, 40, "selfpromo"],
      [60, 80],
      [110, 140],
    ]);
    assert.deepEqual(await tab.playInto(10, { playbackRate: 2 }), [40]);
    assert.deepEqual(await tab.playInto(60, { playbackRate: 0.5 }), [40, 80]);
    await tab.seek(102);
    await tab.play({ playbackRate: 0.1 });
    await tab.run(() => window.addEventListener("ratechange", (event) => event.stopImmediatePropagation(), true));
    await tab.playUntil(111, { playbackRate: 4 });
    assert.deepEqual(await tab.jumps(), [40, 80, 140]);
    const played = await tab.run(() => {
      const { played } = document.querySelector("video");
      return Array.from({ length: played.length }, (_, n) => played.end(n));
    });
    assert.ok(played[0] > 9.5 && played.some((end) => end > 59.8 && end < 79), `no skip came early: ${played}`);
  });

  it("skips in a hidden, muted tab", async () => {
    const tab = await world.watchWith([[10, 40]]);
    await world.extension.page.bringToFront();
    await tab.until(() => document.hidden);
    assert.deepEqual(await tab.playInto(10, { muted: true }), [40]);
  });

  it("skips a read that ends the video, and lets the video end", async () => {
    const tab = await world.watchWith([[140, 160]]);
    await tab.seek(139.5);
    await tab.play();
    await tab.until(() => document.querySelector("video").ended);
    assert.deepEqual(await tab.jumps(), [160]);
  });

  it("goes round a looping video without its opening and closing reads", async () => {
    const tab = await world.watchWith([
      [0, 10],
      [140, 160],
    ]);
    await tab.playUntil(10.2, { loop: true });
    await tab.seek(139.5);
    await tab.play();
    assert.deepEqual(await tab.untilJumps(3), [10, 0, 10]);
  });

  it("waits out a stall just before a segment", async () => {
    const video = await world.add({ stallAt: 0.2 });
    const untilStall = async (tab) =>
      (await tab.until(() => standIn.resume && [document.querySelector("video").buffered.end(0)]))[0];
    const stall = await untilStall(await world.watch(video));
    await world.host.setSegments(video.id, [[stall + 1, 100]]);
    const tab = await world.watch(video);
    await tab.untilMarks(1);
    await untilStall(tab);
    await tab.seek(stall - 1.5);
    await tab.run(() => void document.querySelector("video").play());
    await tab.until(() => document.querySelector("video").readyState < 3);
    // Long enough for a timer that ignored the stall to fire.
    await tab.run(() => new Promise((resolve) => setTimeout(resolve, 2000)));
    assert.deepEqual(await tab.jumps(), []);
    await tab.run(() => standIn.resume());
    assert.deepEqual(await tab.untilJumps(1), [100]);
  });

  it("forgets a segment that is no ad, from the notice", async () => {
    const tab = await world.watchWith([[10, 40]]);
    await tab.playInto(10);
    await tab.click("skipline-card [data-name=reject]");
    await tab.untilMarks(0);
    assert.ok((await tab.video("currentTime")) < 15);
    assert.deepEqual((await world.host.lookup(tab.about.id)).segments, []);
  });

  it("leaves to SponsorBlock the reads that it has marked, and its keys", async () => {
    await world.set({ key: "enter" });
    const tab = await world.watchWith([
      [10, 40],
      [60, 80],
    ]);
    await tab.run(() => standIn.addSponsorBlock(13, 42));
    assert.deepEqual(await tab.playInto(10), []);
    assert.deepEqual(await tab.playInto(60), [80]);
    await tab.run(() => document.addEventListener("keydown", ({ key }) => (window.heard = key)));
    await tab.page.keyboard.press("Enter");
    await tab.until(() => window.heard === "Enter");
    await tab.notice("skipped");
  });

  it("never jumps after another skipper's jump, nor undoes its undo", async () => {
    const tab = await world.watchWith([
      [10, 40],
      [60, 80],
    ]);
    await tab.seek(8);
    await tab.seek(36);
    await tab.playUntil(36.6);
    await tab.seek(59);
    await tab.seek(82);
    await tab.seek(59);
    await tab.playUntil(60.6);
    assert.deepEqual(await tab.jumps(), []);
  });
};
