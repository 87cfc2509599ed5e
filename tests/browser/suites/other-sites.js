import assert from "node:assert/strict";
import { it } from "node:test";
import { OTHER_SITE } from "../site/server.js";
import { asWebVtt } from "../site/tracks.js";
import { Tab } from "../support/tab.js";
import { until } from "../support/wait.js";

export default (world) => {
  if (world.kind.pressToolbarButton) {
    it("offers, in the toolbar's popup, to turn on for the current site", async () => {
      const { page } = await world.open(`${OTHER_SITE}/lecture`);
      const popup = new Tab(await world.kind.pressToolbarButton(world.browser, page));
      assert.equal(await popup.text(".empty button"), "Turn on for lectures.test");
      await popup.page.close();
    });
  }

  it("skips and captions a video with a text track, only while its site is granted", async () => {
    const { segments, captions } = await world.host.analyze(asWebVtt());
    const read = segments.find(({ confident, category }) => confident && category === "sponsor");
    const tab = await (await world.open(`${OTHER_SITE}/lecture`)).watch();
    assert.deepEqual([await tab.playInto(read.start), await tab.count("skipline-stage")], [[], 0]);
    await tab.seek(captions[0].start + 0.1);

    await world.kind.allowSite(world.browser, `${OTHER_SITE}/*`);
    const options = await world.openPage("options");
    await options.page.type("[name=site]", "lectures.test/some/page");
    await options.click("#sites form button");
    await until(async () => (await options.text("#sites li")).includes("lectures.test"));
    await tab.page.bringToFront();
    await tab.untilCount("skipline-mark:not([data-unsure])", segments.filter(({ confident }) => confident).length);
    assert.equal(await tab.run(() => document.querySelector("track").track.mode), "disabled");

    const again = await (await world.open(`${OTHER_SITE}/lecture`)).watch();
    await again.seek(captions[0].start + 0.1);
    await again.run(() => (document.querySelector("track").track.mode = "showing"));
    await again.untilLines(captions[0].lines);
    assert.equal(await again.count("video[data-skipline-hidden-cues]"), 1);
    const [stage, video] = [await again.box("skipline-stage"), await again.box("video")];
    for (const side of ["left", "top", "right", "bottom"]) assert.ok(Math.abs(stage[side] - video[side]) <= 1, side);
    await again.untilMarks(segments.length);
    assert.deepEqual(await again.playInto(read.start), [Math.round(read.end * 10) / 10]);

    await again.click("body > button");
    await again.until(() => document.querySelector("skipline-stage:popover-open")?.clientWidth === screen.width);
    // Firefox's own controls keep all clicks from the page.
    if (world.kind.name === "firefox") await again.page.keyboard.press("u");
    else await again.click("skipline-card [data-name=action]");
    await again.notice("offer");
    assert.equal(await again.video("paused"), true);
    await again.run(() => document.exitFullscreen());
    await again.run(() => (document.querySelector("track").track.mode = "disabled"));
    await again.untilCount("skipline-line, [data-skipline-hidden-cues], :popover-open", 0);

    await options.page.bringToFront();
    await options.click("#sites li button");
    await world.extension.until(async () => (await chrome.scripting.getRegisteredContentScripts()).length === 0);
    const last = await (await world.open(`${OTHER_SITE}/lecture`)).watch();
    assert.deepEqual([await last.playInto(read.start), await last.count("skipline-stage")], [[], 0]);
  });
};
