// A browser with a fresh profile, the extension, the host and the stand-in site.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Site, YOUTUBE } from "../site/server.js";
import { Host } from "./host.js";
import { Tab } from "./tab.js";
import { PATIENCE, until } from "./wait.js";

export class World {
  site = new Site();
  #pages = [];

  constructor(kind) {
    this.kind = kind;
  }

  async start({ language = "en-US", dark = false } = {}) {
    await this.site.start();
    const home = (this.home = mkdtempSync(join(tmpdir(), "skipline-browser-")));
    const profile = join(home, "profile");
    // The installer knows Firefox by its folder.
    for (const folder of [profile, join(home, ".mozilla/firefox")]) mkdirSync(folder, { recursive: true });
    const env = {
      PATH: process.env.PATH,
      LANG: "C.UTF-8",
      HOME: home,
      XDG_RUNTIME_DIR: home,
      SKIPLINE_HOME: join(home, "skipline"),
      HF_ENDPOINT: `http://127.0.0.1:${this.site.port}`,
    };
    this.host = new Host(env, profile, this.kind.manifestFolder(profile, home));
    this.browser = await this.kind.launch({ profile, env, proxyPort: this.site.port, language, dark });

    // The first-run page opens by itself. Its tab then serves to reach the extension's storage and tabs.
    this.extension = await this.#find(`${this.kind.origin}/pages/welcome.html`);
    await this.#go(this.extension, `${this.kind.origin}/pages/base.css`);
  }

  async stop() {
    await this.browser?.close();
    this.site.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  /** A notice stays for as long as any test could need it. */
  async resetSettings() {
    await this.extension.run(() => chrome.storage.local.clear());
    await this.set({ noticeSeconds: 600 });
  }

  set(settings) {
    return this.extension.run((settings) => chrome.storage.local.set(settings), settings);
  }

  get(name) {
    return this.extension.run(async (name) => (await chrome.storage.local.get(name))[name], name);
  }

  async closeTabs() {
    for (const page of this.#pages.splice(0)) if (!page.isClosed()) await page.close();
  }

  killHost() {
    return this.host.kill(this.browser.process().pid);
  }

  /** A new video. With `segments`, it has exactly those. */
  async add({ segments, ...options } = {}) {
    const video = this.site.add(options);
    if (segments) await this.host.setSegments(video.id, segments);
    return video;
  }

  async open(url, { hidden = false } = {}) {
    const page = await this.browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    this.#pages.push(page);
    await (hidden ? this.extension.page : page).bringToFront();
    return this.#go(new Tab(page), url);
  }

  async openPrivately(url) {
    await this.extension.run((url) => chrome.windows.create({ url, incognito: true }).then(() => {}), url);
    const tab = await this.#find(url);
    this.#pages.push(tab.page);
    return tab;
  }

  /** A tab that the extension has opened. */
  #find(url) {
    const isThere = (page) => page.evaluate((url) => location.href === url, url).catch(() => false);
    return until(async () => {
      for (const page of await this.browser.pages()) if (await isThere(page)) return new Tab(page);
    }, url);
  }

  async #go(tab, url) {
    // Firefox does not report navigations to an extension's pages, so the page itself is asked.
    tab.page.goto(url, { timeout: 0 }).catch(() => {});
    const hasArrived = (url) => location.href === url && document.readyState === "complete";
    await until(() => tab.run(hasArrived, url).catch(() => false), url);
    return tab;
  }

  /** Opens a video's page, paused at the start, and waits until the extension has taken it up. */
  async watch(video) {
    const tab = await this.open(`${YOUTUBE}/watch?v=${video.id}`);
    await tab.untilCount("skipline-stage", 1);
    return tab.watch();
  }

  /** A new video with these segments, open and marked. */
  async watchWith(segments, options) {
    const video = await this.add({ segments, ...options });
    const tab = await this.watch(video);
    await tab.untilMarks(segments.length);
    return Object.assign(tab, { about: video });
  }

  async openPage(name, query = "") {
    const tab = await this.open(`${this.kind.origin}/pages/${name}.html${query}`);
    await tab.text("main");
    return tab;
  }

  /** The popup for the tab that is in front, in a tab of its own. */
  async popup() {
    const id = await this.extension.run(
      async () => (await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0].id,
    );
    return this.openPage("popup", `?tab=${id}`);
  }
}
