// Rows of a form, each bound to one setting and labelled by the strings `NAME` and `NAMEHint`.

import { el } from "../../shared/dom.js";
import { saveSettings, settings } from "../../shared/settings.js";
import { t } from "../../shared/text.js";
import { drawOnChange, labelled } from "./page.js";

/** @import { Settings } from "../../shared/settings.js" */

/** @param {keyof Settings} name @param {HTMLInputElement | HTMLSelectElement} control @param {Node[]} beside */
function row(name, control, ...beside) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control.name = name;
  drawOnChange([name], () => Reflect.set(control, property, settings[name]));
  control.addEventListener("change", () => {
    const value = Reflect.get(control, property);
    saveSettings({ [name]: typeof settings[name] === "number" ? Number(value) : value });
  });
  return el("label", { class: "row", "data-name": name }, labelled(t(name), t(`${name}Hint`)), control, ...beside);
}

/** @param {keyof Settings} name @param {string[]} values Each has the string `PREFIX_VALUE`. @param {string} prefix */
export function choice(name, values, prefix) {
  return row(name, el("select", {}, ...values.map((value) => el("option", { value }, t(`${prefix}_${value}`)))));
}

/** @param {keyof Settings} name */
export function toggle(name) {
  return row(name, el("input", { type: "checkbox" }));
}

/** @param {keyof Settings} name */
export function colour(name) {
  return row(name, el("input", { type: "color" }));
}

/**
 * @param {keyof Settings} name @param {{ min: number, max: number, step: number }} range
 * @param {(value: number) => string} describe
 */
export function slider(name, range, describe) {
  const input = el("input", { type: "range", ...range });
  const shown = el("span", { class: "value", "aria-hidden": "true" });
  const element = row(name, input, shown);
  const draw = () => (shown.textContent = input.ariaValueText = describe(input.valueAsNumber));
  input.addEventListener("input", draw);
  drawOnChange([name], draw);
  return element;
}

export function sensitivitySlider() {
  return slider("sensitivity", { min: 0, max: 1, step: 0.05 }, (value) => `${Math.round(value * 100)}%`);
}

/** Takes the next key that is pressed in it. */
export function keyPicker() {
  const input = el("input", { type: "text", readonly: true, class: "key" });
  input.addEventListener("keydown", (event) => {
    const isPlain = /^(\S|Enter|Backspace)$/u.test(event.key) && !event.ctrlKey && !event.altKey && !event.metaKey;
    if (!isPlain) return;
    event.preventDefault();
    saveSettings({ key: event.key.toLowerCase() });
  });
  return row("key", input);
}
