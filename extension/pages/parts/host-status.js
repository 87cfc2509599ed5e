// Says when the host cannot be reached, with the one command that mends it, and keeps trying.

import { el, fill } from "../../shared/dom.js";
import { Emitter, Latest } from "../../shared/events.js";
import { HOST_TROUBLES, ask, hostLost, persist } from "../../shared/host.js";
import { t } from "../../shared/text.js";
import { button } from "./page.js";

/** @import { Hello } from "../../protocol" */

/** @type {Record<string, string>} */
const REMEDIES = {
  host_missing: "skipline install",
  host_outdated: "skipline install",
  host_crashed: "skipline doctor",
};

export class HostStatus {
  element = el("div", { class: "trouble", role: "alert", hidden: true });
  /** Emits the host's greeting, or nothing when it is out of reach. @type {Emitter<[Hello | undefined]>} */
  changed = new Emitter();

  #asking = new Latest();
  #isAsking = false;

  constructor() {
    hostLost.on(() => this.#isAsking || this.#greet());
    // The viewer is back from the terminal, and should not have to sit out the back-off.
    window.addEventListener("focus", () => this.#isAsking && this.#greet());
    this.#greet();
  }

  async #greet() {
    const signal = this.#asking.next();
    this.#isAsking = true;
    const hello = await persist(
      () => ask({ type: "hello" }, { signal }),
      signal,
      ({ code }) => {
        this.#show(code);
        this.changed.emit(undefined);
      },
    );
    if (!hello) return;
    this.#isAsking = false;
    this.#show(undefined);
    this.changed.emit(hello);
  }

  /** @param {string | undefined} code */
  #show(code) {
    if (code === this.element.dataset.code) return;
    this.element.hidden = !code;
    this.element.dataset.code = code;
    if (code) fill(this.element, ...remedyFor(code));
  }
}

/** @param {string} trouble */
export function remedyFor(trouble) {
  const code = HOST_TROUBLES.includes(trouble) ? trouble : "host_crashed";
  const command = REMEDIES[code];
  const copy = button(t("copy"), async () => {
    await navigator.clipboard.writeText(command);
    copy.textContent = t("copied");
  });
  return [
    el("strong", {}, t(code)),
    el("p", {}, t("runCommand")),
    el("div", { class: "command" }, el("code", {}, command), copy),
  ];
}
