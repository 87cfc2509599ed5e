//! Which browsers a user has, and where each of them must be told about the host.

use std::fs;
use std::path::{Path, PathBuf};

use crate::browsers::{BROWSERS, Browser, CHROME_KEY, FIREFOX, OWN};
use crate::manifest::{self, HOST_NAME};
use crate::receipt::{Item, Receipt};
use crate::{Family, Layout, Os, System};

/// A browser that is installed.
#[derive(Clone, Debug)]
pub struct Found {
    pub name: String,
    pub family: Family,
    pub sandbox: Option<Sandbox>,
    /// Empty if the browser cannot start a host at all.
    pub slots: Vec<Slot>,
    /// The unpacked extension that this browser can read.
    pub extension: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sandbox {
    Flatpak(&'static str),
    Snap(&'static str),
}

/// A place where a browser looks for the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The manifest's own path.
    File(PathBuf),
    /// A key under `HKEY_CURRENT_USER` whose default value is the manifest's path.
    Registry(String),
}

pub(crate) fn browsers(layout: &Layout, receipt: &Receipt) -> Vec<Found> {
    let system = &layout.system;
    let mut found = Vec::new();
    let mut add = |name, family, sandbox, slots| {
        let extension = match sandbox {
            // A snap may not read hidden folders of the user's home.
            Some(Sandbox::Snap(snap)) => system.folder(&format!("~/snap/{snap}/common/skipline-extension")),
            _ => layout.extension(),
        };
        found.push(Found { name, family, sandbox, slots, extension });
    };
    for browser @ &Browser { name, family, .. } in BROWSERS {
        let signs = found_signs(browser, system, receipt);
        if !signs.is_empty() {
            add(name.to_owned(), family, None, slots(browser, system, &signs));
        }
        if system.os != Os::Linux {
            continue;
        }
        if let Some(application) = browser.flatpak {
            let inside = system.inside_flatpak(application);
            if inside.user_home.is_dir() {
                let mut signs = found_signs(browser, &inside, receipt);
                if signs.is_empty() && family == Family::Chromium {
                    signs.push(inside.folder(browser.place(Os::Linux).signs[0]));
                }
                let sandbox = Some(Sandbox::Flatpak(application));
                add(format!("{name} (Flatpak)"), family, sandbox, slots(browser, &inside, &signs));
            }
        }
        if let Some(snap) = found_snap(browser, system) {
            // Firefox's snap has a desktop portal start the host outside the sandbox. The others have no way out.
            let slots = if family == Family::Firefox { slots(browser, system, &[]) } else { Vec::new() };
            add(format!("{name} (Snap)"), family, Some(Sandbox::Snap(snap)), slots);
        }
    }
    for folder in &receipt.profile_dirs {
        for (family, slots) in profile_slots(system, folder) {
            add(format!("{family:?} profile {}", folder.display()), family, None, slots);
        }
    }
    found
}

fn found_snap(browser: &Browser, system: &System) -> Option<&'static str> {
    browser.snap.filter(|snap| {
        // A removed snap leaves its folder behind, with a link to nothing in it.
        let folder = system.folder("~/snap").join(snap);
        folder.is_dir() && (folder.join("current").exists() || !folder.join("current").is_symlink())
    })
}

fn found_signs(browser: &Browser, system: &System, receipt: &Receipt) -> Vec<PathBuf> {
    // Where there is a snap, the usual command is a script that starts it.
    let on_path = system.os == Os::Linux
        && found_snap(browser, system).is_none()
        && browser.commands.iter().any(|command| system.find_command(command).is_some());
    // A folder that was made for another browser's sake, and holds nothing but hosts, shows nothing.
    let is_sign = |folder: &Path| {
        let made_here = receipt.items.contains(&Item::Folder(folder.to_owned()));
        fs::read_dir(folder).is_ok_and(|entries| !made_here || entries.count() > 1)
    };
    let signs = browser.place(system.os).signs.iter().map(|sign| system.folder(sign)).enumerate();
    signs.filter(|(index, folder)| (*index == 0 && on_path) || is_sign(folder)).map(|(_, folder)| folder).collect()
}

fn slots(browser: &Browser, system: &System, signs: &[PathBuf]) -> Vec<Slot> {
    let slots_of = |entry: &&str| match (system.os, *entry) {
        (Os::Windows, key) => vec![registry_slot(system, key)],
        (os, OWN) => signs.iter().map(|sign| file_slot(os, browser.family, sign)).collect(),
        (os, folder) => vec![file_slot(os, browser.family, &system.folder(folder))],
    };
    browser.place(system.os).reads.iter().flat_map(slots_of).collect()
}

/// A folder that the user named. One that no browser has used yet could be for either family.
fn profile_slots(system: &System, folder: &Path) -> Vec<(Family, Vec<Slot>)> {
    // `chrome://version` shows a profile, one level below the folder that has the hosts.
    let chromium_data = folder.ancestors().take(2).find(|folder| folder.join("Local State").is_file());
    let is_firefox_root = folder.join("profiles.ini").is_file();
    let mut families = Vec::new();
    if !is_firefox_root && !folder.join("prefs.js").is_file() {
        let slot = match system.os {
            Os::Windows => registry_slot(system, CHROME_KEY),
            os => file_slot(os, Family::Chromium, chromium_data.unwrap_or(folder)),
        };
        families.push((Family::Chromium, vec![slot]));
    }
    if chromium_data.is_none() {
        // Firefox never looks inside a profile, and a fork may look beside its profiles.
        let mut slots = slots(&FIREFOX, system, &[]);
        if is_firefox_root && system.os != Os::Windows {
            slots.push(file_slot(system.os, Family::Firefox, folder));
        }
        families.push((Family::Firefox, slots));
    }
    families
}

fn file_slot(os: Os, family: Family, folder: &Path) -> Slot {
    let hosts =
        if (os, family) == (Os::Linux, Family::Firefox) { "native-messaging-hosts" } else { "NativeMessagingHosts" };
    Slot::File(folder.join(hosts).join(manifest::file_name()))
}

fn registry_slot(system: &System, key: &str) -> Slot {
    Slot::Registry(format!(r"{}\{key}\NativeMessagingHosts\{HOST_NAME}", system.registry_root))
}
