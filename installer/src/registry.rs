//! Keys under `HKEY_CURRENT_USER` and their default values. On other systems the registry is empty and stays so.

pub use platform::*;

#[cfg(windows)]
mod platform {
    use std::io;
    use std::path::{Path, PathBuf};

    use winreg::HKCU;

    pub fn exists(key: &str) -> bool {
        HKCU.open_subkey(key).is_ok()
    }

    pub fn is_empty(key: &str) -> bool {
        HKCU.open_subkey(key).is_ok_and(|key| key.enum_keys().next().is_none() && key.enum_values().next().is_none())
    }

    pub fn get(key: &str) -> Option<PathBuf> {
        HKCU.open_subkey(key).and_then(|key| key.get_value::<std::ffi::OsString, _>("")).ok().map(PathBuf::from)
    }

    pub fn set(key: &str, value: &Path) -> io::Result<()> {
        HKCU.create_subkey(key)?.0.set_value("", &value.as_os_str())
    }

    pub fn remove(key: &str) -> io::Result<()> {
        HKCU.delete_subkey(key)
    }
}

#[cfg(not(windows))]
mod platform {
    use std::io;
    use std::path::{Path, PathBuf};

    pub fn exists(_key: &str) -> bool {
        false
    }

    pub fn is_empty(_key: &str) -> bool {
        false
    }

    pub fn get(_key: &str) -> Option<PathBuf> {
        None
    }

    pub fn set(_key: &str, _value: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn remove(_key: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
