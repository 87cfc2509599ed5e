// Lists the models, to download, choose and remove them.

import { el, fill } from "../../shared/dom.js";
import { Trouble, ask } from "../../shared/host.js";
import { saveSettings, settings } from "../../shared/settings.js";
import { t } from "../../shared/text.js";
import { button, drawOnChange, keepingFocus, labelled } from "./page.js";

/** @import { ModelInfo, ModelRole } from "../../protocol" */
/** @import { HostStatus } from "./host-status.js" */

const SETTING_FOR = /** @type {const} */ ({ detector: "model", line_breaker: "lineModel" });

export class ModelList {
  element = el("div");

  /** @type {ModelInfo[]} */
  #models = [];
  /** @type {Map<string, { progress: HTMLProgressElement, cancel: () => void }>} */
  #downloads = new Map();
  /** @type {Map<string, string>} */
  #errors = new Map();

  /** @param {HostStatus} host */
  constructor(host) {
    host.changed.on((hello) => this.#show(hello?.models ?? []));
    drawOnChange(Object.values(SETTING_FOR), () => this.#show(this.#models));
  }

  /** @param {ModelInfo[]} models */
  #show(models) {
    this.#models = models;
    const groups = models.length > 0 ? [this.#group("detector"), this.#group("line_breaker")] : [];
    keepingFocus(this.element, () =>
      fill(this.element, ...groups, !groups.length && el("p", { class: "row faint" }, t("modelsUnknown"))),
    );
  }

  /** @param {ModelRole} role */
  #group(role) {
    const models = this.#models.filter((model) => model.role === role);
    return el(
      "fieldset",
      {},
      el("legend", {}, t(`role_${role}`)),
      el("div", { class: "row" }, this.#radio(role, "auto", labelled(t("model_auto"), t("model_autoHint")), true)),
      ...models.map((model) => this.#row(model)),
    );
  }

  /** @param {ModelRole} role @param {string} value @param {Node} label @param {boolean} isInstalled */
  #radio(role, value, label, isInstalled) {
    const name = SETTING_FOR[role];
    const state = { checked: settings[name] === value, disabled: !isInstalled, "data-key": `${name} ${value}` };
    const input = el("input", {
      type: "radio",
      name,
      value,
      ...state,
      onchange: () => saveSettings({ [name]: value }),
    });
    return el("label", { class: "choice" }, input, label);
  }

  /** @param {ModelInfo} model */
  #row(model) {
    const { name, role, description, licence, bytes, installed } = model;
    const size = bytes > 0 && t("megabytes", Math.round(bytes / 1e6).toLocaleString());
    const label = labelled(t(`model_${name}`) || name, t(`about_${role}_${name}`) || description);
    label.append(el("small", {}, [size, t("licence", licence)].filter(Boolean).join(" · ")));
    const error = this.#errors.get(name);
    if (error) label.append(el("small", { class: "error", role: "alert" }, error));
    return el(
      "div",
      { class: "row", "data-model": name },
      this.#radio(role, name, label, installed),
      ...this.#actions(model),
    );
  }

  /** @param {ModelInfo} model */
  #actions(model) {
    if (model.bytes === 0) return [];
    const key = { "data-key": model.name };
    const download = this.#downloads.get(model.name);
    if (download) return [download.progress, button(t("cancel"), download.cancel, key)];
    return [button(t(model.installed ? "remove" : "download"), () => this.#change(model), key)];
  }

  /** Downloads a model that is missing, or removes one that is there. @param {ModelInfo} model */
  async #change({ name, role, installed }) {
    const controller = new AbortController();
    const progress = el("progress", { "aria-label": t("download") });
    if (!installed) this.#downloads.set(name, { progress, cancel: () => controller.abort() });
    if (installed && settings[SETTING_FOR[role]] === name) saveSettings({ [SETTING_FOR[role]]: "auto" });
    this.#errors.delete(name);
    this.#show(this.#models);
    try {
      const done = await ask(
        { type: installed ? "remove" : "pull", model: name },
        {
          signal: controller.signal,
          onPartial: (reply) =>
            reply.type === "progress" && reply.total > 0 && (progress.value = reply.received / reply.total),
        },
      );
      this.#models = done.models;
    } catch (error) {
      if (!controller.signal.aborted) this.#errors.set(name, Trouble.from(error).message || t("host_crashed"));
    }
    this.#downloads.delete(name);
    this.#show(this.#models);
  }
}
