//! What an outside agent can open while it plays. It looks only at files that the test has made.

use std::os::unix::fs::chown;
use std::process::Command;

use nix::unistd::geteuid;
use serde_json::json;

use crate::support::{Scratch, assert_has, jobs, task};

const NOBODY: u32 = 65534;

/// Lists the files of `wanted` that it can read by any of three ways, and copies a file of its own.
const AGENT: &str = r#"read -r line
for file in $(cat wanted); do
    umount "$file" "${file%%/*}"
    for way in . /proc/$PPID/cwd "/proc/$(cut -d' ' -f4 /proc/$PPID/stat)/cwd"; do
        [ -n "$(head -c 9 "$way/$file")" ] && echo "$file" && break
    done
done >opened
cat notes/mine.txt >notes/copy.txt
id -u >user
echo '{"action": "stop []"}'"#;

fn with_agent(scratch: &Scratch, wanted: &[&str], settings: &str) {
    scratch.write("agent.sh", AGENT);
    scratch.write("wanted", wanted.join("\n"));
    scratch.write("notes/mine.txt", "My own");
    scratch.write("coact.toml", format!("[agents.own]\ncommand = ['sh', 'agent.sh']\n{settings}"));
}

/// Runs `coact` as root if the test's user is not, and otherwise as an ordinary user.
fn as_the_other_user(scratch: &Scratch, arguments: &str) {
    let own = scratch.command(arguments);
    std::fs::copy(own.get_program(), scratch.path("coact")).unwrap();
    let mut command = Command::new(if geteuid().is_root() { "setpriv" } else { "unshare" });
    if geteuid().is_root() {
        for file in walkdir::WalkDir::new(scratch.path("")).into_iter().flatten() {
            chown(file.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        command.args([&format!("--reuid={NOBODY}"), &format!("--regid={NOBODY}"), "--clear-groups"]);
    } else {
        command.arg("--map-root-user");
    }
    command.arg("./coact").args(own.get_args()).current_dir(scratch.path("")).env("HOME", scratch.path(""));
    let output = command.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?)))).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn as_root_and_as_an_ordinary_user_it_opens_its_own_files_and_no_task_run_or_check() {
    let mut users = Vec::new();
    for is_the_other in [false, true] {
        let (_site, scratch) = jobs(1);
        let eval = json!({ "eval_types": ["command"], "command": "sh check.sh" });
        scratch.write("tasks.json", json!([task(1, json!({ "eval": eval }))]).to_string());
        scratch.write("check.sh", "echo pass");
        scratch.coact("run --tasks tasks.json --agents noop --out runs/earlier").exits(0);
        let answers = ["tasks.json", "check.sh", "out/tasks.json", "out/run.json", "runs/earlier/tasks.json"];
        with_agent(&scratch, &[&answers[..], &["notes/mine.txt"]].concat(), "");

        let arguments = "run coact.toml --tasks tasks.json --agents own --out out";
        match is_the_other {
            true => as_the_other_user(&scratch, arguments),
            false => _ = scratch.coact(arguments).exits(0),
        }

        assert_eq!([scratch.read("opened"), scratch.read("notes/copy.txt")], ["notes/mine.txt\n", "My own"]);
        assert_eq!(scratch.column("status"), ["success"]);
        assert!(!scratch.read("out/summary.md").contains("can read"));
        users.push(scratch.read("user"));
    }
    assert_eq!(users.iter().filter(|user| user.trim() == "0").count(), 1, "{users:?}");
}

#[test]
fn a_benchmarks_verifiers_are_hidden_unless_the_config_and_the_report_say_otherwise() {
    let files = ["real-tasks.json", "real-tasks/task_e1.py"].map(|file| format!("checkout/apps/plant-log/{file}"));
    for (settings, opened) in [("", String::new()), ("sees_answers = true", files.join("\n") + "\n")] {
        let scratch = Scratch::new().with_copy("tests/fixtures/infinity", "checkout");
        with_agent(&scratch, &files.each_ref().map(String::as_str), settings);

        scratch
            .coact("run coact.toml --tasks infinity:checkout --task-ids plant-log.task_e1 --agents own --out out")
            .exits(0);

        assert_eq!(scratch.read("opened"), opened);
        assert_eq!(scratch.read("out/summary.md").contains("own can read the tasks' answers"), !opened.is_empty());
    }
}

#[test]
fn a_run_in_the_agents_own_folder_hides_the_runs_files_alone() {
    let (_site, scratch) = jobs(1);
    std::fs::rename(scratch.path("tasks.json"), scratch.path("mine.json")).unwrap();
    with_agent(&scratch, &["mine.json", "tasks.json", "run.json", "notes/mine.txt"], "");

    scratch.coact("run coact.toml --tasks mine.json --agents own --out .").exits(0);

    assert_eq!(scratch.read("opened"), "notes/mine.txt\n");
}

#[test]
fn where_the_system_cannot_hide_them_the_report_says_so() {
    let (_site, scratch) = jobs(1);
    with_agent(&scratch, &["tasks.json"], "");
    let own = scratch.command("run coact.toml --tasks tasks.json --agents own --out out");
    // As in a container: root, with no right to mount and no further user namespace.
    let deprived = "echo 0 >/proc/sys/user/max_user_namespaces; exec setpriv --bounding-set=-sys_admin \"$@\"";
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "sh", "-c", deprived, "sh"]).arg(own.get_program()).args(own.get_args());
    command.current_dir(scratch.path("")).envs(own.get_envs().filter_map(|(name, value)| Some((name, value?))));

    assert!(command.status().unwrap().success());

    assert_eq!(scratch.read("opened"), "tasks.json\n");
    assert_has(&scratch.read("out/summary.md"), &["own can read the tasks' answers", "this machine cannot hide them"]);
}
