// What all of the extension's pages have in common.

import { el } from "../../shared/dom.js";
import { settings, settingsChanged } from "../../shared/settings.js";
import { formatLength, t } from "../../shared/text.js";

/** @param {"popup" | "options" | "library" | "welcome"} page @param {Node[]} content */
export function showPage(page, ...content) {
  const isPopup = page === "popup";
  document.documentElement.lang = t("languageTag");
  if (!isPopup) document.title = `${t(`${page}Title`)} · Skipline`;
  const links = ["library", "options"].map((name) =>
    el(
      "a",
      { href: `${name}.html`, target: isPopup && "_blank", "aria-current": name === page && "page" },
      t(`${name}Title`),
    ),
  );
  const brand = el(
    isPopup ? "h1" : "span",
    { class: "brand" },
    el("img", { src: "../icons/icon.svg", alt: "" }),
    "Skipline",
  );
  document.body.append(el("header", {}, brand, el("nav", {}, ...links)), el("main", {}, ...content));
}

/** @param {string} name Of its heading's string, and its id. @param {Node[]} content */
export function section(name, ...content) {
  return el("section", { id: name }, el("h2", {}, t(name)), el("div", { class: "card" }, ...content));
}

/** @param {string} label @param {() => unknown} onclick @param {Record<string, string | boolean>} [attributes] */
export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

/** A name over a fainter line. @param {string} name @param {string} [detail] */
export function labelled(name, detail) {
  return el("span", { class: "labelled" }, el("bdi", {}, name), detail && el("small", {}, detail));
}

/** Calls `draw` now, and again when one of the named settings changes. @param {string[]} names @param {() => void} draw */
export function drawOnChange(names, draw) {
  settingsChanged.on((changed) => changed.some((name) => names.includes(name)) && draw());
  draw();
}

export function timeSaved() {
  const line = el("p", { class: "saved" });
  drawOnChange(["saved"], () => {
    const { seconds, skips } = settings.saved;
    line.hidden = skips === 0;
    line.textContent = t(skips === 1 ? "savedOnce" : "saved", formatLength(seconds), skips.toLocaleString());
  });
  return line;
}

/**
 * Redraws a part of a page without losing a keyboard user's place: focus returns to the same `data-key`.
 * @param {HTMLElement} root @param {() => void} draw
 */
export function keepingFocus(root, draw) {
  const hadFocus = root.contains(document.activeElement);
  const key = document.activeElement?.getAttribute("data-key");
  draw();
  if (!hadFocus || root.contains(document.activeElement)) return;
  const controls = /** @type {HTMLElement[]} */ ([...root.querySelectorAll("[data-key]")]);
  (controls.find((control) => control.dataset.key === key) ?? controls[0])?.focus();
}
