// Saves a picture of every screen, light, dark and in Traditional Chinese: `npm run screenshots -- FOLDER LOOKS`.

import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { mediaFile } from "./site/media.js";
import { OTHER_SITE } from "./site/server.js";
import { SOURDOUGH } from "./site/tracks.js";
import { BROWSERS } from "./support/browsers.js";
import { World } from "./support/world.js";

const folder = process.argv[2] ?? "dist/screenshots";
const LOOKS = { light: {}, dark: { dark: true }, chinese: { language: "zh-TW" } };

async function photograph(world, prefix) {
  const save = async (name, tab, selector) => {
    await tab.page.bringToFront();
    const subject = await tab.page.$(selector ?? "html");
    await subject.screenshot({ path: join(folder, `${prefix}-${name}.png`) });
  };
  await world.resetSettings();
  await world.set({ saved: { seconds: 4310, skips: 96 } });

  const { segments } = await world.host.analyze(SOURDOUGH);
  const video = await world.add({ captionsOn: "a.en", chapters: [0, 36, 119] });
  const tab = await world.watch(video);
  await tab.untilCount("skipline-mark:not([data-unsure])", 1);
  await tab.seek(segments[0].start - 0.5);
  await tab.playUntil(segments[0].end + 2);
  await tab.lines();
  await save("player", tab, "#movie_player");

  const popup = await world.popup();
  await popup.text(".segments li");
  await save("popup", popup, "body");
  await popup.click("[name=edit]");
  await save("popup-editing", popup, "body");

  for (const [name, loaded] of [
    ["welcome", "[data-model]"],
    ["options", "[data-model]"],
    ["library", "[data-id]"],
  ]) {
    const page = await world.openPage(name);
    await page.text(loaded);
    await save(name, page);
  }

  const library = await world.openPage("library");
  const file = join(world.home, `Sourdough rescue [${video.id}].webm`);
  copyFileSync(mediaFile("video"), file);
  await (await library.page.$("input[type=file]")).uploadFile(file);
  await (await library.watch()).pause();
  await library.seek(12);
  await library.lines();
  await save("library-playing", library);

  const lecture = await world.open(`${OTHER_SITE}/lecture`);
  await save("popup-no-video", await world.popup(), "body");
  await world.kind.allowSite(world.browser, `${OTHER_SITE}/*`);
  const options = await world.openPage("options");
  await options.page.type("[name=site]", OTHER_SITE);
  await options.click("#sites form button");
  await options.text("#sites li button");
  await lecture.page.bringToFront();
  await lecture.run(() => (document.querySelector("track").track.mode = "showing"));
  await lecture.seek(12);
  await lecture.lines();
  await lecture.untilCount("skipline-marks", 1);
  await save("other-site", lecture, "video");
  await lecture.click("body > button");
  await lecture.untilCount(":popover-open", 1);
  await lecture.page.screenshot({ path: join(folder, `${prefix}-other-site-full-screen.png`) });
  await lecture.page.close();

  await world.watch(video);
  rmSync(world.host.manifest);
  world.killHost();
  const broken = await world.popup();
  await broken.text("[data-code=host_missing]");
  await save("popup-no-host", broken, "body");
}

mkdirSync(folder, { recursive: true });
for (const kind of BROWSERS) {
  for (const look of process.argv[3]?.split(",") ?? Object.keys(LOOKS)) {
    const options = LOOKS[look];
    // Firefox changes language only with a language pack.
    if (options.language && kind.name === "firefox") continue;
    const world = new World(kind);
    try {
      await world.start(options);
      await photograph(world, `${kind.name}-${look}`);
    } finally {
      await world.stop();
    }
  }
}
