//! `coact record`: tasks that a person does in a window, and solutions that are taken from a run.

#[cfg(target_os = "linux")]
mod window;

use serde_json::{Value, json};

use crate::support::steps::{click, stop};
use crate::support::{Model, Scratch, Server, assert_has, jobs, pages, task};

#[test]
fn with_no_display_it_names_the_other_way() {
    let (_site, scratch) = jobs(1);
    let scratch = scratch.env("DISPLAY", "").env("WAYLAND_DISPLAY", "");

    scratch.coact("record Enter --tasks tasks.json --site app").is_refused_for(&["no display", "--from RUN"]);
}

#[test]
fn an_agents_successful_episode_becomes_the_solution_and_the_rest_of_the_file_stays() {
    let hall = "<a href=/>Enter</a><a href=/room>Enter</a><div style='height: 1000px'></div><input aria-label=Code type=password>";
    let site = Server::start(pages(&[("/", hall), ("/room", "A room")]));
    let other = format!("{}", task(2, json!({ "comment": "Left alone" })));
    let first = task(1, json!({ "comment": 0 })).to_string().replace(r#""comment":0"#, r#""comment":12.50"#);
    let scratch = Scratch::with_tasks(&site, [0]);
    scratch.write("tasks.json", format!("\u{feff}[{first},\r\n{other}]"));
    let way =
        ["click [99]", "scroll [down]", "type [1] [hunter2-secret] [0]", "scroll [up]", "click [2]", "stop [done]"];
    let model = Model::acting(&[&way[..], &["stop [wrong]"]].concat());
    scratch.run(&format!("--agents react --jobs 1 {}", model.flags())).exits(0);

    assert_has(&scratch.coact("record --from out --tasks tasks.json").exits(0).stdout, &["oracle solved 1, noop 0"]);

    let typed =
        json!({ "do": "type", "role": "textbox", "name": "Code", "text": "Made-up-password-1", "enter": false });
    let mut second = click("link", "Enter");
    second["nth"] = json!(2);
    let steps = json!([{ "do": "scroll_down" }, typed, { "do": "scroll_up" }, second, stop("done")]);
    assert_eq!(scratch.json("tasks.json")[0]["solution"], steps);
    assert_has(&scratch.read("tasks.json"), &["12.50", &other]);
    scratch.coact("record --from out --tasks tasks.json").is_refused_for(&["no task that needs a solution"]);
}

#[test]
fn a_benchmarks_solution_goes_to_a_file_of_its_own() {
    let scratch = Scratch::new();
    scratch.coact("run --agents oracle --task-ids 1000 --out out").exits(0);

    scratch.coact("record --from out --task-ids 1000").is_refused_for(&["--to"]);
    scratch.coact("record --from out --task-ids 1000 --to mine.json").exits(0);

    let written: Value = scratch.json("mine.json");
    assert_eq!((&written[0]["task_id"], &written[0]["solution"][0]["name"]), (&json!(1000), &json!("Wish list")));
}

#[test]
fn init_leaves_a_task_that_passes_on_an_address_or_a_command_and_says_why_a_site_does_not_answer() {
    let site = Server::start(pages(&[("/", "<title>The \"Hall\"</title>Welcome")]));
    let scratch = Scratch::new();
    scratch.write("served/index.html", "No title\n");
    for (folder, site, title) in
        [("running", &*site.url, "The \"Hall\""), ("served", "python3 -m http.server -b 127.0.0.1 {port}", "No title")]
    {
        assert!(scratch.command(&format!("init {folder} --site")).arg(site).output().unwrap().status.success());

        scratch.coact(&format!("check {folder}/coact.toml")).exits(0);
        let model = Model::acting(&[&format!("stop [{title}]")]);
        scratch.coact(&format!("run {folder}/coact.toml --out {folder}/out {}", model.flags())).exits(0);
        assert_eq!(scratch.csv(&format!("{folder}/out/episodes.csv"))[0]["status"], "success");
        assert_has(&scratch.read(&format!("{folder}/.github/workflows/agents.yaml")), &["config: coact.toml"]);
    }

    scratch.write("built/Dockerfile", "");
    scratch.coact("init built --site my-app:1").is_refused_for(&["no container engine", "coact record"]);
    assert_has(&scratch.everything_in("built"), &["image = \"my-app:1\"", "- run: docker build --tag my-app:1 ."]);
}
