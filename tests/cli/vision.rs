//! Observations with pictures, and of the whole page.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::browser::turns_with;
use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

fn play(page: &str, flags: &str, model: &Model) -> (Server, Scratch) {
    let site = Server::start(pages(&[("/", page), ("/next", "<h1>Second page</h1>")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.run(&format!("--agents react {flags} {}", model.flags())).exits(0);
    assert_eq!(scratch.column("status"), ["success"]);
    (site, scratch)
}

/// Whether each of these pixels of a PNG file has a colour, and is not grey, black or white.
fn is_coloured<const N: usize>(png: &[u8], points: [(usize, usize); N]) -> [bool; N] {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((frame.width, frame.height), (1280, 720));
    points.map(|(x, y)| {
        let pixel = &pixels[(y * 1280 + x) * frame.color_type.samples()..][..3];
        pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 60
    })
}

#[test]
fn marks_box_the_controls_that_can_be_seen_and_the_page_never_learns_of_them() {
    let page = "<style>* { position: absolute; margin: 0; box-sizing: border-box; border: 0; width: 100px; height: 40px }</style>\
                <button style='left: 100px; top: 100px'>Free</button><button style='left: 300px; top: 100px'>Covered</button>\
                <p style='left: 290px; top: 90px; width: 200px; height: 80px; background: #ddd'>Notice</p>\
                <div style='left: 600px; top: 50px; overflow: auto'><button style='top: 50px'>Scrolled away</button></div>\
                <script>new MutationObserver(() => document.title = 'Changed').observe(document.body, { childList: true, subtree: true })</script>";
    let (site, scratch) = (Server::start(pages(&[("/", page)])), Scratch::new());

    for (observation, expected) in
        [("marks", [true, true, false, false]), ("marks+text", [true, true, false, false]), ("screenshot", [false; 4])]
    {
        let seen =
            scratch.coact(&format!("observe {} --observation {observation} --screenshot page.png", site.url)).exits(0);

        let png = std::fs::read(scratch.path("page.png")).unwrap();
        // The free button's right edge and its label, and the edges of the other two.
        assert_eq!(is_coloured(&png, [(200, 120), (98, 81), (400, 120), (700, 120)]), expected, "{observation}");
        assert!(!seen.stdout.contains("Changed"));
        assert_eq!(seen.stdout.contains("Free"), observation == "marks+text", "it prints what an agent is shown");
    }
}

#[test]
fn a_picture_alone_tells_no_names_and_with_text_both_are_sent() {
    let page = "<title>Hall</title><a href=/next>Onward</a>";
    let click = r#"{"action": {"kind": "click", "element": "[1]"}}"#;
    let stop = r#"{"action": {"kind": "stop", "answer": "done"}}"#;
    for (observation, has_name, has_id) in
        [("screenshot", false, false), ("marks", false, true), ("compact+marks", true, true)]
    {
        let model = Model::replying([click, stop]);

        play(page, &format!("--observation {observation} --reply-format json"), &model);

        let [first, second] = [0, 1].map(|call| model.requests()[call].clone());
        let schema = first.body["response_format"].to_string();
        assert_has(first.turn(), &["Tab 0 (current): Hall", "Do job 1."]);
        assert_eq!(
            [first.turn().contains("Onward"), schema.contains("onward"), schema.contains("[1]\"")],
            [has_name, has_name, has_id],
            "{observation}"
        );
        assert_eq!([&first, &second].map(|request| request.pictures().len()), [1, 1]);
        assert_ne!(first.pictures(), second.pictures());
    }
}

#[test]
fn a_picture_is_stored_once_is_charged_and_replays_although_its_pixels_differ() {
    let page = "<body onload=\"document.body.style.background = `rgb(${[0, 0, 0].map(() => Math.random() * 255)})`\"><a href=/next>Onward</a>";
    let mut actions = ["press [Shift]", "click [1]", "stop [done]"].into_iter();
    let model = Model::answering(move |_| {
        let message = json!({ "content": format!("```{}```", actions.next().unwrap()) });
        axum::response::IntoResponse::into_response(axum::Json(json!({ "choices": [{ "message": message }] })))
    });

    let (_site, scratch) = play(page, "--observation marks", &model);
    scratch.coact("run --replay out --out again").exits(0);

    let stored = |run: &str| std::fs::read(scratch.path(&format!("{run}/episodes/1/react-1/1.png"))).unwrap();
    assert_eq!(BASE64_STANDARD.encode(stored("out")), model.requests()[0].pictures()[0]);
    assert_ne!(stored("out"), stored("again"));
    let trace = scratch.trace(1, "react");
    assert_eq!([0, 1, 2].map(|turn| &trace["turns"][turn]["screenshot"]), ["1.png", "1.png", "2.png"]);
    assert!(![trace.to_string(), scratch.everything_in("out/replies")].concat().contains("iVBOR"));
    assert!(scratch.column("prompt_tokens")[0].parse::<u32>().unwrap() > 3 * 1230, "a server that counts none");
}

#[test]
fn a_reply_is_reused_only_for_the_same_pixels() {
    let model = Model::answering(|_| reply("```stop [done]```"));
    let scratch = Scratch::new();
    scratch.write("coact.toml", "[model]\nrevision = 'one'\n[browser]\nobservation = 'screenshot'");
    scratch.write("tasks.json", json!([task(1, json!({}))]).to_string());
    let calls_so_far = |colour: &str, flags: &str| {
        let site = Server::start(pages(&[("/", &format!("<body style='background: {colour}'>Hall"))]));
        let command = format!("run coact.toml --tasks tasks.json --agents react {flags} {}", model.flags());
        assert!(scratch.command(&command).env("APP", &site.url).output().unwrap().status.success());
        model.requests().len()
    };

    let runs = [("white", "--out base"), ("white", "--reuse base --out same"), ("black", "--reuse base --out dark")];
    assert_eq!(runs.map(|(colour, flags)| calls_so_far(colour, flags)), [1, 1, 2]);
}

#[test]
fn the_whole_page_is_shown_and_what_is_far_down_can_be_clicked() {
    let page = "<h1>Top</h1><div style='height: 5000px'></div><p>Far text</p><a href=/next>Far link</a>";
    let routes = pages(&[("/", page), ("/next", "<h1>Second page</h1>")]);

    let turns = turns_with("[browser]\nobservation = 'page'", routes, &["click [1]"]);

    assert_has(&turns[0], &["# Top\nFar text\n[1] Far link"]);
    assert_has(&turns[1], &["Second page"]);
}

#[test]
fn a_long_page_keeps_what_is_near_the_window_and_its_outline_farther_out() {
    let part = |n| {
        format!(
            "<section style='height: 360px' id=s{n}><h2>Part {n}.</h2><p>Text {n}. {}</p></section>",
            "More words. ".repeat(10)
        )
    };
    let page: String = (0..100).map(part).collect();

    let turns = turns_with(
        "[browser]\nobservation = 'page'\nmax_observation_tokens = 500",
        pages(&[("/", &page)]),
        &["goto [/#s50]"],
    );

    let has = |turn: usize, texts: [&str; 5]| texts.map(|text| turns[turn].contains(text));
    assert_eq!(has(0, ["Text 0.", "Text 4.", "Part 15.", "Text 15.", "Part 50."]), [true, true, true, false, false]);
    assert_eq!(has(1, ["Text 49.", "Text 52.", "Part 42.", "Text 42.", "Part 0."]), [true, true, true, false, false]);
    let observation = turns[1].split_once("OBSERVATION:\n").unwrap().1.split_once("\nOBJECTIVE").unwrap().0;
    assert_has(observation, &["left out"]);
    assert!(tiktoken_rs::cl100k_base_singleton().encode_ordinary(observation).len() <= 500);
}
