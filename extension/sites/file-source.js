// A media file from the viewer's disk, with its caption file if there is one.

import { LONGEST_TRACK } from "../player/result.js";
import { Trouble } from "../shared/host.js";
import { ElementSource } from "./element-source.js";

/** @import { Source, Track } from "../player/source" */

/** @implements {Source} */
export class FileSource extends ElementSource {
  hasOwnCaptions = false;

  /** @type {Track} */
  #track;
  #showsCaptions;

  /**
   * @param {HTMLVideoElement} video @param {{ media: File, captions?: File }} files
   * @param {HTMLInputElement} showsCaptions A checkbox. @param {AbortSignal} signal
   */
  constructor(video, { media, captions }, showsCaptions, signal) {
    super(video, signal);
    this.identity = {
      file_name: media.name,
      media_duration: Number.isFinite(video.duration) ? video.duration : undefined,
    };
    this.title = media.name.replace(/( \[[^\]]*\])?\.\w+$/, "");
    this.#track = captions ? { label: "file", isLocal: true, base64: true, read: () => readBase64(captions) } : {};
    this.#showsCaptions = showsCaptions;
    showsCaptions.addEventListener("change", () => this.changed.emit(), { signal });
  }

  spokenTrack() {
    return this.#track;
  }

  shownTrack() {
    return this.#showsCaptions.checked ? this.#track : undefined;
  }

  hideOwnCaptions() {}
}

/** The bytes go to the host as they are, which knows their encoding better. @param {File} file @returns {Promise<string>} */
function readBase64(file) {
  return new Promise((resolve, reject) => {
    if (file.size > LONGEST_TRACK) throw new Trouble("too_large");
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Trouble("bad_track", reader.error?.message));
    reader.readAsDataURL(file);
  });
}
