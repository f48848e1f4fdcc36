//! A command replaces an earlier output of its own, and no other file.

use serde_json::json;

use crate::support::{Scratch, jobs};

const USERS: &str = "# Results\n\nMy own words.\n";

fn files_in(scratch: &Scratch, folder: &str) -> Vec<String> {
    let root = scratch.path(folder);
    let found = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
    found.map(|entry| entry.path().strip_prefix(&root).unwrap().display().to_string()).collect()
}

#[test]
fn a_report_takes_the_place_of_an_earlier_one_and_of_nothing_else() {
    let (_site, scratch) = jobs(2);
    scratch.run("--agents noop --screenshots").exits(0);
    scratch.coact("run --tasks tasks.json --task-ids 2 --agents noop --out other").exits(0);
    scratch.coact("report out --out copy").exits(0);
    assert!(scratch.path("copy/trajectories/episodes/1/noop-1/1.png").exists());
    for name in ["copy/trajectories/mine.js", "fresh/trajectories/mine.js"] {
        scratch.write(name, USERS);
    }

    for out in ["copy", "fresh"] {
        scratch.coact(&format!("report other --out {out}")).exits(0);
    }

    assert_eq!(files_in(&scratch, "copy"), files_in(&scratch, "fresh"));
    assert_eq!(scratch.read("copy/trajectories/mine.js"), USERS);
    let names =
        "summary.md summary.csv episodes.csv junit.xml report.html charts/success-by-site.svg trajectories/2.js";
    for (place, name) in names.split(' ').enumerate() {
        scratch.write(&format!("{place}/{name}"), USERS);
        scratch.coact(&format!("report other --out {place}")).is_refused_for(&[name, "another --out"]);
        assert_eq!(scratch.everything_in(&place.to_string()), USERS);
    }
}

#[test]
fn a_command_that_writes_one_file_replaces_only_what_it_knows_for_its_own() {
    let (site, _) = jobs(0);
    let scratch = Scratch::new().with_copy("tests/fixtures/v1", "");
    let observe = format!("observe {} --screenshot", site.url);
    scratch.write("r.csv", "task_id,score\n1,1\n");
    scratch.write("mine", USERS);
    for command in ["learn out --out", "tasks --tasks out/tasks.json --export", &observe] {
        scratch.write("output", "");
        for _ in 0..2 {
            scratch.coact(&format!("{command} output")).exits(0);
        }
        scratch.coact(&format!("{command} mine")).is_refused_for(&["mine exists"]);
    }
    scratch.coact("import r.csv --tasks out/tasks.json --agent theirs --out .").is_refused_for(&["already holds"]);
    scratch.coact("import r.csv --tasks out/tasks.json --agent theirs --out mine").is_refused_for(&["mine"]);
    assert_eq!(scratch.read("mine"), USERS);

    let picture = std::io::Cursor::new(std::fs::read(scratch.path("output")).unwrap());
    let mut reader = png::Decoder::new(picture).read_info().unwrap();
    reader.finish().unwrap();
    assert_eq!(reader.info().uncompressed_latin1_text[0].text, "coact");

    scratch.edit("lessons.json", |file| file["lessons"] = json!([{ "text": "Read the sign." }]));
    scratch.coact("learn out --out lessons.json").is_refused_for(&["lessons.json exists"]);
    scratch.coact("tasks --task-ids 1001-1003 --export three.json").exits(0);
    scratch.coact("tasks --tasks three.json --task-ids 1001 --export three.json").is_refused_for(&["another --export"]);
}
