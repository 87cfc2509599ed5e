// The sites beside YouTube that the viewer has granted.

/** The match patterns of the sites that need no grant. */
export function builtInSites() {
  return chrome.runtime.getManifest().content_scripts?.[0].matches ?? [];
}

export async function grantedSites() {
  const { origins = [] } = await chrome.permissions.getAll();
  return origins.filter((origin) => /^(https?|\*):/.test(origin) && !builtInSites().includes(origin));
}

/** Must be called while a click is handled. @param {string} pattern */
export function grantSite(pattern) {
  return chrome.permissions.request({ permissions: ["scripting"], origins: [pattern] });
}

/**
 * The match pattern for an address as the browser gives it or a person types it. Undefined for anything but a website.
 * @param {string} address
 */
export function sitePattern(address) {
  const typed = address.trim();
  const url = URL.parse(typed.includes("://") ? typed : `https://${typed}`);
  const isWebsite = url && /^https?:$/.test(url.protocol) && /^[\w.-]+$/.test(url.hostname);
  return isWebsite ? `${url.protocol}//${url.hostname}/*` : undefined;
}

/** @param {string} pattern */
export function siteName(pattern) {
  return pattern.replace(/^https:\/\/|\/\*$/g, "");
}
