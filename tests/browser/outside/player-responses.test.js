// Checks the choice of track on responses that were saved from the real site.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { originalLanguage, readTracks, spokenTrack } from "../../../extension/sites/youtube/player.js";

globalThis.location = new URL("https://www.youtube.com/watch");

for (const [name, language] of [
  ["auto-dubbed", "en-US"],
  ["manual-and-asr", undefined],
]) {
  it(`outside: searches the automatic English track of ${name}`, () => {
    assert.ok(process.env.SKIPLINE_TEST_DATA, "needs SKIPLINE_TEST_DATA");
    const response = JSON.parse(readFileSync(`${process.env.SKIPLINE_TEST_DATA}/captions/player/${name}.json`));
    assert.equal(originalLanguage([], response.captions.playerCaptionsTracklistRenderer.audioTracks), language);
    const track = spokenTrack(readTracks(response, response.videoDetails.videoId), language);
    assert.equal(track.label, "a.en");
    assert.equal(track.address.searchParams.get("kind"), "asr");
  });
}
