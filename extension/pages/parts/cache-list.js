// Lists the cached videos, and forgets one or all.

import { el, fill } from "../../shared/dom.js";
import { Latest } from "../../shared/events.js";
import { HOST_TROUBLES, Trouble, ask } from "../../shared/host.js";
import { formatLength, formatTime, t } from "../../shared/text.js";
import { button, keepingFocus, labelled } from "./page.js";

/** @import { CachedVideo, Listed } from "../../protocol" */

const PAGE = 50;

export class CacheList {
  element = el("div");

  #limit = PAGE;
  #listing = new Latest();

  async refresh() {
    const signal = this.#listing.next();
    /** @type {CachedVideo[]} */
    const videos = [];
    try {
      const listed = await ask(
        { type: "list", limit: this.#limit },
        { signal, onPartial: (reply) => reply.type === "videos" && videos.push(...reply.videos) },
      );
      keepingFocus(this.element, () => this.#draw(videos, listed));
    } catch (error) {
      if (!signal.aborted) this.#report(error);
    }
  }

  /** @param {CachedVideo[]} videos @param {Listed} listed */
  #draw(videos, { total, bytes }) {
    if (total === 0) return fill(this.element, el("p", { class: "row faint" }, t("cacheEmpty")));
    const showMore = () => {
      this.#limit += PAGE;
      this.refresh();
    };
    const count = t(
      total === 1 ? "cacheSizeOne" : "cacheSize",
      t("megabytes", (bytes / 1e6).toFixed(1)),
      total.toLocaleString(),
    );
    /** @type {HTMLElement} */
    const footer = el(
      "div",
      { class: "row" },
      el("span", { class: "labelled faint" }, count),
      videos.length < total && button(t("showMore"), showMore, { "data-key": "more" }),
      button(t("forgetAll"), () => this.#confirmClear(footer), { name: "forgetAll" }),
    );
    fill(this.element, el("ul", {}, ...videos.map((video) => this.#row(video))), footer);
  }

  /** @param {CachedVideo} video */
  #row({ video_id, title, channel, duration, skippable, used }) {
    const name = title || video_id;
    const day = new Date(used * 1000).toLocaleDateString(t("languageTag"), { dateStyle: "medium" });
    return el(
      "li",
      { class: "row", "data-id": video_id },
      labelled(name, [channel, formatTime(duration), day].filter(Boolean).join(" · ")),
      skippable > 0 && el("span", { class: "tag" }, t("saves", formatLength(skippable))),
      button(t("forget"), () => this.#erase({ type: "forget", video_id }), {
        class: "quiet",
        "data-key": video_id,
        "aria-label": `${t("forget")} ${name}`,
      }),
    );
  }

  /** @param {HTMLElement} footer */
  #confirmClear(footer) {
    const edits = el("input", { type: "checkbox", name: "corrections" });
    const cancel = button(t("cancel"), () => this.refresh());
    const clear = () => this.#erase({ type: "clear", corrections: edits.checked });
    fill(
      footer,
      el("label", { class: "choice" }, edits, t("forgetEdits")),
      cancel,
      button(t("forgetAll"), clear, { class: "danger", name: "confirm" }),
    );
    cancel.focus();
  }

  /** @param {import("../../protocol").Request & { type: "forget" | "clear" }} request */
  #erase(request) {
    return ask(request).then(
      () => this.refresh(),
      (error) => this.#report(error),
    );
  }

  /** @param {unknown} error */
  #report(error) {
    const { code, message } = Trouble.from(error);
    if (!HOST_TROUBLES.includes(code)) this.element.prepend(el("p", { class: "row error", role: "alert" }, message));
  }
}
