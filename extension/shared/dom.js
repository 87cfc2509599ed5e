// Elements are built, never parsed, so a caption or a title can only ever be text.

/**
 * A function among the attributes is a listener: `onclick` listens for `click`.
 * @template {string} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} [attributes]
 * @param {(Node | string | false | null | undefined)[]} children
 * @returns {Tag extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Tag] : HTMLElement}
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return /** @type {any} */ (element);
}

/** @param {Element} element @param {(Node | string | false | null | undefined)[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** Keeps the site's player from taking a click on ours for a click on the video. @param {HTMLElement} element */
export function keepClicks(element) {
  for (const type of ["click", "dblclick", "mousedown", "pointerdown", "touchstart"]) {
    element.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  }
  return element;
}
