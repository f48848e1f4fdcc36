//! Playing a run again on its recorded replies, and scoring its captures again.

use serde_json::{Value, json};

use crate::support::{Model, Scratch, Server, assert_has, jobs, pages, reply, task};

fn site(room: &str) -> Server {
    Server::start(pages(&[("/", "<a href=/room>Enter</a>"), ("/room", room)]))
}

/// Two tasks, of which `react` solves the first. The site and the model have stopped by the time that it returns.
fn recording() -> Scratch {
    let model = Model::answering(|request| match request.turn() {
        turn if turn.contains("[1] Enter") => reply("```click [1]```"),
        turn if turn.contains("job 1.") => reply("```stop [done]```"),
        _ => reply("```stop [lost]```"),
    });
    let site = site("A red door");
    let scratch = Scratch::with_tasks(&site, [1, 2].map(|id| task(id, json!({}))));
    scratch.run(&format!("--agents react {}", model.flags())).exits(0);
    scratch
}

fn actions(scratch: &Scratch, run: &str, task_id: u64) -> Vec<Value> {
    let trace = scratch.json(&format!("{run}/episodes/{task_id}/react-1/trace.json"));
    trace["turns"].as_array().unwrap().iter().map(|turn| turn["action"].clone()).collect()
}

#[test]
fn a_replay_on_another_port_takes_the_same_actions_with_no_model_and_says_what_it_is() {
    let moved = site("A red door");
    let scratch = recording().env("APP", &moved.url).env("COACT_MODEL", "another-model");

    let outcome = scratch.coact("run --replay out --jobs 2 --out again").exits(0);

    assert_has(&outcome.stdout, &["This is a replay of out", "50.0 (1/2)"]);
    assert_has(&outcome.stderr, &["2 of 2 episodes ended as in the recording\n"]);
    assert_has(&scratch.read("again/report.html"), &["This is a replay of out"]);
    assert_has(&scratch.coact("compare again again").exits(0).stdout, &["again is a replay of out"]);
    assert_eq!(actions(&scratch, "out", 1).len(), 2);
    for task_id in [1, 2] {
        assert_eq!(actions(&scratch, "again", task_id), actions(&scratch, "out", task_id));
    }
}

#[test]
fn a_replay_names_the_first_step_at_which_a_prompt_differs() {
    let repainted = site("A blue door");
    let scratch = recording().env("APP", &repainted.url);

    scratch.coact("run --replay out --out again").exits(3);

    for row in scratch.csv("again/episodes.csv") {
        assert_has(&row["reason"], &["first differs at step 2", "A red door", "A blue door"]);
    }
}

#[test]
fn a_replay_names_the_episodes_that_now_get_another_score() {
    let same = site("A red door");
    let scratch = recording().env("APP", &same.url);
    scratch.write("corrected.json", scratch.read("tasks.json").replacen("done", "lost", 1));

    let outcome = scratch.coact("run --replay out --tasks corrected.json --out again").exits(1);

    assert_has(&outcome.stderr, &["1 of 2 episodes ended as in the recording; among the others: react on 1\n"]);
}

#[test]
fn a_replay_uses_the_prompts_of_its_recording() {
    let (same, model) = (site("A red door"), Model::acting(&["stop [done]"]));
    let scratch = Scratch::with_tasks(&same, [task(1, json!({}))]);
    scratch.write("coact.toml", "[agents.mine]\nkind = 'react'\nprompts = { react = 'mine.txt' }");
    scratch.write("mine.txt", "Be thorough.");
    scratch.run(&format!("coact.toml --agents mine {}", model.flags())).exits(0);
    let replay = "run coact.toml --tasks tasks.json --agents mine --replay out --out";

    scratch.write("mine.txt", "Be brief.");
    scratch.coact(&format!("{replay} again")).exits(0);

    // As if it had been recorded under another built-in wording, for which it has no reply.
    scratch.write("out/prompts.json", scratch.read("out/prompts.json").replace("OBJECTIVE", "AIM"));
    assert_has(&scratch.coact(&format!("{replay} third")).exits(3).stderr, &["now has \"AIM"]);
}

