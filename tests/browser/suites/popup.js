import assert from "node:assert/strict";
import { it } from "node:test";
import { DOUBTFUL, GERMAN, SOURDOUGH, automatic, spoken } from "../site/tracks.js";
import { gate, until } from "../support/wait.js";

export default (world) => {
  const stored = async ({ about }) =>
    (await world.host.lookup(about.id)).segments.map(({ start, end }) => [start, end]);

  it("says what is going on in plain words", async () => {
    const held = gate();
    const tab = await world.watch(await world.add({ segments: [], faults: [held] }));
    const popup = await world.popup();
    assert.equal(await popup.text(".status[data-code=working]"), "Looking for sponsors…");
    held.open();
    assert.equal(await popup.text(".status[data-code=none]"), "No sponsors found.");

    const live = await world.add({ live: true });
    const cases = [
      [await world.add({ tracks: [] }), "no_captions", /has no captions/],
      [live, "live", /Live streams/],
      [await world.add({ tracks: [spoken("de", GERMAN)] }), "not_english", /not in English/],
    ];
    await tab.page.bringToFront();
    for (const [video, code, words] of cases) {
      await tab.run((id) => standIn.navigate(id), video.id);
      assert.match(await popup.text(`.status[data-code=${code}]`), words);
    }
    assert.deepEqual(live.requests, []);
  });

  it("lists segments with their words, and plots the probability, which seeks by click and by key", async () => {
    const [read] = (await world.host.analyze(SOURDOUGH)).segments;
    const title = "<b>Bread</b> & butter";
    const tab = await world.watch(await world.add({ title }));
    const popup = await world.popup();
    await popup.text(".status[data-code=found]");
    assert.deepEqual([await popup.text("h2"), await popup.text(".segments q")], [title, read.opening]);
    const heights = await popup.run(() => [...document.querySelector("polyline").points].map(({ x, y }) => [x, 1 - y]));
    const heightAt = (time) => heights.find(([x]) => x >= time)[1];
    assert.ok(heightAt(80) > 0.8 && heightAt(20) < 0.2);

    const plot = await popup.box("[role=slider]");
    await popup.page.mouse.click(plot.left + plot.width / 4, plot.top + 10);
    const [clicked] = await tab.untilJumps(1);
    assert.ok(Math.abs(clicked - 40) < 1);
    await popup.until(() => Number(document.querySelector("[role=slider]").ariaValueNow) > 38);
    await popup.page.keyboard.press("ArrowRight");
    assert.ok(Math.abs((await tab.untilJumps(2))[1] - clicked - 5) < 0.2);
  });

  it("moves an edge, adds a segment, rejects one, remembers it all, and takes it back", async () => {
    const tab = await world.watchWith([[10, 20]]);
    await tab.seek(120);
    const popup = await world.popup();

    await popup.click("[name=edit]");
    await popup.set("[name=end]", "0:05");
    await popup.click("form .primary");
    assert.match(await popup.text("form .error"), /before the end/);
    await popup.set("[name=end]", "０：２５．５");
    await popup.click("form .primary");
    await until(async () => (await popup.text("[name=goTo]")) === "0:10 – 0:25");

    await popup.click("[data-key=add]");
    await popup.set("[name=start]", "1:50");
    await popup.click("[name=end-now]");
    await popup.click("form .primary");
    await tab.untilMarks(2);
    assert.deepEqual(await stored(tab), [
      [10, 25.5],
      [110, 120],
    ]);

    await popup.click("[name=notAnAd]");
    await tab.untilMarks(1);
    const again = await world.watch(tab.about);
    await again.untilMarks(1);
    assert.deepEqual(await again.playInto(110), [120]);

    await popup.page.bringToFront();
    await popup.click("[data-key=reset]");
    assert.match(await popup.text(".segments q"), /\w/);
    await until(async () => !(await world.host.lookup(tab.about.id)).corrected);
    await popup.untilCount("[data-key=reset]", 0);
  });

  it("keeps the marks and skips nothing on an allowed channel", async () => {
    const tab = await world.watchWith([[10, 20]]);
    const popup = await world.popup();
    await popup.click("[name=allowChannel]");
    await until(async () => (await popup.text(".tag")) === "Marked only");
    await tab.page.bringToFront();
    assert.deepEqual([await tab.playInto(10), await tab.count("skipline-mark")], [[], 1]);

    const options = await world.openPage("options");
    assert.match(await options.text("#channels li"), /Crumb and Crust/);
    await options.click("#channels button");
    await until(async () => (await popup.text(".tag")) === "Auto-skip");
  });

  it("applies a new sensitivity without fetching the track again", async () => {
    const describe = async (sensitivity) => (await world.host.analyze(DOUBTFUL, { sensitivity })).segments;
    const [least, most] = [await describe(0), await describe(1)];
    assert.notDeepEqual(
      least.map(({ start, end }) => [start, end]),
      most.map(({ start, end }) => [start, end]),
    );
    const video = await world.add({ tracks: [automatic("en", DOUBTFUL)] });
    await world.watch(video);
    const popup = await world.popup();
    await popup.text(".status[data-code=found]");
    for (const [sensitivity, segments] of [
      [0, least],
      [1, most],
    ]) {
      await popup.set("[name=sensitivity]", sensitivity);
      await popup.until(
        (expected) =>
          String(
            [...document.querySelectorAll(".plot rect")].flatMap((rect) =>
              ["x", "width"].map((name) => rect.getAttribute(name)),
            ),
          ) === expected,
        String(segments.flatMap(({ start, end }) => [start, end - start])),
      );
    }
    assert.equal(video.requests.length, 1);
  });
};
