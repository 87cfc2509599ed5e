// All that differs between the two browsers.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";
import { PATIENCE } from "./wait.js";

const EXTENSION = fileURLToPath(new URL("../../../extension", import.meta.url));
export const CHROMIUM_ID = "eoljpphklokcbgfbbfpfolmedpmdofpo";
const FIREFOX_UUID = "6f0d6c0e-5c1b-4a5e-9d53-736b69706c6e";

const COMMON = {
  acceptInsecureCerts: true,
  defaultViewport: null,
  timeout: PATIENCE,
  protocolTimeout: PATIENCE,
};

function find(variable, ...names) {
  const command = names.map((name) => `command -v ${name}`).join(" || ");
  return process.env[variable] ?? execFileSync("sh", ["-c", command], { encoding: "utf8" }).trim();
}

const chromium = {
  origin: `chrome-extension://${CHROMIUM_ID}`,
  manifestFolder: (profile) => join(profile, "NativeMessagingHosts"),

  launch({ profile, env, proxyPort, language, dark }) {
    const settings = { [CHROMIUM_ID]: { incognito: true } };
    mkdirSync(join(profile, "Default"));
    writeFileSync(join(profile, "Default/Preferences"), JSON.stringify({ extensions: { settings } }));
    return puppeteer.launch({
      ...COMMON,
      executablePath: find("CHROMIUM", "chromium", "chromium-browser"),
      userDataDir: profile,
      env: { ...env, LANGUAGE: language.replace("-", "_") },
      enableExtensions: true,
      // A hidden tab must be slowed down as a viewer's is.
      ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows"],
      args: [
        `--load-extension=${EXTENSION}`,
        `--proxy-server=127.0.0.1:${proxyPort}`,
        `--lang=${language}`,
        "--ignore-certificate-errors",
        "--autoplay-policy=no-user-gesture-required",
        "--window-size=1200,900",
        "--screen-info={1280x960}",
        "--disable-component-update",
        "--disable-gpu",
        "--disable-quic",
        ...(dark ? ["--force-dark-mode"] : []),
        ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ],
    });
  },

  /** Opens the real popup. WebDriver has no way to reach Firefox's. */
  async pressToolbarButton(browser, page) {
    await page.triggerExtensionAction((await browser.extensions()).get(CHROMIUM_ID));
    return (await browser.waitForTarget((target) => target.url().endsWith("/popup.html"))).asPage();
  },

  /** No script can answer Chromium's prompt, so the site is allowed beforehand, as on its extensions page. */
  async allowSite(browser, pattern) {
    const page = await browser.newPage();
    await page.goto("chrome://extensions");
    await page.evaluate((id, host) => chrome.developerPrivate.addHostPermission(id, host), CHROMIUM_ID, pattern);
    await page.close();
  },
};

const firefox = {
  origin: `moz-extension://${FIREFOX_UUID}`,
  manifestFolder: (_, home) => join(home, ".mozilla/native-messaging-hosts"),

  async launch({ profile, env, proxyPort, dark }) {
    const browser = await puppeteer.launch({
      ...COMMON,
      browser: "firefox",
      executablePath: find("FIREFOX", "firefox-esr", "firefox"),
      userDataDir: profile,
      env,
      // Without this, WebDriver may not open the extension's pages.
      args: ["--remote-allow-system-access", "--width=1200", "--height=900"],
      extraPrefsFirefox: {
        "extensions.webextensions.uuids": JSON.stringify({ "skipline@skipline": FIREFOX_UUID }),
        "extensions.webextOptionalPermissionPrompts": false,
        "full-screen-api.transition-duration.enter": "0 0",
        "full-screen-api.transition-duration.leave": "0 0",
        "layout.css.prefers-color-scheme.content-override": dark ? 0 : 1,
        "media.autoplay.default": 0,
        "media.block-autoplay-until-in-foreground": false,
        "network.proxy.type": 1,
        "network.proxy.failover_direct": false,
        "network.proxy.allow_bypass": false,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": proxyPort,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": proxyPort,
        "network.dns.disabled": true,
      },
    });
    const extensionData = { type: "path", path: EXTENSION };
    await browser.connection.send("webExtension.install", { extensionData, "moz:allowPrivateBrowsing": true });
    return browser;
  },

  /** Its prompt is switched off above. */
  allowSite: async () => {},
};

const ALL = { chromium, firefox };

/** Both, or the one that SKIPLINE_BROWSER names. */
export const BROWSERS = (process.env.SKIPLINE_BROWSER?.split(",") ?? Object.keys(ALL)).map((name) => {
  if (!ALL[name]) throw new Error(`SKIPLINE_BROWSER is chromium or firefox, not ${name}`);
  return { name, ...ALL[name] };
});
