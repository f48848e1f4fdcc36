//! Finds the files that a command is made of, so that an edit of one is a change of the experiment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use coact_base::error::{Error, Result};
use coact_base::files::{read_lossy, sha256};
use coact_base::process::{CommandLine, Program};
use coact_task::Task;
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

const CODE: &[&str] = &["py", "js", "mjs", "cjs", "ts", "mts", "sh", "bash", "rb", "php", "pl", "go", "java", "jar"];
const TEXT: &[&str] = &["txt", "md", "j2", "jinja", "json", "toml", "yaml", "yml"];
/// A folder with one of these holds installed packages, or what `coact` has written.
const NOT_OWN_CODE: [&str; 3] = ["pyvenv.cfg", "run.json", "report.html"];

/// The SHA-256 of each file, by its path from its command's folder.
pub(crate) type Files = BTreeMap<String, String>;

/// `named` are the user's own list, of files and folders.
pub(crate) fn files_of_agent(program: &Program, named: Option<&[PathBuf]>) -> Result<Files> {
    let mut found = BTreeSet::new();
    for path in named.iter().copied().flatten().map(|path| program.folder.join(path)) {
        path.metadata().map_err(|e| Error::unreadable(&path, e))?;
        found.extend(below(&path));
    }
    hashed(named.map_or_else(|| made_of(program, &[CODE, TEXT].concat()), |_| found), &program.folder)
}

/// A check's command may name the data that it reads, so only code counts. Gives the paths of that code too.
pub(crate) fn files_of_tasks(tasks: &[Task]) -> Result<(Files, BTreeSet<PathBuf>)> {
    let (mut files, mut code, mut seen) = (Files::new(), BTreeSet::new(), Vec::new());
    for task in tasks {
        files.extend(hashed(task.files_to_upload()?.into_values().collect(), &task.folder)?);
        // A benchmark's are in its tasks' own hash, and may not have been downloaded yet.
        if task.eval.files_sha256.is_none() {
            files.extend(hashed(task.pictures.iter().map(|path| task.folder.join(path)).collect(), &task.folder)?);
        }
        for program in task.check_command()?.into_iter().chain(task.setup_program()?) {
            if !seen.contains(&program) {
                let found = made_of(&program, CODE);
                code.extend(
                    found.iter().filter(|file| is_of(file, CODE) || file.starts_with(&program.folder)).cloned(),
                );
                files.extend(hashed(found, &program.folder)?);
                seen.push(program);
            }
        }
    }
    Ok((files, code))
}

/// The files of these kinds that it names, or else its executable, and the code beside them that they import.
fn made_of(program: &Program, kinds: &[&str]) -> BTreeSet<PathBuf> {
    static OUTPUT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r">+\s*\S+").expect("valid pattern"));
    let line = OUTPUT.replace_all(&program.arguments.join(" "), "").into_owned();
    let words = Vec::from_iter(line.split(|c: char| c.is_whitespace() || "\"'=;&|()<".contains(c)));
    let named = program.arguments.iter().map(String::as_str).chain(words.clone()).map(|word| program.folder.join(word));
    let mut found = BTreeSet::from_iter(named.filter(|path| is_of(path, kinds)));
    let modules = words.windows(2).filter(|pair| pair[0] == "-m").filter_map(|pair| pair[1].split('.').next());
    found.extend(code_called(&modules.collect(), &program.folder));

    let in_shell = words.iter().filter(|word| program.path.ends_with("sh") && !word.is_empty());
    let run = in_shell.filter_map(|word| CommandLine::Words(vec![word.to_string()]).in_folder(&program.folder).ok());
    let has_script = found.iter().any(|path| is_of(path, CODE));
    // An interpreter is as much a part of the machine as the browser is.
    let is_own = |path: &PathBuf| !path.starts_with("/usr/bin") && !path.starts_with("/bin") && !has_script;
    found
        .extend(run.map(|run| run.path).chain([program.path.clone()]).filter(|path| is_own(path) || is_of(path, CODE)));

    let mut unread = Vec::from_iter(found.iter().filter(|path| is_of(path, CODE)).cloned());
    while let Some(script) = unread.pop() {
        unread.extend(imported_by(&script).into_iter().filter(|path| found.insert(path.clone())));
    }
    found
}

fn imported_by(script: &Path) -> Vec<PathBuf> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\s*(from|import|source|include|\.)\s.*|\b(require\w*|from ['\x22]).*").expect("valid pattern")
    });
    let text = read_lossy(script).unwrap_or_default();
    let words = IMPORT
        .find_iter(&text)
        .flat_map(|line| line.as_str().split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
    code_called(&words.collect(), script.parent().unwrap_or(script))
}

/// The code in the files and folders of `folder` that have one of these names.
fn code_called(names: &BTreeSet<&str>, folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let called =
        entries.filter(|path| path.file_stem().and_then(|stem| stem.to_str()).is_some_and(|stem| names.contains(stem)));
    called.flat_map(|path| below(&path)).filter(|path| is_of(path, CODE)).collect()
}

fn below(path: &Path) -> Vec<PathBuf> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_generated = name.starts_with('.') || name == "node_modules" || name == "__pycache__";
        (entry.depth() == 0 || !is_generated) && !NOT_OWN_CODE.iter().any(|sign| entry.path().join(sign).exists())
    };
    let paths = WalkDir::new(path).into_iter().filter_entry(is_own).flatten().map(DirEntry::into_path);
    paths.filter(|path| path.is_file()).collect()
}

fn is_of(path: &Path, kinds: &[&str]) -> bool {
    path.extension().is_some_and(|end| kinds.iter().any(|kind| end.eq_ignore_ascii_case(kind))) && path.is_file()
}

/// A file elsewhere has only its name, so that it may lie in another place on each machine.
fn hashed(paths: BTreeSet<PathBuf>, folder: &Path) -> Result<Files> {
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(folder).map_or(path.file_name().unwrap_or_default().as_ref(), |within| within);
        Ok((name.display().to_string(), sha256(std::fs::read(&path).map_err(|e| Error::unreadable(&path, e))?)))
    };
    paths.into_iter().map(entry).collect()
}
