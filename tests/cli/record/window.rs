//! A person's mouse and keys, as events of a real X server.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::Query;
use axum::response::Html;
use axum::routing::{get, post};

use crate::support::{Scratch, Server, assert_has, eventually, pages};

const PASSWORD: &str = "hunter2-secret";
/// Tells the test where its elements are on the screen, once a real pointer is over it.
const MAP: &str = "<script>addEventListener('mousemove', ({ screenX, screenY, clientX, clientY }) => {
    const middle = ({ x, y, width, height }) => `${Math.round(screenX - clientX + x + width / 2)} ${Math.round(screenY - clientY + y + height / 2)}`;
    fetch('/map?' + new URLSearchParams([...document.querySelectorAll('[id]')].map((it) => [it.id, middle(it.getBoundingClientRect())])));
})</script>";
const HALL: &str = "<style>li ul { display: none } li:hover ul { display: block }</style>
    <ul><li><a id=menu href=#>Garden</a><ul><li><a id=order href=/order>Order</a></ul></ul>";
const ORDER: &str = r#"<form action=/save onsubmit="note.value = frames[0].document.body.innerText; return confirm('Sure?')">
    <label id=rush><input type=checkbox name=rush> Rush</label>
    <select id=size name=size aria-label=Size><option>Small<option>Large</select>
    <input id=plant name=plant aria-label=Plant> <input type=password aria-label=Code>
    <input id=photo name=photo type=file aria-label=Photo> <input type=hidden name=note>
    <iframe id=editor srcdoc="<body contenteditable role=textbox aria-label=Note style='height: 120px'>"></iframe>
    <button id=save>Save</button></form>"#;

type Shared = Arc<Mutex<HashMap<String, String>>>;

/// It ends with the test, and so closes any window.
struct Screen(Child);

impl Drop for Screen {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn site(map: &Shared) -> Server {
    let (map, saved) = (Arc::clone(map), Shared::default());
    let (shown, emptied) = (Arc::clone(&saved), Arc::clone(&saved));
    let orders = async move || {
        Html(
            String::from_iter(shown.lock().unwrap().values().map(|value| format!("<pre>{value}</pre>")))
                + "<p id=end>End</p>"
                + MAP,
        )
    };
    let save = async move |Query(fields)| {
        *saved.lock().unwrap() = fields;
        axum::response::Redirect::to("/orders")
    };
    let routes = pages(&[("/", &format!("{HALL}{MAP}")), ("/order", &format!("{ORDER}{MAP}"))])
        .route("/map", get(async move |Query(places)| *map.lock().unwrap() = places))
        .route("/save", get(save))
        .route("/orders", get(orders))
        .route("/reset", post(async move || emptied.lock().unwrap().clear()));
    Server::start(routes)
}

#[test]
#[ignore = "needs Xvfb, xdotool, and google-chrome or chromium"]
fn a_task_that_is_done_in_a_window_is_written_with_its_check_its_file_and_no_password() {
    let (map, scratch) = (Shared::default(), Scratch::new());
    let site = site(&map);
    let config = format!(
        "[tasks]\nsource = 'tasks.json'\n[sites.app]\nurl = '{}'\nreset_url = '/reset'\nreset_method = 'POST'",
        site.url
    );
    scratch.write("coact.toml", config);
    scratch.write("fern.txt", "A fern");
    let mut screen = Command::new("Xvfb");
    screen.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"]);
    let mut screen =
        Screen(screen.env("HOME", scratch.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let display = format!(":{}", BufReader::new(screen.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let mut recording = scratch.command("record Order-a-fern");
    recording
        .env("DISPLAY", &display)
        .env_remove("CHROMIUM")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut recording = recording.spawn().unwrap();
    let x = |words: &str| {
        Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &display).output().unwrap().status.success()
    };
    let pause = || std::thread::sleep(Duration::from_millis(700));
    let point_at = |id: &str| {
        let is_mapped = || map.lock().unwrap().contains_key(id);
        assert!(eventually(|| is_mapped() || !x("mousemove 900 600 sleep 0.1 mousemove 900 601")), "{id}");
        let place = map.lock().unwrap()[id].clone();
        x(&format!("mousemove {place} sleep 0.2 mousemove_relative 1 0"));
        pause();
    };
    let act = |id: &str, keys: &[&str]| {
        point_at(id);
        for words in ["click 1"].iter().chain(keys) {
            x(words);
            pause();
        }
    };
    let focus = |window: &str| assert!(eventually(|| x(&format!("search --onlyvisible {window} windowfocus --sync"))));
    // Its first page is loaded before anything is recorded.
    let mut told = BufReader::new(recording.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(told.any(|line| line.contains("Do the task")));

    focus("--class chrom");
    point_at("menu");
    act("order", &[]);
    act("rush", &[]);
    act("size", &["key Down", "key Return"]);
    act("plant", &["type Ferm", "key BackSpace n Tab", &format!("type {PASSWORD}")]);
    act("editor", &["type Shade", "key Return", "type Water"]);
    act("photo", &[]);
    focus("--name ^Open.File");
    for words in [&format!("type {}", scratch.path("fern.txt").display()), "sleep 1 key alt+o"] {
        x(words);
    }
    assert!(eventually(|| !x("search --onlyvisible --name ^Open.File")));
    focus("--class chrom");
    act("save", &[]);
    assert!(eventually(
        || map.lock().unwrap().contains_key("end") || !x("key Return sleep 0.7 mousemove 900 600 mousemove 900 601")
    ));
    writeln!(recording.stdin.take().unwrap(), "Ordered").unwrap();
    pause();
    focus("--class chrom");
    x("key ctrl+w");

    let (told, ended) = (Vec::from_iter(told).join("\n"), recording.wait_with_output().unwrap());
    let written = scratch.everything_in("tasks.json");
    assert!(ended.status.success(), "{told}\n{}\n{written}", String::from_utf8_lossy(&ended.stdout));
    let steps = [
        r#""do":"hover""#,
        r#""name":"Size","text":"Large""#,
        "upload [?] [fern.txt]",
        "Made-up-password-1",
        r#""name":"OK""#,
    ];
    let checks = ["Fern", "Large", "Shade", "Water", "fern.txt", "Ordered"]
        .map(|words| format!(r#""must_include":["{words}"]"#));
    assert_has(&written, &[&steps[..], &checks.each_ref().map(String::as_str), &["__APP__/orders"]].concat());
    assert!(!format!("{written}{told}").contains(PASSWORD));
    assert_eq!(scratch.read("files/order-a-fern/fern.txt"), "A fern");
}
