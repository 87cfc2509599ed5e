import assert from "node:assert/strict";
import { it } from "node:test";
import { OTHER_SITE, YOUTUBE } from "../site/server.js";
import { ARABIC, GERMAN, SOURDOUGH, automatic, sentences, spoken, written } from "../site/tracks.js";
import { gate, until } from "../support/wait.js";

const ours = (video) => video.requests.filter(({ byPlayer }) => !byPlayer);
const routes = (video) => ours(video).map(({ route }) => route);

export default (world) => {
  it("finds the sponsor read and skips it, with captions off", async () => {
    const [read] = (await world.host.analyze(SOURDOUGH)).segments;
    assert.ok(read.confident && Math.abs(read.start - 61) < 6 && Math.abs(read.end - 103) < 6, JSON.stringify(read));
    const video = await world.add();
    const tab = await world.watch(video);
    await tab.untilCount("skipline-mark:not([data-unsure])", 1);
    const [landing, ...more] = await tab.playInto(read.start);
    assert.ok(Math.abs(landing - read.end) < 0.1 && more.length === 0);
    assert.deepEqual(
      video.requests.map(({ route, byPlayer }) => [route, byPlayer]),
      [["audio", false]],
    );
    assert.equal(await tab.count("skipline-line"), 0);
  });

  it("reuses the player's own request, once for both segments and captions", async () => {
    const tab = await world.watchWith([[10, 20]], { captionsOn: "a.en", deadRoutes: ["audio", "api"] });
    await tab.seek(1);
    await tab.lines();
    assert.deepEqual(
      routes(tab.about).filter((route) => route === "player"),
      ["player"],
    );
  });

  it("asks the player API when the player's addresses are refused", async () => {
    const { about } = await world.watchWith([[10, 20]], { deadRoutes: ["audio"] });
    assert.deepEqual(routes(about), ["audio", "api"]);
  });

  it("has the player load the track as a last resort, and puts the viewer's setting back", async () => {
    const held = gate();
    const tab = await world.watch(
      await world.add({ segments: [[10, 20]], deadRoutes: ["audio", "api"], faults: [held] }),
    );
    const setting = () => ({ ...localStorage, on: document.querySelector(".ytp-subtitles-button").ariaPressed });
    await tab.run(() => {
      localStorage.clear();
      localStorage["yt-player-caption-sticky-language"] = "fr";
    });
    held.open();
    await tab.untilMarks(1);
    assert.deepEqual(await tab.run(setting), { "yt-player-caption-sticky-language": "fr", on: "false" });
    assert.deepEqual(await tab.run(() => standIn.captions.track), {});
  });

  it("goes on past a 403 and a page of HTML", async () => {
    const { about } = await world.watchWith([[10, 20]], { faults: [403, "html"] });
    assert.deepEqual(routes(about), ["audio", "api", "api"]);
  });

  it("backs off after a 429, and meanwhile says so and caches nothing", async () => {
    const held = gate();
    const video = await world.add({ segments: [[10, 20]], faults: [429, held] });
    const tab = await world.watch(video);
    const popup = await world.popup();
    assert.match(await popup.text(".status[data-code=track_unavailable]"), /did not hand over/);
    assert.equal(await world.host.lookup(video.id), undefined);
    held.open();
    await tab.untilMarks(1);
    const [refused, next] = ours(video);
    assert.ok(next.at - refused.at >= 3900);
  });

  it("searches the original language of a dubbed video, and shows the track that the viewer chose", async () => {
    const tracks = [spoken("ar", ARABIC), spoken("de", GERMAN), written("en", "Not this one"), automatic("en")];
    const tab = await world.watchWith([[10, 20]], { tracks, audio: ["ar.10", "de-DE.10", "en-US.4"] });
    assert.deepEqual(
      ours(tab.about).map(({ vssId }) => vssId),
      ["a.en"],
    );
    await tab.seek(0.5);
    await tab.run(() => standIn.captions.choose("a.de"));
    assert.match((await tab.lines())[0], /^heute versuchen/);
  });

  it("reads sentence-timed captions in British English", async () => {
    const video = await world.add({ tracks: [{ ...sentences(), languageCode: "en-GB", vssId: "a.en-GB" }] });
    const tab = await world.watch(video);
    await tab.untilCount("skipline-mark[data-category=sponsor]:not([data-unsure])", 1);
    assert.deepEqual(
      ours(video).map(({ vssId }) => vssId),
      ["a.en-GB"],
    );
  });

  it("does nothing for a tab until it is visible or playing", async () => {
    const videos = [await world.add({ segments: [[10, 20]] }), await world.add({ segments: [[10, 20]] })];
    const tabs = [];
    for (const { id } of videos) {
      tabs.push(await world.open(`${YOUTUBE}/watch?v=${id}`, { hidden: true }));
      await tabs.at(-1).until(() => document.hidden && standIn.readyAt);
    }
    await tabs[0].run(() => void document.querySelector("video").play());
    await tabs[0].untilMarks(1);
    assert.deepEqual(videos[1].requests, []);
    await tabs[1].page.bringToFront();
    await tabs[1].untilMarks(1);
  });

  it("follows no address that a script in the page slips in", async () => {
    const [first, forged, other] = [await world.add(), await world.add(), await world.add()];
    const tab = await world.watch(first);
    const addresses = [
      `${OTHER_SITE}/api/timedtext?v=${forged.id}&pot=forged`,
      `/account?v=${forged.id}&pot=forged`,
      `/api/timedtext?v=${other.id}&pot=forged`,
    ];
    await tab.run(
      async (id, addresses) => {
        const player = document.querySelector("#movie_player");
        while (!player.getAudioTrack) await new Promise(requestAnimationFrame);
        player.getAudioTrack = () => ({ captionTracks: [null, 7, ...addresses.map((url) => ({ url }))] });
        player.getAvailableAudioTracks = () => "not a list";
        await standIn.navigate(id);
      },
      forged.id,
      addresses,
    );
    await until(() => world.host.lookup(forged.id));
    assert.deepEqual(other.requests, []);
    assert.deepEqual(
      world.site.requests.filter((url) => /forged/.test(url) && !url.startsWith(`${YOUTUBE}/api/timedtext`)),
      [],
    );
  });
};
