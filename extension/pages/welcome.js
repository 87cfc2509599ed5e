// The first-run page: whether the host answers, what to expect, and the larger models.

import { el } from "../shared/dom.js";
import { loadSettings, settings } from "../shared/settings.js";
import { t } from "../shared/text.js";
import { HostStatus } from "./parts/host-status.js";
import { ModelList } from "./parts/models.js";
import { labelled, section, showPage } from "./parts/page.js";

await loadSettings();
const host = new HostStatus();
const ready = el("div", { class: "ready", role: "status" });
host.changed.on((hello) =>
  ready.replaceChildren(...(hello ? [labelled(t("ready"), t("readyHint", hello.version))] : [])),
);

const tips = ["tipSkip", "tipCaptions", "tipCorrect", "tipPrivate"].map((tip) =>
  el("li", { class: "row" }, labelled(t(tip), t(`${tip}Hint`, settings.key.toUpperCase()))),
);

showPage(
  "welcome",
  el("h1", {}, t("welcomeHeading")),
  el("p", { class: "lead" }, t("description")),
  host.element,
  ready,
  section("howItWorks", el("ul", {}, ...tips)),
  section("models", new ModelList(host).element),
);
