// Runs every suite in each real browser, with the real extension and the real host.

import { after, afterEach, before, beforeEach, describe } from "node:test";
import { BROWSERS } from "./support/browsers.js";
import { World } from "./support/world.js";

const SUITES = ["tracks", "navigation", "skipping", "captions", "popup", "options", "host", "other-sites", "offline"];
const chosen = process.env.SKIPLINE_SUITE?.split(",") ?? SUITES;
const suites = await Promise.all(chosen.map(async (name) => [name, (await import(`./suites/${name}.js`)).default]));

for (const kind of BROWSERS) {
  describe(kind.name, () => {
    const world = new World(kind);
    before(() => world.start());
    after(() => world.stop());
    for (const [name, defineTests] of suites) {
      describe(name, () => {
        beforeEach(() => world.resetSettings());
        afterEach(async () => {
          world.host.register();
          await world.closeTabs();
        });
        defineTests(world);
      });
    }
  });
}
