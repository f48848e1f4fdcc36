//! MiniWoB++, on the pages of the `miniwob` package. `.ci/run` installs it, and names its Python in `COACT_PYTHON`.

use serde_json::{Value, json};

use crate::support::{Model, Scratch, assert_has, project_file, squeezed, task};

const RUN: &str = "run --tasks miniwob --out out";

fn trace(scratch: &Scratch, page: &str, episode: &str) -> Value {
    scratch.json(&format!("out/episodes/{page}/{episode}/trace.json"))
}

#[test]
#[ignore = "needs the miniwob package"]
fn every_page_starts_without_its_reward_display_and_noop_solves_none() {
    let scratch = Scratch::new();

    scratch.coact(&format!("{RUN} --agents noop --jobs 2 --include-broken")).exits(0);

    assert_eq!(scratch.column("status"), ["failure"; 130]);
    assert_eq!(scratch.column("site"), ["miniwob"; 130]);
    assert_eq!(scratch.column("template_id"), scratch.column("task_id"));
    let of_tier = |tier| scratch.column("tier").iter().filter(|own| *own == tier).count();
    assert_eq!(["easy", "medium", "hard"].map(of_tier), [30, 60, 35]);
    let seen = scratch.everything_in("out/episodes");
    assert!(["Last reward", "Time left", "'START'"].iter().all(|display| !seen.contains(display)));
    let goal = |page| trace(&scratch, page, "noop-1")["objective"].as_str().unwrap().to_owned();
    assert!(regex::Regex::new("color #[0-9a-f]{6} with").unwrap().is_match(&goal("use-colorwheel-2")));
    assert_has(&goal("unicode-test"), &["ヘルプ"]);
    assert!(!goal("email-inbox-nl-turk").contains("fields"));
    let report = scratch.read("out/report.html");
    assert!(report.contains(&goal("use-colorwheel-2")) && !report.contains("Do what the page"));
}

#[test]
#[ignore = "needs the miniwob package"]
fn the_solutions_pass_and_the_page_ends_each_episode() {
    let scratch = Scratch::new();
    let solved =
        format!("{RUN} --agents oracle --solutions {}", project_file("datasets/miniwob/solutions.json").display());

    scratch.coact(&format!("{solved} --jobs 2")).exits(0);

    assert!(scratch.episodes().len() >= 120);
    for row in scratch.episodes() {
        assert_eq!([&row["status"], &row["stop_reason"]], ["success", "page_ended"], "{row:?}");
    }
    scratch.coact(&format!("{solved} --seed 1")).is_refused_for(&["no solution for the seed 1", "--seed 0"]);
    scratch.coact(&format!("{solved} --trials 2")).is_refused_for(&["another problem", "--trials"]);
}

#[test]
#[ignore = "needs the miniwob package"]
fn the_seed_and_the_trial_decide_the_problem_for_every_agent_alike() {
    let (scratch, other_seed) = (Scratch::new(), Scratch::new());
    let run = format!("{RUN} coact.toml --task-ids login-user --agents noop,twin --trials 2");
    for (scratch, seed) in [(&scratch, 0), (&other_seed, 1)] {
        scratch.write("coact.toml", "[agents.twin]\nkind = 'noop'");
        scratch.coact(&format!("{run} --seed {seed}")).exits(0);
    }

    let goal = |scratch, episode| trace(scratch, "login-user", episode)["objective"].clone();
    assert_eq!(
        [goal(&scratch, "noop-1"), goal(&scratch, "noop-2")],
        [goal(&scratch, "twin-1"), goal(&scratch, "twin-2")]
    );
    assert_ne!(goal(&scratch, "noop-1"), goal(&scratch, "noop-2"));
    assert_ne!(goal(&scratch, "noop-1"), goal(&other_seed, "noop-1"));
    scratch.coact(&format!("{run} --seed 1")).is_refused_for(&["other settings: tasks"]);
}

