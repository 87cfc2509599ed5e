// The extension's pure parts, and its strings.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { describe, it } from "node:test";
import { cueAt, linesHeard } from "../../extension/player/cues.js";
import { landingFor, plan, stretches } from "../../extension/player/plan.js";
import { Trouble, persist } from "../../extension/shared/host.js";
import { sitePattern } from "../../extension/shared/sites.js";
import { formatTime, parseTime } from "../../extension/shared/text.js";
import { originalLanguage, spokenTrack } from "../../extension/sites/youtube/player.js";

const read = (path) => readFileSync(new URL(`../../extension/${path}`, import.meta.url), "utf8");
const segment = (start, end, more) => ({ category: "sponsor", start, end, confident: true, ...more });

describe("the plan", () => {
  it("only offers what the host is unsure of", () => {
    const actions = (sponsor) =>
      plan([segment(0, 9, { confident: false })], { sponsor }, false).map(({ action }) => action);
    assert.deepEqual(["skip", "mute", "offer", "mark", "off"].map(actions), [
      ["offer"],
      ["offer"],
      ["offer"],
      ["mark"],
      [],
    ]);
  });

  it("joins touching segments, but does not let an unsure one ride along", () => {
    const segments = [segment(20.3, 30), segment(10, 20), segment(30, 40, { confident: false }), segment(50, 60)];
    const joined = stretches(plan(segments, { sponsor: "skip" }, false));
    assert.deepEqual(
      joined.map(({ action, start, end }) => `${action} ${start} ${end}`),
      ["skip 10 30", "skip 50 60", "offer 30 40"],
    );
  });

  it("never lands past the end, nor spins in a loop that is all ad", () => {
    assert.equal(landingFor({ start: 50, end: 70 }, { duration: 60, loop: false }), 59.999);
    assert.equal(landingFor({ start: 50, end: 59.2 }, { duration: 60, loop: true }), 0);
    assert.equal(landingFor({ start: 0, end: 60 }, { duration: 60, loop: true }), undefined);
  });
});

describe("cues", () => {
  it("tells a silence inside a run from a part that has yet to come", () => {
    const [a, b, c] = [
      { start: 1, end: 2 },
      { start: 3, end: 4 },
      { start: 50, end: 51 },
    ];
    assert.deepEqual(
      [0, 1, 2, 4, 50.5, 60].map((time) => cueAt([[a, b], [c]], time)),
      [
        { until: 1, isInRun: false },
        { cue: a, until: 2, isInRun: true },
        { until: 3, isInRun: true },
        { until: 50, isInRun: false },
        { cue: c, until: 51, isInRun: true },
        { until: Infinity, isInRun: false },
      ],
    );
  });

  it("leaves out jumped words by their places in code points", () => {
    const cue = {
      lines: ["🍞 one two", "three four"],
      word_starts: [
        [0, 0],
        [2, 1],
        [6, 2],
        [10, 3],
        [16, 4],
      ],
    };
    assert.deepEqual(linesHeard(cue, [{ start: 2, end: 4 }], 0), ["🍞 one", "four"]);
    assert.deepEqual(linesHeard(cue, [{ start: 0, end: 2.4 }], 3), ["three four"]);
    assert.deepEqual(linesHeard(cue, [{ start: 0, end: 3.2 }], 3.2), ["three four"]);
    assert.deepEqual(linesHeard(cue, [{ start: 2, end: 4 }], 2.5), cue.lines);
  });
});

describe("the track to search", () => {
  const choose = (labels, language, byDefault) => {
    const tracks = labels.map((label, index) => ({
      label,
      index,
      isAutomatic: label[0] === "a",
      language: label.split(".")[1],
    }));
    return spokenTrack(tracks, language, byDefault)?.label;
  };

  it("is the original language's, and never a dub's", () => {
    assert.equal(choose(["a.ar", ".en", "a.en"], "en-US"), "a.en");
    assert.equal(choose(["a.en", "a.es"], "es-US"), "a.es");
    assert.equal(choose(["a.en"], "es"), undefined);
    assert.equal(choose([".fr", "a.de"]), "a.de");
    assert.equal(choose([".fr", ".en-GB"], undefined, 1), ".en-GB");
    assert.equal(choose([]), undefined);
  });

  it("knows the original language from either list of audio tracks", () => {
    const id = (kind, language) => ({
      id: `251;${btoa(`\n\x05acont\x12\x08${kind}\n\x0a\n\x04lang\x12\x02${language}`)}`,
    });
    assert.equal(originalLanguage([{ id: ";%" }, id("dubbed-auto", "ar"), id("original", "es")], []), "es");
    assert.equal(originalLanguage([], [{ audioTrackId: "ar.10" }, { audioTrackId: "en-US.4" }]), "en-US");
  });
});

describe("what the viewer types", () => {
  it("reads times, and refuses what is not one", () => {
    assert.deepEqual([" 62 ", "1:02.5", "1:02,5", "1:01:02", "１：０２"].map(parseTime), [62, 62.5, 62.5, 3662, 62]);
    for (const text of ["", "-3", "1:75", "1e3", "1:2:3:4", "soon"]) assert.ok(Number.isNaN(parseTime(text)), text);
    assert.deepEqual([formatTime(3662.9), formatTime(59.96, { tenths: true })], ["1:01:02", "1:00.0"]);
  });

  it("grants one site and no more", () => {
    assert.equal(sitePattern(" Example.org/watch?v=1 "), "https://example.org/*");
    assert.equal(sitePattern("http://nas.local:8096/web"), "http://nas.local/*");
    for (const text of ["", "*", "*.org", "file:///home", "chrome://settings"])
      assert.equal(sitePattern(text), undefined, text);
  });
});

describe("retrying", () => {
  /** The seconds waited between the tries of a job that fails nine times. */
  async function waitsFor(context, trouble) {
    const waits = [];
    context.mock.method(globalThis, "setTimeout", (wake, millis) => {
      waits.push(millis / 1000);
      wake();
    });
    const job = () => (waits.length < 9 ? Promise.reject(trouble) : undefined);
    await persist(job, new AbortController().signal, () => {});
    context.mock.reset();
    return waits;
  }

  it("backs off for a missing host, and gives up on a track that crashes it or is bad", async (context) => {
    assert.deepEqual(await waitsFor(context, new Trouble("host_missing")), [1, 2, 4, 8, 16, 32, 60, 60, 60]);
    assert.deepEqual(await waitsFor(context, new Trouble("host_crashed", "", "analyze")), [1, 2]);
    assert.deepEqual(await waitsFor(context, new Trouble("bad_track")), []);
  });
});

describe("strings", () => {
  const [english, chinese] = ["en", "zh_TW"].map((locale) => JSON.parse(read(`_locales/${locale}/messages.json`)));

  it("are all in both languages, with the same blanks", () => {
    const blanks = (messages) =>
      Object.entries(messages).map(([name, { message }]) => [name, message.match(/\$\d/g)?.sort()]);
    assert.deepEqual(blanks(chinese), blanks(english));
  });

  it("exist for every name in the source", () => {
    const files = readdirSync(new URL("../../extension", import.meta.url), { recursive: true }).filter((name) =>
      name.endsWith(".js"),
    );
    const names = files.flatMap((file) => [
      ...read(file).matchAll(/\b(?:t|section|toggle|slider|choice|colour)\(\s*"(\w+)"/g),
    ]);
    assert.ok(names.length > 50);
    assert.deepEqual(
      names.map(([, name]) => name).filter((name) => !english[name]),
      [],
    );
  });
});
