import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { mediaFile } from "../site/media.js";
import { SOURDOUGH, asWebVtt, written } from "../site/tracks.js";
import { until } from "../support/wait.js";

export default (world) => {
  /** A video that was watched once, with captions off. */
  async function cachedVideo(options) {
    const { about, page } = await world.watchWith([[30, 40]], options);
    await until(async () => (await world.host.lookup(about.id))?.model);
    await page.close();
    return about;
  }

  function saveMedia(name, media = "video") {
    copyFileSync(mediaFile(media), join(world.home, name));
    return join(world.home, name);
  }

  async function playOffline(...paths) {
    const tab = await world.openPage("library");
    await tab.page.setOfflineMode(true);
    await tab.until(() => !navigator.onLine);
    await tab.run(() => (document.querySelector("video").autoplay = false));
    await (await tab.page.$("input[type=file]")).uploadFile(...paths);
    return tab;
  }

  it("skips and captions a cached video with the caption route dead", async () => {
    const video = await cachedVideo();
    Object.assign(video, { isDown: true, captionsOn: "a.en", requests: [] });
    const tab = await world.watch(video);
    await tab.untilMarks(1);
    await tab.seek(1);
    assert.match((await tab.lines())[0], /^so this is/);
    assert.deepEqual(await tab.playInto(30), [40]);
    assert.deepEqual(
      video.requests.filter(({ byPlayer }) => !byPlayer),
      [],
    );
  });

  it("draws even a cached track that fits, when the site cannot get it", async () => {
    const video = await cachedVideo({ tracks: [written("en", "Short and sweet.")] });
    const tab = await world.watch(Object.assign(video, { isDown: true, captionsOn: ".en" }));
    await tab.seek(1);
    await tab.untilLines(["Short and sweet."]);
  });

  it("plays a downloaded file from the cache, by the id in its name, with the browser offline", async () => {
    const { id } = await cachedVideo();
    const tab = await (await playOffline(saveMedia(`-it's 酸種, "really" [${id}].webm`.replaceAll('"', "＂")))).watch();
    await tab.untilMarks(1);
    await tab.seek(1);
    assert.match((await tab.lines())[0], /^so this is/);
    assert.deepEqual(await tab.playInto(30), [40]);
    await tab.click("[name=showCaptions]");
    await tab.untilCount("skipline-line", 0);
  });

  it("asks for a caption file if the video is not cached, and reads one in UTF-16", async () => {
    const tab = await (await playOffline(saveMedia("lecture.webm"))).watch();
    assert.match(await tab.text(".status[data-code=not_cached]"), /Add its caption file/);
    const path = join(world.home, "lecture.en.vtt");
    writeFileSync(path, `\ufeff${asWebVtt()}`, "utf16le");
    await (await tab.page.$("input[type=file]")).uploadFile(path);
    await tab.text(".status[data-code=found]");
    await tab.seek(1);
    assert.match((await tab.lines())[0], /^so this is/);
    await tab.text("[data-id=lecture]");
  });

  it("does not skip a file that was already cut, and says why", async () => {
    const { id } = await cachedVideo();
    const captions = join(world.home, `cut [${id}].en.json3`);
    writeFileSync(captions, SOURDOUGH);
    for (const paths of [[], [captions]]) {
      const tab = await (await playOffline(saveMedia(`cut [${id}].webm`, "cut"), ...paths)).watch();
      assert.match(await tab.text(".status[data-code=already_cut]"), /already cut/);
      assert.deepEqual(await tab.playInto(30), []);
    }
  });

  it("names a file that the browser cannot play", async () => {
    const path = join(world.home, "notes.mkv");
    writeFileSync(path, "not a video");
    assert.match(await (await playOffline(path)).text(".drop + .error"), /cannot play notes\.mkv/);
  });

  it("lists cached videos, and forgets one or all", async () => {
    const [first, second] = [await cachedVideo({ title: "<i>First</i>" }), await cachedVideo()];
    const page = await world.openPage("library");
    assert.match(await page.text(`[data-id="${first.id}"]`), /<i>First<\/i>\s+Crumb and Crust · 2:40 .*\s+Saves 10 s/);
    await page.click(`[data-id="${first.id}"] button`);
    await page.untilCount(`[data-id="${first.id}"]`, 0);
    assert.equal(await world.host.lookup(first.id), undefined);
    assert.ok(await world.host.lookup(second.id));
    await page.click("[name=forgetAll]");
    await page.click("[name=confirm]");
    await page.untilCount("[data-id]", 0);
    assert.equal(await world.host.lookup(second.id), undefined);
  });
};