#[test]
#[ignore = "needs the miniwob package"]
fn a_model_may_take_longer_than_the_pages_timer_and_its_run_replays() {
    let scratch = Scratch::new();
    let model = Model::acting_slowly(11, &["click [<<button>>]"]);

    scratch.coact(&format!("{RUN} --task-ids click-test --agents react --seed 5 {}", model.flags())).exits(0);

    assert_eq!(scratch.column("reason"), ["the page gave a raw reward of 1"]);
    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["1 of 1 episodes ended as in"]);
}

#[test]
#[ignore = "needs the miniwob package"]
fn a_slow_model_passes_the_pages_that_measure_time() {
    for (page, actions) in [
        ("button-delay", &["click [<<button 'ONE'>>]", "wait [2.7]", "click [<<button 'TWO'>>]"][..]),
        ("stock-market", &["wait [3.5]", "click [<<button 'Buy'>>]"]),
    ] {
        let (scratch, model) = (Scratch::new(), Model::acting_slowly(5, actions));

        let flags = format!("--task-ids {page} --agents react --observation webarena {}", model.flags());
        scratch.coact(&format!("{RUN} {flags}")).exits(0);

        assert_eq!(scratch.column("reason"), ["the page gave a raw reward of 1"], "{page}");
    }
}

#[test]
#[ignore = "needs the miniwob package"]
fn a_wrong_move_and_leaving_the_page_end_the_episode_in_failure() {
    let scratch = Scratch::new();
    let moves = [
        "click [<<button 'Submit'>>]",
        "goto [/miniwob/click-test.html]",
        "goto [/miniwob/enter-text.html]",
        "new_tab",
        "goto [#top]",
    ];
    let model = Model::acting(&moves);

    scratch.coact(&format!("{RUN} --task-ids enter-text --agents react --trials 5 {}", model.flags())).exits(0);

    assert_eq!(scratch.column("status"), ["failure"; 5]);
    assert_eq!(scratch.column("stop_reason"), ["page_ended"; 5]);
    assert_eq!(scratch.column("reason")[0], "the page gave a raw reward of -1");
    assert_eq!(scratch.column("reason")[1..4], ["the agent left the task's page"; 3]);
    assert_has(&scratch.column("reason")[4], &["address changed", "BrowserGym"]);
}

#[test]
#[ignore = "needs the miniwob package"]
fn a_wrong_card_fails_with_the_benchmarks_own_rate_beside_it_also_in_an_earlier_releases_record() {
    let scratch = Scratch::new();
    let model = Model::acting(&["click [<<clickable 'card>>]", "click [<<button 'Submit'>>]"]);

    let shown = scratch.coact(&format!("{RUN} --task-ids find-greatest --agents react {}", model.flags())).exits(0);

    assert_has(&squeezed(&shown.stdout), &["a full reward", "| react | 0.0 (0/1) | 0.0 to 79.3 | 100.0 (1/1) |"]);
    assert_eq!(scratch.column("reason"), ["the page gave a raw reward of 0.1, and a pass needs 1"]);
    assert_eq!(scratch.coact("score out").exits(0).json_lines()[0]["score"], 0);

    scratch.edit("out/episodes/find-greatest/react-1/result.json", |record| {
        record["outcome"]["scored"]["strict"] = record["outcome"]["scored"]["reference"].clone();
    });
    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["1 of 1 episodes ended as in"]);
}

/// With pages of these names, which give no reward.
fn with_pages(names: &[&str]) -> Scratch {
    let scratch = Scratch::new().env("COACT_MINIWOB_DIR", "pages");
    let core =
        "var WOB_TASK_READY = true, WOB_DONE_GLOBAL = false, WOB_RAW_REWARD_GLOBAL = 0; Math.seedrandom = () => {};
        var core = { startEpisodeReal() {}, clearTimer() {}, getUtterance: () => 'Wait.' };";
    scratch.write("pages/core/core.js", core);
    for name in names {
        scratch.write(&format!("pages/miniwob/{name}.html"), "<script src=../core/core.js></script><body>A page");
    }
    scratch
}

