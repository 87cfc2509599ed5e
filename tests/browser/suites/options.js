import assert from "node:assert/strict";
import { it } from "node:test";
import { YOUTUBE } from "../site/server.js";
import { until } from "../support/wait.js";

export default (world) => {
  it("asks for YouTube, storage and native messaging, and nothing else that a viewer is warned of", async () => {
    const { permissions, origins } = await world.extension.run(() => chrome.permissions.getAll());
    assert.deepEqual(permissions.sort(), ["activeTab", "nativeMessaging", "storage"]);
    assert.deepEqual(
      origins.filter((origin) => !/youtube|^moz-extension/.test(origin)),
      [],
    );
  });

  it("cannot reach the network from its own pages", async () => {
    const address = `${YOUTUBE}/from-the-extension`;
    const page = await world.openPage("options");
    await assert.rejects(page.run((address) => fetch(address, { mode: "no-cors" }), address));
    assert.ok(!world.site.requests.includes(address));
  });

  it("greets with the host's version on the first-run page", async () => {
    const [{ version }] = await world.host.ask({ type: "hello" });
    const page = await world.openPage("welcome");
    assert.ok((await page.text(".ready")).includes(`Skipline ${version} is running`));
    await page.text("[data-model=base]");
  });

  it("saves each kind of setting, by keyboard too", async () => {
    const page = await world.openPage("options");
    await page.page.select("[name=selfpromo]", "mute");
    await page.set("[name=color]", "#00ffff");
    for (const [name, key] of [
      ["width", "ArrowRight"],
      ["key", "x"],
      ["captions", " "],
    ]) {
      await page.page.focus(`[name=${name}]`);
      await page.page.keyboard.press(key);
    }
    const expected = { selfpromo: "mute", color: "#00ffff", width: 43, key: "x", captions: false };
    for (const [name, value] of Object.entries(expected))
      await until(async () => (await world.get(name)) === value, name);
    await page.until(() => getComputedStyle(document.querySelector("skipline-line")).color === "rgb(0, 255, 255)");
  });

  it("names every control for a screen reader", async () => {
    const unnamed = () =>
      [...document.querySelectorAll("button, input, select, a, [role=slider]")]
        .filter((control) => control.checkVisibility())
        .filter((control) => !(control.ariaLabel || control.labels?.[0]?.innerText || control.innerText)?.trim())
        .map((control) => control.cloneNode().outerHTML); // eslint-disable-line no-restricted-properties
    const tab = await world.watchWith([[10, 20]]);
    await tab.playInto(10);
    assert.equal(await tab.count("[role=status] > skipline-card"), 1);
    assert.deepEqual(await tab.run(unnamed), []);
    const popup = await world.popup();
    await popup.click("[name=edit]");
    assert.deepEqual(await popup.run(unnamed), []);
    for (const [name, loaded] of [
      ["options", "[data-model]"],
      ["library", "[data-id]"],
    ]) {
      const page = await world.openPage(name);
      await page.text(loaded);
      assert.deepEqual(await page.run(unnamed), [], name);
    }
  });

  it("shows each model's size and licence, a download's progress, and why one failed", async () => {
    const [{ models }] = await world.host.ask({ type: "hello" });
    const base = models.find(({ name }) => name === "base");
    const page = await world.openPage("options");
    const row = await page.text("[data-model=base]");
    assert.ok(row.includes(base.licence) && row.includes(`${Math.round(base.bytes / 1e6)} MB`), row);
    assert.equal(await page.count("[data-model=base] input:disabled"), 1);

    world.site.serveModel = (response) => {
      const drip = setInterval(() => response.write(Buffer.alloc(1 << 17)), 50);
      response.on("close", () => clearInterval(drip));
    };
    await page.click("[data-model=base] button");
    await page.until(() => document.querySelector("progress")?.value > 0);
    await page.click("[data-model=base] button");
    await page.untilCount("progress", 0);

    world.site.serveModel = (response) => response.writeHead(403).end();
    await page.click("[data-model=large] button");
    assert.match(await page.text("[data-model=large] .error"), /403/);
    await page.click("[name=model][value=builtin]");
    await until(async () => (await world.get("model")) === "builtin");
  });
};
