//! Every supported browser: how to tell that it is there, and where it looks for native-messaging hosts.
//!
//! A folder is under the user's configuration folder unless it starts with `~/` or `%LOCALAPPDATA%/`.

use crate::Os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Chromium,
    Firefox,
}

pub struct Browser {
    pub name: &'static str,
    pub family: Family,
    /// One of these on `PATH` stands for the first Linux folder: the browser is installed, but was never started.
    pub commands: &'static [&'static str],
    pub flatpak: Option<&'static str>,
    pub snap: Option<&'static str>,
    linux: Place,
    macos: Place,
    windows: Place,
}

#[derive(Clone, Copy)]
pub struct Place {
    /// Any of these folders shows that the browser is there. Each release channel has its own.
    pub signs: &'static [&'static str],
    /// The folders whose hosts the browser reads; on Windows, registry keys.
    pub reads: &'static [&'static str],
}

/// In `reads`: each sign that was found. Making one that was not can hide a Firefox fork's profiles in another.
pub const OWN: &str = ".";

const fn at(signs: &'static [&'static str], reads: &'static [&'static str]) -> Place {
    Place { signs, reads }
}

const NOWHERE: Place = at(&[], &[]);
pub const CHROME_KEY: &str = r"Google\Chrome";

impl Browser {
    pub fn place(&self, os: Os) -> Place {
        match os {
            Os::Linux => self.linux,
            Os::MacOs => self.macos,
            Os::Windows => self.windows,
        }
    }
}

pub const FIREFOX: Browser = Browser {
    name: "Firefox",
    family: Family::Firefox,
    commands: &["firefox", "firefox-esr", "firefox-developer-edition", "firefox-nightly"],
    flatpak: Some("org.mozilla.firefox"),
    snap: Some("firefox"),
    // New profiles are in the configuration folder, but hosts are still read from the old place.
    linux: at(&["~/.mozilla", "mozilla"], &["~/.mozilla"]),
    macos: at(&["Firefox"], &["Mozilla"]),
    windows: at(&["Mozilla/Firefox"], &["Mozilla"]),
};

