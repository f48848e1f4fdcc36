//! What goes wrong with containers, and what is left of them afterwards.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::Path;
use axum::routing::get;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::engine::{Engine, docker};
use crate::support::notes::{self, SITE, writer};
use crate::support::processes::{descendants, signal};
use crate::support::{Model, Scratch, Server, assert_has, eventually, pages, reply, task};

#[test]
fn a_table_that_cannot_work_and_a_missing_engine_are_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!([task(1, json!({}))]).to_string());
    for (table, words) in [
        ("image = 'a'", "the site app: no container engine answers at unix://"),
        ("image = 'a'\nstart = 'serve'", "a site in containers has no `start`"),
        ("image = 'a'\nreset = 'docker restart a'", "a site in containers has no `reset`"),
        ("image = 'a'\nshm_size = 'lots'", "is no size"),
        ("image = 'a'\nvolumes = ['data:/data']", "`data` is no folder"),
        ("image = 'a'\nvolumes = ['./data:data']", "no full path"),
        ("compose = 'a.yaml'\nmemory = '2 GB'", "a site with `compose` has no `memory`"),
        ("compose = 'a.yaml'", "cannot read a.yaml"),
        ("url = 'localhost:1'\nsetup = ['seed']", "`setup` is for a site in containers"),
    ] {
        scratch.write("coact.toml", format!("[sites.app]\n{table}"));
        scratch.run("coact.toml --agents noop").is_refused_for(&[words]);
    }

    scratch.write("coact.toml", SITE);
    let planned = scratch.run("coact.toml --agents noop --dry-run").exits(0).stdout;
    assert_has(&planned, &["site app: notes", "it cannot run yet: no container engine"]);
    let scratch = scratch.env("DOCKER_HOST", "ssh://elsewhere.invalid");
    scratch.run("coact.toml --agents noop").is_refused_for(&["no engine on this machine"]);

    let port = Server::start(pages(&[]));
    let scratch = scratch.env("DOCKER_HOST", &port.url.replace("http", "tcp"));
    scratch.write("coact.toml", format!("{SITE}\n[agents.own]\ncommand = ['true']"));
    scratch.run("coact.toml --agents own").is_refused_for(&["own could change a site", "unix://"]);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_copy_that_does_not_start_says_why_on_docker() {
    Engine::apart("docker").iter().for_each(a_copy_that_does_not_start_says_why);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_copy_that_does_not_start_says_why_on_podman() {
    Engine::apart("podman").iter().for_each(a_copy_that_does_not_start_says_why);
}

fn a_copy_that_does_not_start_says_why(engine: &Engine) {
    let soon = "start_timeout_seconds = 3";
    for (setting, words) in [
        ("command = 'echo no licence key; exit 7'", &["ended with exit code 7", "no licence key"][..]),
        ("command = ['sevre']", &["the site app did not start", "sevre"]),
        (
            &format!("command = 'echo listening on 81; sleep 99'\n{soon}"),
            &["not ready after 3 s", "listening on 81", "`port`"],
        ),
        (&format!("ready_command = 'echo no database; false'\n{soon}"), &["not ready after 3 s", "no database"]),
        (
            "setup = ['true', 'migrate --password=hush']",
            &["command 2 of its `setup` (migrate)", "exit code 127", "not found"],
        ),
        ("memory = '9000t'", &["of memory, and the engine's machine has"]),
        ("volumes = ['./lost:/data']", &["lost, which does not exist"]),
        ("volumes = ['lost:/data:ro']", &["the engine has no volume lost"]),
        ("volumes = ['.:/data:shared']", &["none would be clean"]),
    ] {
        notes::scratch(engine, &format!("{SITE}{setting}"), [writer(1, "")])
            .run("coact.toml --agents noop")
            .is_refused_for(words);
    }
    assert_eq!(engine.leftovers(), "");
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn too_little_memory_and_no_permission_are_named() {
    let Some(engine) = Engine::apart("docker") else { return };
    let greedy = "memory = '8m'\ncommand = ['dd', 'if=/dev/zero', 'of=/dev/null', 'bs=64M']";
    let scratch = notes::scratch(&engine, &format!("{SITE}{greedy}"), [writer(1, "")]);
    scratch.run("coact.toml --agents noop").is_refused_for(&["ran out of memory", "raise its `memory`"]);

    std::fs::copy(env!("CARGO_BIN_EXE_coact"), scratch.path("coact")).unwrap();
    std::fs::set_permissions(scratch.path(""), std::fs::Permissions::from_mode(0o777)).unwrap();
    let mut nobody = Command::new("setpriv");
    nobody.args(
        "--reuid=65534 --regid=65534 --clear-groups ./coact run coact.toml --tasks tasks.json --agents noop".split(' '),
    );
    let refused = nobody.current_dir(scratch.path("")).env("DOCKER_HOST", engine.address()).output().unwrap();
    assert_has(&String::from_utf8_lossy(&refused.stderr), &["Permission denied", "usermod -aG docker"]);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_copy_that_dies_is_an_error_of_its_episode_alone() {
    let Some(engine) = Engine::apart("docker") else { return };
    let (removal, crash) = (["rm", "--force", "--volumes", "ID"], ["exec", "ID", "killall", "httpd"]);
    for (setting, deed, words) in [
        ("", removal, "its container app was removed"),
        ("read_only = true", removal, "its container app was removed"),
        ("command = 'serve; sleep 999'", crash, "its server no longer takes connections"),
    ] {
        let address = engine.address();
        let model = Model::answering(move |request| {
            // Its readers leave the copy unchanged, so there is one.
            if request.turn().contains("Do job 2") {
                let id = docker(&address, &["ps", "--quiet"], &[]);
                docker(&address, &deed.map(|word| if word == "ID" { &id } else { word }), &[]);
            }
            reply("```stop [done]```")
        });
        let tasks = [1, 2, 3].map(|id| task(id, json!({})));
        let scratch =
            notes::scratch(&engine, &format!("[run]\nretries = 0\n{SITE}readers_share = true\n{setting}"), tasks);

        scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(3);

        assert_eq!(scratch.column("status"), ["success", "error", "success"]);
        assert_has(&scratch.column("reason")[1], &["site: app: ", words]);
    }
    assert_eq!(engine.leftovers(), "");
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn nothing_is_left_after_a_kill_on_docker() {
    Engine::apart("docker").iter().for_each(nothing_is_left_after_a_kill);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn nothing_is_left_after_a_kill_on_podman() {
    Engine::apart("podman").iter().for_each(nothing_is_left_after_a_kill);
}

fn nothing_is_left_after_a_kill(engine: &Engine) {
    let slow = format!("{SITE}env = {{ BOOT_SECONDS = 100 }}");
    let (scratch, temporary) =
        (notes::scratch(engine, &slow, [1, 2].map(|id| writer(id, "First"))), tempfile::tempdir().unwrap());
    let start = || {
        let coact = scratch.start("run coact.toml --tasks tasks.json --agents oracle --out out", temporary.path());
        assert!(eventually(|| engine.running().len() == 2), "{}", scratch.read("log"));
        coact
    };
    for by in [Signal::SIGINT, Signal::SIGKILL] {
        let mut coact = start();
        signal(coact.id().cast_signed(), by);
        coact.wait().unwrap();
        assert!(eventually(|| engine.leftovers().is_empty()), "{by}");
    }

    // As when the machine loses power, nothing of the run is there to tidy up.
    let mut coact = start();
    descendants(coact.id()).into_iter().for_each(|pid| _ = signal(pid, Signal::SIGKILL));
    coact.kill().and_then(|()| coact.wait()).unwrap();
    assert_eq!(engine.running().len(), 2);
    scratch.write("coact.toml", SITE);
    scratch.run("coact.toml --agents oracle").exits(0);
    assert_eq!(engine.leftovers(), "");
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_new_address_of_the_machine_costs_no_request_beside_containers_and_is_never_the_agents_failure() {
    let Some(engine) = Engine::apart("docker") else { return };
    // The browser sends six requests to a host at once, and the others wait.
    let script = "Promise.all([...'0123456789'].map((n) => fetch('/slow/' + n))).then(() => done.append('Fine'))";
    // The second visit is the one with which a run tries a site that it has not started.
    static VISITS: AtomicUsize = AtomicUsize::new(0);
    let slow = async |Path(number): Path<u8>| {
        // Several changes in a long wait, as a busy browser sends its requests and hears of a change late.
        let changes = number == 0 && VISITS.fetch_add(1, Ordering::Relaxed) != 1;
        for _ in 0..6 {
            let change = "ip address add 192.0.2.9/24 dev card || ip address delete 192.0.2.9/24 dev card";
            assert!(!changes || Command::new("sh").args(["-c", change]).output().unwrap().status.success());
            tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        }
    };
    let site = Server::start(
        pages(&[("/", &format!("<p id=done></p><script>{script}</script>"))]).route("/slow/{n}", get(slow)),
    );
    let outcome = |sites: &[&str], config: &str| {
        let check = json!({ "url": "last", "locator": "document.body.innerText", "required_contents": { "exact_match": "Fine" } });
        let mut fields = json!({ "sites": sites, "start_url": "__FAR__" });
        fields["eval"] = json!({ "eval_types": ["program_html"], "program_html": [check] });
        let scratch = notes::scratch(&engine, config, [task(1, fields)]).env("FAR", &site.url);
        scratch.run("coact.toml --agents noop");
        [scratch.column("status"), scratch.column("reason")].concat().join(": ")
    };

    assert_has(&outcome(&["far", "app"], SITE), &["success"]);
    assert_has(&outcome(&["far"], "[run]\nretries = 0"), &["error", "this machine's addresses changed"]);
}