#[test]
fn recorded_actions_find_their_elements_on_a_changed_page_under_another_observation() {
    let rooms = |first: &str| Server::start(pages(&[("/", first), ("/room", "A room"), ("/cellar", "A cellar")]));
    let doors = "<a href=/cellar>Enter</a> <a href=/room>Enter</a>";
    let in_room = json!({ "eval": { "eval_types": ["url_match"], "reference_url": "__APP__/room" } });
    let (first, model) = (rooms(doors), Model::acting(&["click [4]", "dance", "click [3]", "stop [there]"]));
    let scratch = Scratch::with_tasks(&first, [task(1, in_room)]);
    scratch.run(&format!("--agents react --observation webarena {}", model.flags())).exits(0);
    assert_eq!(scratch.column("status"), ["success"]);
    let replay_on = |page: &str, out: &str| {
        let (changed, run) = (rooms(page), scratch.path("out"));
        let arguments = format!("run --replay-actions {} --observation compact --out {out}", run.display());
        Scratch::new().env("APP", &changed.url).coact(&arguments)
    };

    let moved = replay_on(&format!("<a href=/cellar>a</a> <a href=/cellar>b</a> {doors}"), "moved").exits(0);
    assert_has(&moved.stderr, &["1 of 1 episodes ended as in the recording"]);
    assert_has(&moved.stdout, &["This is a replay of", "its actions were recorded"]);
    replay_on("<a href=/room>Enter</a> <a href=/cellar>Enter</a>", "swapped").exits(1);
    assert_has(
        &replay_on("<a href=/room>Enter</a>", "lost").exits(3).stderr,
        &["step 3 needs match 2 of link 'Enter'"],
    );
}

#[test]
fn a_runs_captures_are_scored_again_with_no_site_also_against_corrected_tasks() {
    let scratch = recording();
    let scores = |arguments: &str| -> Vec<Value> {
        scratch.coact(arguments).exits(0).json_lines().iter().map(|row| row["score"].clone()).collect()
    };
    scratch.write("corrected.json", scratch.read("tasks.json").replace("done", "lost"));

    assert_eq!(scores("score out"), [1, 0]);
    assert_eq!(scores("score out --tasks corrected.json"), [0, 1]);
}

#[test]
fn a_packed_run_replays_and_unpacks_whole_and_a_damaged_one_is_refused() {
    let ((_site, scratch), model) = (jobs(1), Model::acting(&["click [<<link>>]", "stop [done]"]));
    scratch.run(&format!("--agents react --screenshots {}", model.flags())).exits(0);
    drop(model);

    for _ in 0..2 {
        scratch.coact("report out --pack run.tar.gz").exits(0);
    }

    assert_has(&scratch.coact("run --replay run.tar.gz --out again").exits(0).stderr, &["1 of 1 episodes ended as"]);
    scratch.coact("report run.tar.gz --out copy").exits(0);
    assert_eq!(scratch.read("copy/report.html"), scratch.read("out/report.html"));
    assert!(scratch.path("copy/episodes/1/react-1/1.png").exists());
    scratch.coact("report run.tar.gz --out out").is_refused_for(&["holds another run"]);
    scratch.coact("report out --pack tasks.json").is_refused_for(&["tasks.json"]);
    let packed = std::fs::read(scratch.path("run.tar.gz")).unwrap();
    scratch.write("cut.tar.gz", &packed[..packed.len() / 2]);
    scratch.coact("run --replay cut.tar.gz --out cut").is_refused_for(&["cut.tar.gz cannot be unpacked"]);
    scratch.coact("report cut.tar.gz --out retried").is_refused_for(&["cut.tar.gz cannot be unpacked"]);
    scratch.coact("report run.tar.gz --out retried").exits(0);

    scratch.edit("copy/run.json", |run| run["agents"]["../../beside"] = run["agents"]["react"].clone());
    scratch.coact("report copy --atif trajectories").is_refused_for(&["`../../beside` is no name for an agent"]);
}
