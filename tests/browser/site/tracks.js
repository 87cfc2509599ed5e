// Caption tracks of each kind that YouTube has, in its json3.

import { readFileSync } from "node:fs";

/** Word-timed automatic captions, with a sponsor read from about 1:00 to 1:43. */
export const SOURDOUGH = readFileSync(new URL("../../../examples/sourdough.en.json3", import.meta.url), "utf8");

const json3 = (events) => JSON.stringify({ wireMagic: "pb3", events });
const sourdoughEvents = () => JSON.parse(SOURDOUGH).events;

export function automatic(language = "en", text = SOURDOUGH) {
  return { languageCode: language, kind: "asr", vssId: `a.${language}`, text };
}

/** With most of its lead-in gone, the read's start is open to doubt. */
export const DOUBTFUL = json3(sourdoughEvents().filter(({ tStartMs }) => tStartMs < 58_000 || tStartMs >= 72_000));

/** The newer automatic captions: a sentence in one piece, with a dummy duration. */
export function sentences() {
  const events = sourdoughEvents().map(({ tStartMs, segs }) => ({
    tStartMs,
    dDurationMs: 3000,
    segs: [{ utf8: segs.map(({ utf8 }) => utf8).join("") }],
  }));
  return automatic("en", json3(events));
}

/** The example over and over, for `hours`. */
export function repeated(hours) {
  const rounds = Array.from({ length: (hours * 3600) / 160 }, (_, round) => round * 160_000);
  const events = sourdoughEvents();
  return automatic(
    "en",
    json3(rounds.flatMap((at) => events.map((event) => ({ ...event, tStartMs: event.tStartMs + at })))),
  );
}

/** A human-made track that shows `cue` for 4 of every 5 seconds. */
export function written(language, cue) {
  const events = Array.from({ length: 30 }, (_, n) => ({
    tStartMs: n * 5000,
    dDurationMs: 4000,
    segs: [{ utf8: cue }],
  }));
  return { languageCode: language, vssId: `.${language}`, text: json3(events) };
}

/** An automatic track that says `sentence` again and again. */
export function spoken(language, sentence) {
  const segs = sentence.split(" ").map((word, n) => ({ utf8: n ? ` ${word}` : word, tOffsetMs: n * 300 }));
  const events = Array.from({ length: 30 }, (_, n) => ({ tStartMs: n * 5000, dDurationMs: 5000, segs }));
  return automatic(language, json3(events));
}

export const ARABIC = "OK اليوم نحاول إنقاذ خميرة قديمة نسيتها في الثلاجة منذ أشهر طويلة";
export const GERMAN = "heute versuchen wir einen alten Sauerteig zu retten der lange im Kühlschrank stand";

export function asWebVtt() {
  const stamp = (millis) => new Date(millis).toISOString().slice(11, 23);
  const events = sourdoughEvents();
  const cues = [];
  // Two events to a cue make lines that are too long, as many sites' are.
  for (let n = 0; n < events.length; n += 2) {
    const text = events.slice(n, n + 2).map(({ segs }) => segs.map(({ utf8 }) => utf8).join(""));
    cues.push(`${stamp(events[n].tStartMs)} --> ${stamp(events[n + 2]?.tStartMs ?? 158_000)}\n${text.join(" ")}`);
  }
  return ["WEBVTT", ...cues].join("\n\n");
}
