// The player's caption module: it loads late, fetches by XHR, draws the text and remembers the setting.

const MODULE_DELAY = 200;

export class Captions {
  #player;
  #isReady = false;
  #container = Object.assign(document.createElement("div"), { className: "ytp-caption-window-container" });
  #events = [];
  #video;
  #fetches = 0;
  track = {};

  constructor(player) {
    this.#player = player;
    this.#container.id = this.#container.className;
    this.button = player.querySelector(".ytp-subtitles-button");
    this.button.addEventListener("click", () =>
      this.choose(this.track.languageCode ? undefined : this.#list()[0]?.vss_id),
    );
    for (const type of ["timeupdate", "seeked"]) player.addEventListener(type, () => this.#draw(), true);
  }

  open(video) {
    this.#video = video;
    const wanted = video.standIn.captionsOn;
    if (wanted) this.#becomeReady();
    this.#show(this.#list().find(({ vss_id }) => vss_id === wanted) ?? {});
  }

  /** As the viewer does, in the menu. */
  choose(vssId, translateTo) {
    this.#becomeReady();
    const entry = this.#list().find(({ vss_id }) => vss_id === vssId);
    this.setOption("track", { ...entry, ...(translateTo && { translationLanguage: { languageCode: translateTo } }) });
  }

  loadModule() {
    setTimeout(() => this.#becomeReady(), MODULE_DELAY);
  }

  getOption(name, { includeAsr } = {}) {
    if (!this.#isReady) return undefined;
    return name === "track" ? this.track : this.#list().filter(({ kind }) => includeAsr || kind !== "asr");
  }

  setOption(name, value) {
    if (!this.#isReady) return;
    if (name === "reload") return this.#show(this.track);
    localStorage["yt-player-sticky-caption"] = Boolean(value.languageCode);
    if (value.languageCode) {
      localStorage["yt-player-caption-sticky-language"] = value.languageCode;
      localStorage["yt-player-caption-language-preferences"] = JSON.stringify([value.languageCode]);
    }
    this.#show(value);
  }

  #becomeReady() {
    this.#isReady = true;
    if (!this.#container.isConnected) this.#player.append(this.#container);
  }

  #list() {
    const tracks = this.#video.captions?.playerCaptionsTracklistRenderer.captionTracks ?? [];
    return tracks.map(({ languageCode, kind = "", vssId, baseUrl }) => ({
      languageCode,
      kind,
      vss_id: vssId,
      baseUrl,
    }));
  }

  #show(track) {
    this.track = track;
    this.button.ariaPressed = Boolean(track.languageCode);
    this.#events = [];
    this.#draw();
    if (!track.languageCode) return;
    const url = new URL(track.baseUrl, location.href);
    const token = { fmt: "json3", pot: `player.${url.searchParams.get("v")}`, potc: 1, c: "WEB", cpn: this.#fetches++ };
    for (const [name, value] of Object.entries(token)) url.searchParams.set(name, value);
    if (track.translationLanguage) url.searchParams.set("tlang", track.translationLanguage.languageCode);
    const request = new XMLHttpRequest();
    request.open("GET", url);
    request.setRequestHeader("x-player", "1");
    request.onload = () => {
      if (this.track === track && request.status === 200) this.#events = JSON.parse(request.responseText).events;
      this.#draw();
    };
    request.send();
  }

  #draw() {
    const millis = this.#player.querySelector("video").currentTime * 1000;
    const event = this.#events.findLast(({ tStartMs }) => tStartMs <= millis);
    const text = event?.segs.map(({ utf8 }) => utf8).join("") ?? "";
    if (text === this.#container.textContent) return;
    const window = Object.assign(document.createElement("div"), { className: "caption-window" });
    window.append(
      Object.assign(document.createElement("span"), { className: "ytp-caption-segment", textContent: text }),
    );
    this.#container.replaceChildren(...(text ? [window] : []));
  }
}
