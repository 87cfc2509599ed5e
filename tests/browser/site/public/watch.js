// A page that behaves as YouTube's is reported to. Tests play the site's part through `standIn`.

import { Captions } from "./captions.js";

const METHODS_DELAY = 100;
const TOKEN_DELAY = 200;
const CHAPTER_GAP = 12;

const player = document.querySelector("#movie_player");
const captions = new Captions(player);
const element = () => player.querySelector("video");
const announce = (type) => document.dispatchEvent(new CustomEvent(type, { bubbles: true }));
const once = (type) => new Promise((resolve) => element().addEventListener(type, resolve, { once: true }));

let video;
let openedAt;
let stitchedSeconds = 0;
let timeBeforeAd = 0;

async function describe(videoId) {
  const body = JSON.stringify({ videoId, context: { client: { clientName: "WEB" } } });
  return (await fetch("/youtubei/v1/player", { method: "POST", body })).json();
}

function open(response) {
  video = response;
  openedAt = performance.now();
  document.querySelector("h1").textContent = video.videoDetails.title;
  captions.open(video);
  drawChapters();
  if (video.standIn.preroll) standIn.startAd();
  else if (video.standIn.stallAt) streamAndStall();
  else element().src = `/media/${video.standIn.media}`;
}

async function streamAndStall() {
  const source = new MediaSource();
  element().src = URL.createObjectURL(source);
  await new Promise((resolve) => source.addEventListener("sourceopen", resolve));
  const bytes = await (await fetch("/media/video")).arrayBuffer();
  const arrived = Math.round(bytes.byteLength * video.standIn.stallAt);
  const buffer = source.addSourceBuffer('video/webm; codecs="vp8, opus"');
  buffer.appendBuffer(bytes.slice(0, arrived));
  await new Promise((resolve) => buffer.addEventListener("updateend", resolve));
  standIn.resume = () => buffer.appendBuffer(bytes.slice(arrived));
}

function drawChapters() {
  const starts = video?.standIn.chapters ?? [];
  const seconds = Number(video?.videoDetails.lengthSeconds);
  const list = document.querySelector(".ytp-chapters-container");
  const pixels = list.clientWidth - CHAPTER_GAP * (starts.length - 1);
  const chapters = starts.map((start, n) => {
    const chapter = Object.assign(document.createElement("div"), { className: "ytp-chapter-hover-container" });
    chapter.style.width = `${(((starts[n + 1] ?? seconds) - start) / seconds) * pixels}px`;
    chapter.style.marginRight = `${CHAPTER_GAP}px`;
    return chapter;
  });
  list.replaceChildren(...chapters);
}

async function reload(time) {
  element().src = `/media/${video.standIn.media}`;
  await once("loadedmetadata");
  if (time > 0) element().currentTime = time;
}

const methods = {
  getVideoData: () => ({ video_id: video.videoDetails.videoId, isLive: video.videoDetails.isLive }),
  getPlayerResponse: () => standIn.staleResponse ?? video,
  getCurrentTime: () => element().currentTime - stitchedSeconds,
  getAvailableAudioTracks: () =>
    video.standIn.audio.map((id) => {
      const [language, kind] = id.split(".");
      const tags = `\n\x11\n\x05acont\x12\x08${kind === "4" ? "original" : "dubbed-auto"}\n\r\n\x04lang\x12\x05${language}`;
      return { id: `251;${btoa(tags)}` };
    }),
  getAudioTrack() {
    const token = performance.now() > openedAt + TOKEN_DELAY ? `&pot=audio.${video.videoDetails.videoId}` : "";
    const tracks = video.captions?.playerCaptionsTracklistRenderer.captionTracks ?? [];
    return { captionTracks: tracks.map(({ baseUrl }) => ({ url: baseUrl + token })), player };
  },
  loadModule: () => captions.loadModule(),
  getOption: (_, ...rest) => captions.getOption(...rest),
  setOption: (_, ...rest) => captions.setOption(...rest),
};

window.standIn = {
  captions,
  /** What `getPlayerResponse` gives in place of the truth. */
  staleResponse: undefined,

  /** The address changes first. With `lag`, the player follows only when `catchUp` is called. */
  async navigate(id, { lag = false } = {}) {
    const response = await describe(id);
    announce("yt-navigate-start");
    history.pushState(null, "", `/watch?v=${id}`);
    standIn.catchUp = () => open(response);
    if (!lag) open(response);
    announce("yt-navigate-finish");
  },

  /** Leaves for the home page. */
  leave({ miniplayer }) {
    player.classList.toggle("ytp-player-minimized", miniplayer);
    history.pushState(null, "", "/");
    announce("yt-navigate-finish");
  },

  async startAd() {
    timeBeforeAd = element().currentTime;
    player.classList.add("ad-showing");
    element().src = "/media/ad";
    await once("canplay");
  },

  endAd() {
    const loaded = reload(timeBeforeAd);
    player.classList.remove("ad-showing");
    return loaded;
  },

  stitchAd(seconds) {
    stitchedSeconds = seconds;
  },

  changeQuality: () => reload(element().currentTime),

  swapElement() {
    const [time, fresh] = [element().currentTime, element().cloneNode()];
    element().replaceWith(fresh);
    return reload(time);
  },

  playPreview() {
    document.querySelector("#video-preview").className = "shown";
    const preview = document.querySelector("#video-preview video");
    preview.src = "/media/video";
    return preview.play();
  },

  /** Marks the seek bar as SponsorBlock does. */
  addSponsorBlock(start, end) {
    const seconds = Number(video.videoDetails.lengthSeconds);
    const mark = Object.assign(document.createElement("li"), { className: "previewbar" });
    mark.setAttribute("sponsorblock-category", "sponsor");
    Object.assign(mark.style, { left: `${(start / seconds) * 100}%`, right: `${100 - (end / seconds) * 100}%` });
    const list = Object.assign(document.createElement("ul"), { id: "previewbar" });
    list.append(mark);
    player.querySelector(".ytp-progress-bar").prepend(list);
  },
};

new ResizeObserver(drawChapters).observe(player);
player.querySelector(".ytp-fullscreen-button").addEventListener("click", () => player.requestFullscreen());
player.addEventListener("click", ({ target }) => target.closest(".ytp-chrome-bottom") || element().play());
player.addEventListener(
  "timeupdate",
  () => {
    const clock = (seconds) => new Date((seconds || 0) * 1000).toISOString().slice(15, 19);
    player.querySelector(".ytp-time-display").textContent =
      `${clock(element().currentTime)} / ${clock(element().duration)}`;
  },
  true,
);

const [, kind, name] = location.pathname.split("/");
if (kind === "embed") {
  // Embeds have the mobile controls, which lie outside the player.
  const bar = player.querySelector(".ytp-progress-bar");
  bar.className = "ytProgressBarLineHost";
  player.after(bar);
}
if (kind === "shorts") player.id = "shorts-player";
const id = name ?? new URLSearchParams(location.search).get("v");
if (id) open(await describe(id));
setTimeout(() => {
  Object.assign(player, methods);
  standIn.readyAt = performance.now();
}, METHODS_DELAY);
