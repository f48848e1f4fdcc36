//! Sites in containers, on a real engine.

mod downloads;
mod failures;

use serde_json::json;

use crate::env::served::Served;
use crate::own_browser::OPEN_TAB;
use crate::support::engine::{Engine, tool};
use crate::support::notes::{self, SITE, copies_met, reader, writer};
use crate::support::{Server, assert_has, outsider, project_file, task};

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn each_episode_gets_a_clean_copy_of_what_the_setup_left_on_docker() {
    Engine::apart("docker").iter().for_each(each_episode_gets_a_clean_copy_of_what_the_setup_left);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn each_episode_gets_a_clean_copy_of_what_the_setup_left_on_podman() {
    Engine::apart("podman").iter().for_each(each_episode_gets_a_clean_copy_of_what_the_setup_left);
}

fn each_episode_gets_a_clean_copy_of_what_the_setup_left(engine: &Engine) {
    let config = r#"
env = { WORD = "Set", BOOT_SECONDS = 0.3 }
volumes = ["./mine:/mine", "./word.txt:/word.txt", "./mine:/fixed:ro"]
setup = ["echo $WORD $(cat /mine/word /word.txt) >>/data/notes", "rm /data/stale && chown -R 7:7 /data"]"#;
    // From inside and from outside, the check sees the episode's own copy, and spoils it.
    let script = r#"set -e
inside() { docker exec "$COACT_SITE_CONTAINER" sh -c "$1"; }
[ "$(inside 'stat -c %u /data /data/*; cat /mine/word /word.txt' | xargs)" = "7 7 up once" ]
[ "$(docker port "$COACT_SITE_CONTAINER")" = "80/tcp -> ${COACT_SITE_URL#http://}" ]
case $COACT_SITE_URL in http://127.0.0.1:*) ;; *) exit 1 ;; esac
grep -q "\"app\":\"$COACT_SITE_URL\""
inside 'echo spoilt | tee /mine/word /word.txt; ! touch /fixed/new' >&2
curl -fsS "$COACT_SITE_URL/cgi-bin/index.cgi?plain" | grep -q Hello && echo pass"#;
    let mut tasks = Vec::from_iter((1..=4).map(|id| writer(id, "First Set up once")));
    for task in &mut tasks {
        task["eval"]["eval_types"] = json!(["program_html", "command"]);
        task["eval"]["command"] = json!(["sh", "check.sh"]);
    }
    let scratch = notes::scratch(engine, &format!("{SITE}{config}"), tasks);
    scratch.write("check.sh", script);
    scratch.write("mine/word", "up\n");
    scratch.write("word.txt", "once\n");
    engine.docker("run --detach --name theirs --label coact.owner=other notes");
    let theirs = engine.leftovers();

    let first = scratch.run("coact.toml --agents oracle --jobs 2").exits(0);
    let second = scratch.coact("run coact.toml --tasks tasks.json --task-ids 1 --agents oracle --out again").exits(0);

    assert_eq!(scratch.column("status"), ["success"; 4], "{:?}", scratch.column("reason"));
    assert_eq!(scratch.csv("again/episodes.csv")[0]["status"], "success");
    assert_eq!(copies_met(&scratch, 1..=4), 4);
    assert_eq!([first, second].map(|run| run.stderr.contains("setting up app")), [true, false]);
    assert_eq!(scratch.trace(1, "oracle")["turns"], scratch.trace(4, "oracle")["turns"]);
    assert_eq!(scratch.trace(1, "oracle")["turns"][1]["url"], "http://app.test/");
    assert_eq!(["mine/word", "word.txt"].map(|name| scratch.read(name)), ["up\n", "once\n"]);
    assert_eq!((engine.leftovers(), engine.running().len()), (theirs, 1));
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_compose_file_gives_each_copy_its_own_services_on_docker() {
    Engine::apart("docker").iter().for_each(a_compose_file_gives_each_copy_its_own_services);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_compose_file_gives_each_copy_its_own_services_on_podman() {
    Engine::apart("podman").iter().for_each(a_compose_file_gives_each_copy_its_own_services);
}

fn a_compose_file_gives_each_copy_its_own_services(engine: &Engine) {
    let compose = r#"
services:
  web:
    image: notes
    ports: ["8080:80"]
    environment: [STORE=store]
    depends_on:
      store: { condition: service_healthy }
      seed: { condition: service_completed_successfully }
  store:
    image: notes
    environment: { BOOT_SECONDS: "1" }
    volumes: ["kept:/data"]
    ports: []
    healthcheck: { test: "wget -qO- 127.0.0.1/cgi-bin/index.cgi?plain", interval: 1h }
  seed:
    image: notes
    volumes: ["kept:/data"]
    command: sh -c 'word=${WORD}; grep -q $$word /data/notes || echo $$word >>/data/notes'
volumes:
  kept:
"#;
    let config = "[sites.app]\ncompose = 'site/compose.yaml'\npass_env = ['WORD']\n\
                  setup = ['wget -qO- store/cgi-bin/index.cgi?add; true']\nspares = 1";
    let scratch = notes::scratch(engine, config, (1..=3).map(|id| writer(id, "First Seed Hello"))).env("WORD", "Seed");
    scratch.write("site/compose.yaml", compose);

    scratch.run("coact.toml --agents oracle --jobs 2").exits(0);

    assert_eq!(scratch.column("status"), ["success"; 3], "{:?}", scratch.column("reason"));
    assert_eq!(scratch.json("out/run.json")["images"]["app"]["digests"].as_object().unwrap().len(), 3);
    assert_eq!(engine.leftovers(), "");
    for (line, words) in [("privileged: true", "has `privileged`"), ("ports: [81]", "set `service` to one of")] {
        scratch.write("site/compose.yaml", compose.replace("ports: []", line));
        scratch.run("coact.toml --agents oracle").is_refused_for(&["compose.yaml", words]);
    }
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_copy_serves_again_only_if_it_cannot_have_changed_or_its_changes_are_to_stay() {
    let Some(engine) = Engine::apart("docker") else { return };
    let mut posts_by_mistake = writer(4, "First");
    posts_by_mistake["writes"] = json!(false);
    let copies = |setting: &str, flags: &str, tasks: Vec<_>| {
        let (count, scratch) = (tasks.len(), notes::scratch(&engine, &format!("{SITE}{setting}"), tasks));
        scratch.run(&format!("coact.toml --agents oracle {flags}")).exits(0);
        assert!(scratch.column("status").iter().all(|status| status == "success"), "{setting} {flags}");
        copies_met(&scratch, 1..=count as u64)
    };
    let readers = || Vec::from_iter((1..=3).map(reader));

    assert_eq!(copies("readers_share = true", "", [readers(), vec![posts_by_mistake, reader(5)]].concat()), 2);
    assert_eq!(copies("", "", readers()), 3);
    assert_eq!(copies("read_only = true", "--jobs 3", readers()), 1);
    assert_eq!(copies("", "--reset agent --trials 2", vec![writer(1, "First"), writer(2, "First Hello")]), 1);
    assert_eq!(engine.leftovers(), "");
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn runs_on_other_images_are_not_resumed_merged_or_compared() {
    let Some(engine) = Engine::apart("docker") else { return };
    let scratch = notes::scratch(&engine, SITE, [reader(1), reader(2)]);
    let run = |flags: &str| scratch.coact(&format!("run coact.toml --tasks tasks.json --agents oracle {flags}"));
    run("--out out").exits(0);
    run("--shard 1/2 --out one").exits(0);
    let digest = engine.docker("inspect --format {{.Id}} notes");

    engine.derive("notes", "notes", notes::files().with("www/news", ""), &[r#"CMD ["serve"]"#]);
    run("--shard 2/2 --out two").exits(0);
    run("--out new").exits(0);

    assert_eq!(scratch.json("out/run.json")["images"]["app"]["digests"]["app"], digest);
    for refused in [
        run("--out out"),
        run("--against out"),
        scratch.coact("report one two --out all"),
        scratch.coact("compare out new"),
    ] {
        refused.is_refused_for(&["images.app.digests.app"]);
    }
    assert_has(&scratch.coact("compare out new --shared-tasks").exits(0).stdout, &["Changed: images.app.digests.app"]);
    assert_has(&run("--replay-actions out --out again").exits(0).stderr, &["not played on this replay's image of app"]);
    scratch.write("coact.toml", format!("{SITE}env = {{ MODE = 'dark' }}"));
    run("--out new").is_refused_for(&["images.app.settings"]);
    let on_volume = |name: &str| {
        engine.docker(&format!("volume create {name}"));
        scratch.write("coact.toml", format!("{SITE}volumes = ['{name}:/more:ro']"));
        run("--out mounted")
    };
    on_volume("spring").exits(0);
    on_volume("autumn").is_refused_for(&["images.app.files"]);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn a_folder_that_was_read_only_in_the_last_run_keeps_its_files() {
    let Some(engine) = Engine::apart("docker") else { return };
    let mut task = reader(1);
    task["eval"] = json!({ "eval_types": ["command"], "command": "docker exec $COACT_SITE_CONTAINER cat /mine/word" });
    for mode in [":ro", ""] {
        let config = format!("{SITE}volumes = ['./mine:/mine{mode}']\nsetup = ['true']");
        let scratch = notes::scratch(&engine, &config, [task.clone()]);
        scratch.write("mine/word", "pass\n");

        scratch.run("coact.toml --agents noop").exits(0);

        assert_eq!(scratch.column("status"), ["success"], "{:?}", scratch.column("reason"));
    }
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn every_command_and_every_kind_of_agent_reaches_its_copy_and_not_what_has_its_address() {
    let Some(engine) = Engine::apart("docker") else { return };
    let ((namesake, visits), allowed) =
        (outsider(), Server::start(crate::support::pages(&[("/", "<title>Far</title>")])));
    let agent = format!(
        "{OPEN_TAB}import socket\n\
         try: socket.socket(socket.AF_UNIX).connect('{}')\n\
         except OSError: open_tab('{}', 'Far'); open_tab('http://app.test/cgi-bin/index.cgi?add', 'Notes')",
        engine.address().trim_start_matches("unix://"),
        allowed.url,
    );
    let config = format!(
        "[tasks]\nsource = 'tasks.json'\n[browser]\nallow = ['127.0.0.1']\n{SITE}url = '{}'\n\
         [agents.own]\ncommand = ['python3', 'agent.py']\ndrives = 'browser'\ntimeout_seconds = 60",
        namesake.url
    );
    let scratch = notes::scratch(&engine, &config, [writer(1, "First")]);
    scratch.write("agent.py", agent);
    let plan = || scratch.coact("run coact.toml --agents oracle,noop,own --jobs 1 --dry-run").exits(0).stdout;

    assert_has(&plan(), &["site app: notes (", "copies: up to 3, 3 at once; memory unknown", "further disk: none"]);
    assert_has(&scratch.coact("observe http://app.test --config coact.toml").exits(0).stdout, &["Notes: First."]);
    assert_has(&scratch.coact("doctor coact.toml --agents noop").exits(0).stdout, &["ok    site app: starts"]);
    assert_has(&scratch.coact("check coact.toml").exits(0).stdout, &["oracle solved 1, noop 0"]);
    scratch.run("coact.toml --agents own").exits(0);
    let served = Served::start(&scratch, "coact.toml");
    let mut client = served.client();
    for _ in 0..2 {
        client.reset(json!({}));
        client.step("goto [http://app.test/cgi-bin/index.cgi?add]");
        assert_eq!(client.step("stop []")["reward"], 1.0);
    }
    drop(client);
    served.end();

    assert_eq!(scratch.column("status"), ["success"], "{:?}", scratch.column("reason"));
    assert_eq!(visits.load(std::sync::atomic::Ordering::Relaxed), 0);
    assert_has(&plan(), &["MB of memory each, ready in"]);
    assert_eq!(engine.leftovers(), "");
}

#[test]
fn a_variable_that_only_shares_a_sites_name_does_not_move_it() {
    let scratch = crate::support::Scratch::new().env("APP", "/usr/bin/app");
    scratch.write("coact.toml", "[sites.app]\nstart = 'cd $HOME; exec python3 -m http.server --bind 127.0.0.1 $PORT'");
    scratch.write("tasks.json", task(1, json!({})).to_string());

    scratch.run("coact.toml --agents noop").exits(0);
}

#[test]
fn an_address_in_a_sites_variable_moves_it_for_observe_too() {
    let site = Server::start(crate::support::pages(&[("/", "<p>Elsewhere</p>")]));
    let scratch = crate::support::Scratch::new().env("APP", &site.url);
    scratch.write("coact.toml", "[sites.app]\nstart = 'exit 1'");

    assert_has(&scratch.coact("observe http://app.test --config coact.toml").exits(0).stdout, &["Elsewhere"]);
}

#[test]
fn a_site_with_a_start_command_has_its_spares_running_before_they_are_needed() {
    let starts = |setting: &str| {
        let scratch = crate::support::Scratch::new();
        let start = "echo >>starts; cd $HOME; exec python3 -m http.server --bind 127.0.0.1 $PORT";
        scratch.write("coact.toml", format!("[sites.app]\nstart = '{start}'\n{setting}"));
        let eval = json!({ "eval_types": ["command"], "command": "sleep 2; wc -l <starts >>seen; echo pass" });
        scratch.write("tasks.json", json!([1, 2, 3].map(|id| task(id, json!({ "eval": eval })))).to_string());
        scratch.run("coact.toml --agents noop").exits(0);
        crate::support::squeezed(&scratch.read("seen"))
    };

    assert_eq!(["", "spares = 1", "spares = 0"].map(starts), ["3 3 3", "2 3 3", "1 2 3"]);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn the_mediawiki_example_passes_its_check_on_docker() {
    Engine::apart("docker").iter().for_each(the_mediawiki_example_passes_its_check);
}

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn the_mediawiki_example_passes_its_check_on_podman() {
    Engine::apart("podman").iter().for_each(the_mediawiki_example_passes_its_check);
}

fn the_mediawiki_example_passes_its_check(engine: &Engine) {
    engine.docker(&format!("load --input {}", tool("mediawiki.tar").display()));

    let checked =
        engine.scratch().coact(&format!("check {} --jobs 2", project_file("examples/mediawiki/coact.toml").display()));

    assert_has(&checked.exits(0).stdout, &["tasks: 6; oracle solved 6, noop 0"]);
    assert_eq!(engine.leftovers(), "");
}