#[test]
fn a_broken_page_is_left_out_and_named_unless_it_is_asked_for() {
    let scratch = with_pages(&["click-test", "hover-shape"]);
    let absence = "left out, as the page never gives a reward: hover-shape; `--include-broken` takes them";

    let ran = scratch.coact(&format!("{RUN} --agents noop")).exits(0);

    assert_eq!(scratch.column("task_id"), ["click-test"]);
    assert_has(&ran.stderr, &[absence]);
    assert_has(&scratch.read("out/summary.md"), &[absence]);
    assert_has(&scratch.coact("tasks --tasks miniwob --include-broken").exits(0).stdout, &["hover-shape"]);
    scratch.coact("run --tasks miniwob --task-ids hover-shape --agents noop --out named").exits(0);
    let replayed = scratch.coact("run --replay named --out again").exits(0);
    assert_has(&replayed.stderr, &["1 of 1 episodes ended as in"]);
    assert_has(&replayed.stdout, &["Warning: a score may not be the agent's doing on hover-shape, as"]);
    assert!(!replayed.stdout.contains("left out"), "{}", replayed.stdout);
    with_pages(&["hover-shape"]).coact(RUN).is_refused_for(&["known to be broken", "--include-broken"]);
}

#[test]
fn a_run_is_warned_only_of_what_holds_for_its_tasks_and_settings() {
    let scratch = with_pages(&["click-test", "drag-box", "tic-tac-toe"]);
    for (flags, expected) in [
        ("--task-ids click-test --actions webarena", &[][..]),
        ("", &[]),
        ("--actions webarena --observation page", &["drag-box"]),
        ("--actions webarena", &["drag-box", "tic-tac-toe"]),
    ] {
        let told = scratch.coact(&format!("{RUN} --agents noop --dry-run {flags}")).exits(0).stderr;
        let named = told.lines().filter_map(|line| line.split_once("doing on ")?.1.split_once(", as "));
        assert_eq!(Vec::from_iter(named.map(|(tasks, _)| tasks)), expected, "{flags}");
    }
}

#[test]
fn missing_pages_are_named_with_the_remedy_and_a_folder_called_miniwob_is_named_by_its_path() {
    let scratch = Scratch::new().env("COACT_PYTHON", "./bare-python");
    scratch.write_script("bare-python", r#"exec python3 -I -S "$@""#);

    scratch.coact(RUN).is_refused_for(&["package `miniwob`", "-m pip install --no-deps miniwob==1.1.0"]);
    scratch.coact("run --tasks miniwob:pages").is_refused_for(&["pages does not hold MiniWoB's pages"]);

    scratch.write("miniwob/1.json", task(1, json!({})).to_string());
    assert_has(&scratch.coact("tasks --tasks ./miniwob").exits(0).stdout, &["Do job 1."]);
}

#[test]
#[ignore = "needs the miniwob package"]
fn an_episode_begins_alike_in_a_new_tab_and_in_one_that_another_agent_has_left() {
    let (fresh, used) = (Scratch::new(), Scratch::new());
    let run = format!("{RUN} --task-ids login-user --screenshots --jobs 1");
    let model = Model::acting(&["fill [<<textbox>>] [left behind]", "hover [<<button 'Login'>>]", "stop []"]);

    fresh.coact(&format!("{run} --agents noop")).exits(0);
    used.coact(&format!("{run} --agents react,noop {}", model.flags())).exits(0);

    assert_has(&model.turns()[2], &["left behind"]);
    assert_eq!(trace(&used, "login-user", "noop-1")["turns"], trace(&fresh, "login-user", "noop-1")["turns"]);
    let picture = |scratch: &Scratch| std::fs::read(scratch.path("out/episodes/login-user/noop-1/1.png")).unwrap();
    assert!(picture(&used) == picture(&fresh));
}
