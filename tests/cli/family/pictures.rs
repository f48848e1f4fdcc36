//! A task's own pictures and window, on their way to each kind of agent and to the report.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use serde_json::{Value, json};

use super::pages::{item, page};
use super::{PICTURES, visual, with, write_visual};
use crate::support::stand_ins::classifieds::photo;
use crate::support::{Model, Scratch, StandIns, assert_has, reply};

const RUN: &str = "run --tasks visual:checkout --sites classifieds --reset never --jobs 1";

/// A task in a phone's window, with a JPEG file and a WebP file that are both named as PNG files.
fn pictured(sites: &StandIns, eval: Value) -> Scratch {
    let (scratch, paths) = (sites.scratch(), [0, 1].map(|place| format!("{PICTURES}/input_{place}.png")));
    scratch.write(&format!("checkout/{}", paths[0]), photo(3, 40, ImageFormat::Jpeg));
    scratch.write(&format!("checkout/{}", paths[1]), photo(2, 40, ImageFormat::WebP));
    let fields = json!({ "image": paths, "viewport_size": { "width": 430, "height": 932 }, "start_url": item(1), "solution": [{ "do": "stop", "answer": "" }] });
    write_visual(&scratch, &[with(visual("classifieds", 0, eval), fields)]);
    scratch
}

fn has_its_window() -> Value {
    page("last", "[innerWidth, innerHeight]", json!({ "exact_match": "[430, 932]" }))
}

#[test]
fn a_built_in_agent_sees_the_pictures_at_each_turn_and_can_upload_them() {
    let sites = StandIns::start();
    let uploaded = "document.querySelector('[type=file]').files[0].size";
    let original = photo(3, 40, ImageFormat::Jpeg);
    let scratch = pictured(&sites, page("last", uploaded, json!({ "exact_match": original.len() })));
    let model = Model::answering(|request| {
        let turn = request.body["messages"][1]["content"][6]["text"].as_str().unwrap();
        let field = turn.lines().find(|line| line.contains("'Photo'")).unwrap().split(['[', ']']).nth(1).unwrap();
        reply(if turn.contains("upload [") {
            "```stop []```".to_owned()
        } else {
            format!("```upload [{field}] [picture-1.jpg]```")
        })
    });

    scratch.coact(&format!("{RUN} --agents react --out out {}", model.flags())).exits(0);

    assert_eq!(scratch.column("status"), ["success"]);
    assert_eq!(model.requests().len(), 2);
    for request in model.requests() {
        let parts = &request.body["messages"][1]["content"];
        let picture = |place: usize| {
            let (kind, file) = parts[place]["image_url"]["url"].as_str().unwrap().split_once(";base64,").unwrap();
            let file = BASE64_STANDARD.decode(file).unwrap();
            assert_eq!(kind, format!("data:{}", image::guess_format(&file).unwrap().to_mime_type()));
            image::load_from_memory(&file).map(|picture| (picture.width(), picture.height())).unwrap()
        };
        assert_eq!([1, 3, 5].map(picture), [(40, 40), (40, 40), (430, 932)]);
        assert_has(
            &parts.to_string(),
            &["Picture 2 of the task:", &BASE64_STANDARD.encode(&original), "window is 430 by 932"],
        );
    }
    scratch.coact("report out --out apart").exits(0);
    let shown = "trajectories/episodes/classifieds.0/react-1/picture-1.jpg";
    assert_has(&scratch.read("apart/trajectories/classifieds.0.js"), &[shown]);
    assert_eq!(std::fs::read(scratch.path(&format!("apart/{shown}"))).unwrap(), original);
    assert_has(&scratch.coact("run --replay out --out again").exits(0).stderr, &["1 of 1"]);

    // Another picture makes it another task.
    scratch.write(&format!("checkout/{PICTURES}/input_0.png"), photo(1, 40, ImageFormat::Jpeg));
    scratch
        .coact(&format!("{RUN} --agents react --out out {}", model.flags()))
        .is_refused_for(&["other settings: tasks"]);
    scratch.write(&format!("checkout/{PICTURES}/input_0.png"), "no picture");
    scratch
        .coact(&format!("{RUN} --agents noop --out other"))
        .is_refused_for(&["task classifieds.0", "input_0.png cannot be read"]);
}

#[test]
fn a_model_or_a_judge_that_takes_no_pictures_is_refused_before_any_episode() {
    let sites = StandIns::start();
    let blind = Model::answering_all(|request| match request.body.to_string().contains("image_url") {
        true => {
            (StatusCode::BAD_REQUEST, r#"{"error": {"message": "image_url is only supported by certain models."}}"#)
                .into_response()
        }
        false => reply("OK"),
    });
    let asked = json!([{ "eval_image_url": "last", "eval_image_class": "", "eval_vqa": [{ "question": "A cat?", "answer": "yes" }] }]);
    let scratch = pictured(&sites, json!({ "eval_types": ["page_image_query"], "page_image_query": asked }));

    for (agent, words) in [("react", "certain models"), ("oracle", "the judge")] {
        let arguments = format!("{RUN} --agents {agent} --observation compact --out {agent} {}", blind.flags());
        scratch.coact(&arguments).is_refused_for(&["task classifieds.0 needs a model that takes them", words]);
    }
    assert!(blind.episode_requests().is_empty());
}

#[test]
fn a_program_gets_the_pictures_in_each_message_and_as_files_but_not_the_checkout() {
    let sites = StandIns::start();
    let scratch = pictured(&sites, has_its_window());
    scratch.write("line.sh", r#"read -r line; printf %s "$line" >message; cat checkout/config_files/vwa/* >read; echo '{"action": "stop []"}'"#);
    scratch.write("browser.sh", r#"set -- $COACT_PICTURES; cp "$1" first; echo $# >count"#);
    let call = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "observe"}}"#;
    let headers = r#"{"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}"#;
    let asked = format!("web.urlopen(web.Request(os.environ['COACT_MCP_URL'], b'{call}', {headers}))");
    scratch.write("mcp.py", format!("import os, urllib.request as web\nopen('observed', 'wb').write({asked}.read())"));
    scratch.write(
        "coact.toml",
        "agents.line.command = ['sh', 'line.sh']\nagents.browser = { command = ['sh', 'browser.sh'], drives = 'browser', proxy = false }\n\
         agents.mcp = { command = ['python3', 'mcp.py'], drives = 'mcp', proxy = false }",
    );

    let ran = scratch.coact(&format!("{RUN} coact.toml --agents line,browser,mcp --out out")).exits(0);

    assert_eq!(scratch.column("status"), ["success"; 3]);
    let original = photo(3, 40, ImageFormat::Jpeg);
    let encoded = BASE64_STANDARD.encode(&original);
    assert_eq!(scratch.json("message")["pictures"][0], format!("data:image/jpeg;base64,{encoded}"));
    assert_has(&scratch.json("message")["objective"].to_string(), &["2 pictures come with this task"]);
    assert_eq!((std::fs::read(scratch.path("first")).unwrap(), scratch.read("count").trim()), (original, "2"));
    assert_has(&scratch.read("observed"), &[&encoded, "image/jpeg"]);
    // Not every machine can hide files, and the run then says so.
    assert!(scratch.read("read").is_empty() || ran.stderr.contains("can read the tasks"), "{}", ran.stderr);
}
