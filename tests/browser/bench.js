// Measures, in each real browser: how late a skip fires, how soon a cached video is marked, and the overlay's work.

import { YOUTUBE } from "./site/server.js";
import { repeated } from "./site/tracks.js";
import { BROWSERS } from "./support/browsers.js";
import { until } from "./support/wait.js";
import { World } from "./support/world.js";

const ROUNDS = 15;

async function report(name, measure) {
  const values = [];
  for (let round = 0; round < ROUNDS; round++) values.push(await measure(round));
  values.sort((a, b) => a - b);
  const [least, median, most] = [0, ROUNDS >> 1, ROUNDS - 1].map((index) => values[index].toFixed(0));
  console.log(`  ${name}: median ${median} ms (${least} to ${most}, ${ROUNDS} runs)`);
}

/** In the page: milliseconds from the video reaching `start` until `seeking` is heard. */
function timeSkip(start, playbackRate) {
  const video = Object.assign(document.querySelector("video"), { playbackRate });
  // `currentTime` moves in steps, so its freshest reading tells best when `start` is reached.
  let reachedAt = Infinity;
  const sampler = setInterval(() => {
    const left = start - video.currentTime;
    if (!video.seeking && left < 0.6) reachedAt = Math.min(reachedAt, performance.now() + (left / playbackRate) * 1000);
  }, 4);
  video.play();
  return new Promise((resolve) => {
    const stop = () => {
      resolve(performance.now() - reachedAt);
      clearInterval(sampler);
      video.pause();
    };
    video.addEventListener("seeking", stop, { once: true });
  });
}

/** In the page, from its start: notes when navigation begins and when marks appear. */
function noteTimes() {
  document.addEventListener("yt-navigate-start", () => (window.times = { start: performance.now() }));
  window.times = { start: 0 };
  new MutationObserver((records) => {
    const isMarks = ({ target, addedNodes }) => target.localName === "skipline-marks" && addedNodes.length > 0;
    if (records.some(isMarks)) window.times.marks ??= performance.now();
  }).observe(document, { childList: true, subtree: true });
}

async function benchSkips(world) {
  const tab = await world.watchWith([[20, 40]]);
  for (const rate of [1, 2]) {
    await report(`skip after the segment's start, ${rate}x`, async () => {
      await tab.seek(20 - 1.5 * rate);
      return tab.run(timeSkip, 20, rate);
    });
  }
}

async function benchMarks(world) {
  const videos = [(await world.watchWith([[20, 40]])).about, (await world.watchWith([[60, 80]])).about];
  await until(async () => (await world.host.lookup(videos[1].id))?.model);
  await world.closeTabs();
  const tab = await world.watch(videos[1]);
  await tab.run(noteTimes);
  const untilMarked = () => tab.until(() => window.times?.marks && window.times);
  await report("marks after navigation within the page", async (round) => {
    await tab.run((id) => standIn.navigate(id), videos[round % 2].id);
    const { start, marks } = await untilMarked();
    return marks - start;
  });
  await tab.page.evaluateOnNewDocument(noteTimes);
  await report("marks after the player is ready, on a page load", async () => {
    await tab.page.goto(`${YOUTUBE}/watch?v=${videos[0].id}`);
    return (await untilMarked()).marks - (await tab.run(() => standIn.readyAt));
  });
}

async function benchOverlay(world) {
  const track = repeated(10);
  const { captions } = await world.host.analyze(track.text, { segments: false });
  const cue = captions.find(({ start, end }) => start > 9 * 3600 && end - start > 3.5);
  const video = await world.add({
    segments: [],
    tracks: [track],
    media: "tenHours",
    seconds: 36000,
    captionsOn: "a.en",
  });
  const tab = await world.watch(video);
  await tab.seek(cue.start + 0.05);
  await tab.untilLines(cue.lines);
  await until(async () => (await world.host.ask({ type: "lookup", video_id: video.id, captions: false })).at(-1).model);

  const profiler = world.kind.name === "chromium" && (await tab.page.createCDPSession());
  if (profiler) {
    await profiler.send("Profiler.enable");
    await profiler.send("Profiler.startPreciseCoverage", { callCount: true });
    await tab.page.reload();
    await (await tab.watch()).seek(cue.start + 0.05);
    await tab.untilLines(cue.lines);
  }
  /** Calls of the overlay's functions since this was last asked. */
  const calls = async () =>
    (await profiler.send("Profiler.takePreciseCoverage")).result
      .filter(({ url }) => /player\/(overlay|cues|caption-feed)\.js/.test(url))
      .flatMap(({ functions }) => functions)
      .reduce((sum, { ranges }) => sum + ranges[0].count, 0);
  const untilTime = (time) => tab.until((time) => document.querySelector("video").currentTime > time, time);

  await tab.run(() => {
    window.changes = 0;
    const everything = { childList: true, subtree: true, attributes: true, characterData: true };
    new MutationObserver(({ length }) => (window.changes += length)).observe(
      document.querySelector("skipline-stage"),
      everything,
    );
  });
  await tab.play();
  await untilTime(cue.start + 0.5);
  for (const [name, end] of [
    ["within a cue", cue.start + 3],
    ["across its end", cue.end + 0.3],
  ]) {
    await tab.run(() => (window.changes = 0));
    if (profiler) await calls();
    await untilTime(end);
    const counted = profiler ? `, ${await calls()} function calls` : "";
    console.log(
      `  overlay ${name}, ${captions.length} cues: ${await tab.run(() => window.changes)} DOM changes${counted}`,
    );
  }
}

for (const kind of BROWSERS) {
  const world = new World(kind);
  try {
    await world.start();
    console.log(await world.browser.version());
    for (const bench of [benchSkips, benchMarks, benchOverlay]) {
      await bench(world);
      await world.closeTabs();
    }
  } finally {
    await world.stop();
  }
}
