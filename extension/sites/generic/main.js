// Follows the video with captions that was played last, on any site but YouTube.

import { listen } from "../../shared/events.js";
import { runInFrame } from "../frame.js";
import { GenericSource, captionTracks } from "./source.js";

runInFrame((open) => {
  /** @type {GenericSource | undefined} */
  let current;

  function follow() {
    const videos = [...document.querySelectorAll("video")];
    // A listener that is added twice is still called once.
    for (const video of videos) video.textTracks.addEventListener("addtrack", follow);
    const captioned = videos.filter((video) => video.duration > 0 && captionTracks(video).length > 0);
    const playing = captioned.filter((video) => !video.paused);
    const candidates = playing.length > 0 ? playing : captioned;
    const video = candidates.find((each) => each === current?.video) ?? candidates[0];
    if (video === current?.video && (!current || current.playsVideo())) return;
    current = undefined;
    open(video && ((signal) => (current = new GenericSource(video, signal))));
  }

  listen(document, ["loadedmetadata", "durationchange", "play", "emptied"], follow);
  follow();
});
