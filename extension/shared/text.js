// Translated strings, and times as people read and type them.

/** @param {string} name @param {(string | number)[]} values */
export function t(name, ...values) {
  return chrome.i18n.getMessage(name, values.map(String));
}

/** `1:02`, `1:01:02`, or with tenths `1:02.5`. @param {number} seconds */
export function formatTime(seconds, { tenths = false } = {}) {
  const rounded = tenths ? Math.round(seconds * 10) / 10 : Math.floor(seconds);
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = tenths ? (rounded % 60).toFixed(1).padStart(4, "0") : String(rounded % 60).padStart(2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/** Reads `62`, `1:02.5` or `1:01:02`, in full-width characters too. Anything else is NaN. @param {string} text */
export function parseTime(text) {
  const plain = text.normalize("NFKC").trim().replace(",", ".");
  if (!/^\d+(:[0-5]?\d){0,2}(\.\d*)?$/.test(plain)) return NaN;
  return plain.split(":").reduce((total, part) => total * 60 + Number(part), 0);
}

/** `41 s`, `3 min 5 s` or `2 h 10 min`. @param {number} seconds */
export function formatLength(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return t("lengthSeconds", whole);
  if (whole < 3600) return t("lengthMinutes", Math.floor(whole / 60), whole % 60);
  return t("lengthHours", Math.floor(whole / 3600), Math.floor(whole / 60) % 60);
}
