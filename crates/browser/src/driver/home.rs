//! What Chromium and its driver get of the user's variables and home folder.

use std::env::{home_dir, var_os};
use std::path::{Path, PathBuf};

use coact_base::process::Program;

/// Where fonts and the sandbox's helper are, if not in their usual places.
const VARIABLES: [&str; 5] =
    ["FONTCONFIG_FILE", "FONTCONFIG_PATH", "FONTCONFIG_SYSROOT", "XDG_DATA_DIRS", "CHROME_DEVEL_SANDBOX"];
const DISPLAY_VARIABLES: [&str; 5] =
    ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"];
/// Fonts and certificates, on Linux and on macOS.
const IN_HOME: [&str; 6] = [".fonts", ".fonts.conf", ".fonts.conf.d", ".pki", "Library/Fonts", "Library/Keychains"];
const DATA: &str = ".local/share";
const IN_DATA: [&str; 2] = ["fonts", "pki"];

/// Links what the browser needs into `home`, and gives the driver with the variables that it needs.
pub(super) fn furnish(home: &Path, driver: &Path, is_headed: bool) -> std::io::Result<Program> {
    let users = home_dir();
    let in_users = |name: &str| users.as_ref().map(|folder| folder.join(name));
    let data = var_os("XDG_DATA_HOME").filter(|path| !path.is_empty()).map(PathBuf::from).or_else(|| in_users(DATA));
    let of_home =
        IN_HOME.into_iter().chain(is_headed.then_some(".Xauthority")).map(|name| (in_users(name), home.join(name)));
    let of_data = IN_DATA.map(|name| (data.as_ref().map(|folder| folder.join(name)), home.join(DATA).join(name)));
    for (original, link) in of_home.chain(of_data) {
        if let Some(original) = original.and_then(|path| path.canonicalize().ok()) {
            std::fs::create_dir_all(link.parent().unwrap_or(home))?;
            std::os::unix::fs::symlink(original, link)?;
        }
    }
    let arguments = vec!["--port=0".to_owned()];
    let program = Program { path: driver.to_owned(), arguments, folder: ".".into(), variables: Vec::new() };
    Ok(program.passing(&VARIABLES).passing(if is_headed { &DISPLAY_VARIABLES[..] } else { &[] }))
}
