//! Follows a registration as a browser would, and says what the user must do where the installer cannot act.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::manifest::{self, CHROMIUM_IDS, FIREFOX_ID, HOST_NAME, Manifest};
use crate::{Family, Found, Layout, Sandbox, Slot, extension, files, registry};

/// What a browser runs.
#[derive(Debug)]
pub struct Launch {
    pub manifest: PathBuf,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

#[derive(Debug)]
pub struct Problem {
    pub cause: String,
    pub fix: String,
}

impl Problem {
    pub fn new(cause: impl ToString, fix: impl ToString) -> Self {
        Self { cause: cause.to_string(), fix: fix.to_string() }
    }

    pub fn reinstall(cause: impl ToString) -> Self {
        Self::new(cause, "Run `skipline install`.")
    }
}

impl Found {
    pub fn launch(&self, slot: &Slot, layout: &Layout) -> Result<Launch, Problem> {
        let path = match slot {
            Slot::File(path) => path.clone(),
            Slot::Registry(key) => {
                registry::get(key).ok_or_else(|| Problem::reinstall(format!(r"HKCU\{key} is not set")))?
            }
        };
        let shown = path.display();
        let manifest = Manifest::read(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Problem::reinstall(format!("{shown} is missing")),
            _ => Problem::reinstall(format!("{shown} cannot be read: {error}")),
        })?;
        let program = manifest.path.clone();
        if !files::is_executable(&program) {
            return Err(Problem::reinstall(format!("{shown} names {}, which is not a program", program.display())));
        }
        if program.canonicalize().ok() != layout.program().canonicalize().ok() {
            return Err(Problem::reinstall(format!("{shown} names another installation, {}", program.display())));
        }
        if manifest != Manifest::new(self.family, program.clone()) {
            return Err(Problem::reinstall(format!("{shown} is not for this version's extension")));
        }
        let arguments = match self.family {
            Family::Chromium => vec![manifest::origin(CHROMIUM_IDS[0]).into()],
            Family::Firefox => vec![path.clone().into(), FIREFOX_ID.into()],
        };
        Ok(Launch { manifest: path, program, arguments })
    }

    /// What keeps a sandboxed browser from the host. The installer never widens a sandbox itself.
    pub fn obstacle(&self, layout: &Layout) -> Option<Problem> {
        match self.sandbox? {
            Sandbox::Flatpak(application) if !flatpak_can_reach(layout, application) => {
                let folder = quoted(&layout.home);
                let persist = if self.family == Family::Firefox { " --persist=.mozilla" } else { "" };
                let command = format!("flatpak override --user --filesystem={folder}{persist} {application}");
                let fix = format!("Run `{command}` and restart the browser.");
                Some(Problem::new("its sandbox hides Skipline's folder", fix))
            }
            Sandbox::Snap(snap) if self.slots.is_empty() => Some(Problem::new(
                "this snap cannot start programs outside its sandbox",
                format!("Use Firefox, or install {snap} from a package that is not a snap and run `skipline install`."),
            )),
            _ => None,
        }
    }

    /// How to load the extension, and what makes it stay.
    pub fn last_step(&self) -> String {
        let mut step = match self.family {
            Family::Chromium => format!(
                "Open chrome://extensions, turn on Developer mode, press \"Load unpacked\" and choose\n  {}\n\
                 The extension stays for as long as Developer mode is on.",
                self.extension.display()
            ),
            Family::Firefox => format!(
                "Open about:debugging#/runtime/this-firefox, press \"Load Temporary Add-on\" and choose\n  {}\n\
                 Firefox drops an unsigned add-on when it quits. ESR, Developer Edition and Nightly can keep it:\n\
                 set xpinstall.signatures.required to false in about:config, zip that folder's contents,\n\
                 and install the zip from about:addons.",
                self.extension.join("manifest.json").display()
            ),
        };
        if let Some(Sandbox::Snap(snap)) = self.sandbox {
            step += &format!(
                "\nAllow Skipline when the desktop asks. After a refusal, run\n  \
                 flatpak permission-set webextensions {HOST_NAME} snap.{snap} yes"
            );
        }
        step
    }
}

impl Layout {
    /// Whether the unpacked extension is the one in this program.
    pub fn check_extension(&self) -> Result<(), Problem> {
        match extension::files(&self.extension()).iter().find(|(path, contents)| !files::holds(path, contents)) {
            Some((path, _)) => Err(Problem::reinstall(format!("{} is missing or of another version", path.display()))),
            None => Ok(()),
        }
    }
}

fn flatpak_can_reach(layout: &Layout, application: &str) -> bool {
    let system = &layout.system;
    let overrides = fs::read_to_string(system.local_data.join("flatpak/overrides").join(application));
    let overrides = overrides.unwrap_or_default();
    let grants =
        overrides.lines().filter_map(|line| line.strip_prefix("filesystems=")).flat_map(|list| list.split(';'));
    grants.filter(|grant| !grant.is_empty()).any(|grant| match grant {
        "home" | "host" => layout.home.starts_with(&system.user_home),
        folder => layout.home.starts_with(system.user_home.join(folder.trim_start_matches("~/"))),
    })
}

/// As one word for a POSIX shell.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
