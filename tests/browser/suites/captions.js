import assert from "node:assert/strict";
import { it } from "node:test";
import { ARABIC, SOURDOUGH, automatic, spoken, written } from "../site/tracks.js";
import { gate, until } from "../support/wait.js";

const CC = ".ytp-subtitles-button";
const ON = { captionsOn: "a.en" };

export default (world) => {
  async function watchCaptions(options) {
    const tab = await world.watch(await world.add({ segments: [], ...ON, ...options }));
    await tab.seek(1);
    return tab;
  }

  it("draws the host's cues in turn in place of the site's, in step with the CC button", async () => {
    const { captions } = await world.host.analyze(SOURDOUGH);
    const tab = await watchCaptions({ captionsOn: undefined });
    await tab.click(CC);
    await tab.untilLines(captions[0].lines);
    await tab.untilCount(".caption-window", 1);
    assert.equal(await tab.showsSiteCaptions(), false);

    await tab.seek(captions[1].start - 0.5);
    await tab.run(() => {
      const box = document.querySelector("skipline-captions");
      window.drawn = [];
      const note = () => window.drawn.push([...box.children].map((line) => line.textContent));
      new MutationObserver(note).observe(box, {
        childList: true,
        subtree: true,
        characterData: true,
        attributes: true,
      });
    });
    await tab.playUntil(captions[1].start + 1);
    const drawn = (await tab.run(() => window.drawn)).filter((lines) => lines.length > 0);
    assert.deepEqual(drawn.slice(0, 1), [captions[1].lines]);
    assert.equal(new Set(drawn.map(String)).size, drawn.length, "a cue is drawn once");

    await tab.click(CC);
    await tab.untilCount("skipline-line, [data-skipline-hidden]", 0);
  });

  it("leaves the site's captions up until ours have come, and if they never do", async () => {
    const held = gate();
    const tab = await watchCaptions({ faults: [held], tracks: [automatic(), written("fr", "Bonjour")] });
    await tab.untilSiteCaptions();
    held.open();
    await tab.lines();
    tab.about = [...world.site.videos.values()].at(-1);
    tab.about.deadRoutes.push("player", "audio", "api");
    await tab.run(() => standIn.captions.choose(".fr"));
    await until(() => tab.about.requests.some(({ route }) => route === "api"));
    await tab.untilSiteCaptions();
  });

  it("leaves to the site a human-made track that fits, a translation, and all when switched off", async () => {
    const long = "This line by a person runs on for a good deal more than the width allows";
    const tracks = [automatic(), written("en", "Short and sweet."), written("en-GB", long)];
    const tab = await watchCaptions({ tracks, captionsOn: ".en-GB" });
    assert.match((await tab.lines())[0], /^This line by/);

    await tab.run(() => standIn.captions.choose(".en"));
    const { id } = [...world.site.videos.values()].at(-1);
    await until(async () =>
      (await world.host.ask({ type: "lookup", video_id: id, track_label: ".en" })).some(({ fits }) => fits),
    );
    await tab.playUntil(1.5);
    await tab.seek(1);
    await tab.untilSiteCaptions();

    await tab.run(() => standIn.captions.choose("a.en"));
    await tab.lines();
    await tab.run(() => standIn.captions.choose("a.en", "ja"));
    await tab.untilSiteCaptions();
    await tab.run(() => standIn.captions.choose("a.en"));
    await tab.lines();
    await world.set({ captions: false });
    await tab.untilSiteCaptions();
  });

  it("stays centred, whole and clear of the controls in every mode", async () => {
    const tab = await watchCaptions();
    await tab.lines();
    const untilPlaced = (width) =>
      tab.until((width) => {
        const box = (selector) => document.querySelector(selector).getBoundingClientRect();
        const [player, bar, line] = ["#movie_player", ".ytp-progress-bar", "skipline-line:last-child"].map(box);
        const size = parseFloat(getComputedStyle(document.querySelector("skipline-line")).fontSize);
        const isCentred = Math.abs(line.left + line.right - player.left - player.right) < 3;
        const isWhole = line.left > player.left && line.height < size * 1.5;
        return player.width === (width ?? screen.width) && isCentred && isWhole && line.bottom < bar.top && size;
      }, width);

    const normal = await untilPlaced(800);
    await tab.run(() => document.querySelector("ytd-watch-flexy").toggleAttribute("theater"));
    assert.ok((await untilPlaced(1000)) > normal);
    await tab.run(() => document.querySelector("#movie_player").classList.toggle("ytp-player-minimized"));
    assert.ok((await untilPlaced(400)) < normal);
    await tab.run(() => document.querySelector("#movie_player").classList.toggle("ytp-player-minimized"));
    await tab.click(".ytp-fullscreen-button");
    await tab.until(() => document.fullscreenElement !== null);
    assert.ok((await untilPlaced(undefined)) > normal);
    await tab.run(() => document.exitFullscreen());
    await untilPlaced(1000);

    await tab.run(() => document.querySelector("#movie_player").classList.add("ytp-autohide"));
    await until(
      async () => (await tab.box("skipline-line:last-child")).bottom > (await tab.box(".ytp-progress-bar")).top,
    );
  });

  it("follows the settings for size, colour, background, position and width", async () => {
    const tab = await watchCaptions();
    await tab.lines();
    const style = () => {
      const { fontSize, color, backgroundColor } = getComputedStyle(document.querySelector("skipline-line"));
      return { size: parseFloat(fontSize), color, backgroundColor };
    };
    const before = await tab.run(style);
    await world.set({ size: 150, color: "#ffff00", background: "#0000ff", opacity: 50, edge: "top", margin: 10 });
    await tab.untilCount("skipline-captions[data-edge=top]", 1);
    const after = await tab.run(style);
    assert.ok(Math.abs(after.size / before.size - 1.5) < 0.01);
    assert.deepEqual([after.color, after.backgroundColor], ["rgb(255, 255, 0)", "color(srgb 0 0 1 / 0.5)"]);
    assert.equal(Math.round((await tab.box("skipline-line")).top - (await tab.box("#movie_player")).top), 45);

    await world.set({ width: 20 });
    const { captions } = await world.host.analyze(SOURDOUGH, { width: 20 });
    await tab.seek(captions[0].start + 0.1);
    await tab.untilLines(captions[0].lines);
  });

  it("sets Arabic from the right, even when a line starts with a Latin word", async () => {
    const tab = await watchCaptions({ tracks: [spoken("ar", ARABIC)], captionsOn: "a.ar" });
    assert.match((await tab.lines())[0], /^OK /);
    assert.equal(await tab.run(() => getComputedStyle(document.querySelector("skipline-line")).direction), "rtl");
  });

  it("shows markup as text, which can be selected without starting the video", async () => {
    const markup = "look at this 1<2 & <img src=x onerror=alert(1) here";
    const tab = await watchCaptions({ tracks: [spoken("en", markup)] });
    const { captions } = await world.host.analyze(spoken("en", markup).text);
    const cue = captions.find(({ lines }) => lines.join().includes("<img"));
    await tab.seek(cue.start + 0.1);
    await tab.untilLines(cue.lines);
    assert.equal(await tab.count("skipline-line *"), 0);

    const { left, right, top, height } = await tab.box("skipline-line");
    await tab.page.mouse.move(left + 2, top + height / 2);
    await tab.page.mouse.down();
    await tab.page.mouse.move(right - 2, top + height / 2, { steps: 3 });
    await tab.page.mouse.up();
    assert.equal(await tab.run(() => String(getSelection()).trim()), cue.lines[0]);
    assert.equal(await tab.video("paused"), true);
  });

  it("leaves the words of a read out of the cue in which the skip lands", async () => {
    const cue = (await world.host.analyze(SOURDOUGH)).captions.find(
      ({ start, word_starts }) => start > 30 && word_starts.length > 5,
    );
    // As the host has it, the read ends 0.4 s after its last word starts.
    const [[, last], [place]] = cue.word_starts.slice(2);
    const tab = await world.watchWith([[10, last + 0.4]], ON);
    await tab.seek(last + 0.41);
    await tab.untilLines(cue.lines.join("\n").slice(place).split("\n"));
  });
};