#[rustfmt::skip]
pub const BROWSERS: &[Browser] = &[
    Browser {
        name: "Chrome", family: Family::Chromium,
        commands: &["google-chrome", "google-chrome-stable"], flatpak: Some("com.google.Chrome"), snap: None,
        linux: at(&["google-chrome", "google-chrome-beta", "google-chrome-unstable", "google-chrome-canary"], &[OWN]),
        macos: at(&["Google/Chrome", "Google/Chrome Beta", "Google/Chrome Dev", "Google/Chrome Canary"], &[OWN]),
        windows: at(&["%LOCALAPPDATA%/Google/Chrome", "%LOCALAPPDATA%/Google/Chrome Beta",
                      "%LOCALAPPDATA%/Google/Chrome Dev", "%LOCALAPPDATA%/Google/Chrome SxS"], &[CHROME_KEY]),
    },
    Browser {
        name: "Chromium", family: Family::Chromium,
        commands: &["chromium", "chromium-browser"], flatpak: Some("org.chromium.Chromium"), snap: Some("chromium"),
        linux: at(&["chromium"], &[OWN]),
        macos: at(&["Chromium"], &[OWN]),
        windows: at(&["%LOCALAPPDATA%/Chromium"], &["Chromium"]),
    },
    Browser {
        name: "Edge", family: Family::Chromium,
        commands: &["microsoft-edge"], flatpak: Some("com.microsoft.Edge"), snap: None,
        linux: at(&["microsoft-edge", "microsoft-edge-beta", "microsoft-edge-dev"], &[OWN]),
        macos: at(&["Microsoft Edge", "Microsoft Edge Beta", "Microsoft Edge Dev", "Microsoft Edge Canary"], &[OWN]),
        windows: at(&["%LOCALAPPDATA%/Microsoft/Edge", "%LOCALAPPDATA%/Microsoft/Edge Beta",
                      "%LOCALAPPDATA%/Microsoft/Edge Dev", "%LOCALAPPDATA%/Microsoft/Edge SxS"], &[r"Microsoft\Edge"]),
    },
    Browser {
        name: "Brave", family: Family::Chromium,
        commands: &["brave-browser", "brave"], flatpak: Some("com.brave.Browser"), snap: Some("brave"),
        linux: at(BRAVE, &[OWN]),
        macos: at(BRAVE, &[OWN, "Google/Chrome"]),
        windows: at(&["%LOCALAPPDATA%/BraveSoftware"], &[CHROME_KEY]),
    },
    Browser {
        name: "Vivaldi", family: Family::Chromium,
        commands: &["vivaldi", "vivaldi-stable"], flatpak: Some("com.vivaldi.Vivaldi"), snap: Some("vivaldi"),
        linux: at(&["vivaldi", "vivaldi-snapshot"], &[OWN]),
        macos: at(&["Vivaldi", "Vivaldi Snapshot"], &[OWN]),
        windows: at(&["%LOCALAPPDATA%/Vivaldi"], &[CHROME_KEY]),
    },
    Browser {
        name: "Opera", family: Family::Chromium,
        commands: &["opera"], flatpak: Some("com.opera.Opera"), snap: Some("opera"),
        linux: at(&["opera", "opera-beta", "opera-developer"], &[OWN, "google-chrome"]),
        macos: at(&["com.operasoftware.Opera", "com.operasoftware.OperaGX", "Opera"], &[OWN, "Google/Chrome"]),
        windows: at(&["Opera Software"], &[CHROME_KEY]),
    },
    Browser {
        name: "Arc", family: Family::Chromium,
        commands: &[], flatpak: None, snap: None,
        linux: NOWHERE,
        macos: at(&["Arc/User Data"], &[OWN, "Google/Chrome"]),
        windows: at(&["%LOCALAPPDATA%/Packages/TheBrowserCompany.Arc_ttt1ap7aakyb4"], &[CHROME_KEY]),
    },
    FIREFOX,
    Browser {
        name: "LibreWolf", family: Family::Firefox,
        commands: &[], flatpak: Some("io.gitlab.librewolf-community"), snap: None,
        linux: at(&["~/.librewolf", "librewolf"], &[OWN, "~/.mozilla"]),
        macos: at(&["librewolf"], &[OWN, "Mozilla"]),
        windows: at(&["librewolf"], &["Mozilla"]),
    },
    Browser {
        name: "Waterfox", family: Family::Firefox,
        commands: &[], flatpak: Some("net.waterfox.waterfox"), snap: None,
        linux: at(&["~/.waterfox"], &[OWN, "~/.mozilla"]),
        macos: at(&["Waterfox"], &[OWN, "Mozilla"]),
        windows: at(&["Waterfox"], &["Mozilla"]),
    },
    Browser {
        name: "Floorp", family: Family::Firefox,
        commands: &[], flatpak: Some("one.ablaze.floorp"), snap: None,
        linux: at(&["~/.floorp", "floorp"], &[OWN, "~/.mozilla"]),
        macos: at(&["Floorp"], &[OWN, "Mozilla"]),
        windows: at(&["Floorp"], &["Mozilla"]),
    },
    Browser {
        name: "Zen", family: Family::Firefox,
        commands: &[], flatpak: Some("app.zen_browser.zen"), snap: None,
        linux: at(&["~/.zen", "zen"], &["~/.mozilla"]),
        macos: at(&["zen"], &["Mozilla"]),
        windows: at(&["zen"], &["Mozilla"]),
    },
];

const BRAVE: &[&str] = &[
    "BraveSoftware/Brave-Browser",
    "BraveSoftware/Brave-Browser-Beta",
    "BraveSoftware/Brave-Browser-Nightly",
    "BraveSoftware/Brave-Origin",
];
