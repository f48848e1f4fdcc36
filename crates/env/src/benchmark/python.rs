//! The user's Python, which runs a benchmark's own code and knows where its packages are.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use coact_base::error::{Error, Result};
use coact_base::files::variable;
use coact_base::process::Program;
use coact_base::secrets::secret_variables;
use tokio::sync::OnceCell;

const VARIABLE: &str = "COACT_PYTHON";
const WHERE_IT_IS: &str = "import sys; print(sys.executable); print(*filter(None, sys.path), sep=':')";

pub(super) struct Python {
    pub(super) executable: PathBuf,
    /// Found in the user's own environment, as another home folder would hide the packages of `pip install --user`.
    search_path: String,
}

impl Python {
    pub(super) async fn find() -> Result<&'static Self> {
        static FOUND: OnceCell<Python> = OnceCell::const_new();
        let name = variable(VARIABLE).unwrap_or_else(|| "python3".to_owned());
        FOUND.get_or_try_init(|| Self::ask(&name)).await.map_err(|cause| {
            let hint = format!("install Python 3 (Debian: apt-get install python3), or set {VARIABLE} to its path");
            Error::new(format!("these tasks need Python, and `{name}` {cause}"), hint)
        })
    }

    async fn ask(name: &str) -> Result<Self, String> {
        let mut command = tokio::process::Command::new(name);
        secret_variables().for_each(|name| _ = command.env_remove(name));
        let output = command.args(["-c", WHERE_IT_IS]).stdin(Stdio::null()).output().await;
        let output = output.map_err(|e| format!("cannot be run: {e}"))?;
        match String::from_utf8_lossy(&output.stdout).trim().split_once('\n').filter(|_| output.status.success()) {
            Some((executable, path)) => Ok(Self { executable: executable.into(), search_path: path.to_owned() }),
            None => Err(format!("is not a working Python 3: {}", String::from_utf8_lossy(&output.stderr).trim())),
        }
    }

    /// The folder of an installed package.
    pub(super) fn package(&self, name: &str) -> Option<PathBuf> {
        std::env::split_paths(&self.search_path).map(|folder| folder.join(name)).find(|folder| folder.is_dir())
    }

    /// Runs `source` in `folder`, and leaves no compiled files there.
    pub(super) fn script(&self, source: &str, arguments: &[&str], folder: &Path) -> Program {
        let arguments = ["-B", "-c", source].iter().chain(arguments).map(ToString::to_string).collect();
        let program =
            Program { path: self.executable.clone(), arguments, folder: folder.to_owned(), variables: Vec::new() };
        program.with("PYTHONPATH", &self.search_path).with("PYTHONUTF8", "1")
    }
}
