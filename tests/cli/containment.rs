//! What a page, an agent and a reader of the run folder can get at. Every server here is the test's own.

use std::net::UdpSocket;
use std::sync::atomic::Ordering;

use axum::http::header;
use axum::response::Redirect;
use axum::routing::get;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::browser::turns_with;
use crate::support::processes::{listening, signal};
use crate::support::{Club, Model, Scratch, Server, assert_has, chromedriver, eventually, outsider, pages, task};

#[test]
fn the_browser_stays_on_the_sites_of_its_task() {
    let (outside, visits) = outsider();
    let url = outside.url.clone();
    let page = format!(
        "<h1>Home</h1><a href={url}>Link</a><a href=/away>Redirect</a><a href={url} target=_blank>Tab</a>\
         <img src={url}/image><iframe src={url}/frame></iframe><script>fetch('{url}/fetch')</script>"
    );
    let routes = pages(&[("/", &page)]).route("/away", get(async move || Redirect::to(&url)));
    let goto = format!("goto [{}]", outside.url);
    let actions = [
        &goto,
        "goto [file:///etc/hostname]",
        "click [<<link 'Link'>>]",
        "click [<<link 'Redirect'>>]",
        "click [<<link 'Tab'>>]",
    ];

    let turns = turns_with("", routes, &actions);

    for turn in &turns[1..5] {
        assert_has(turn, &["heading 'Home'", "outside this task's sites"]);
    }
    assert_has(&turns[5], &["outside this task's sites"]);
    assert_eq!(visits.load(Ordering::Relaxed), 0);
}

#[test]
fn the_allow_list_widens_its_reach() {
    let (outside, _) = outsider();
    let config = format!("[browser]\nallow = [{:?}]", outside.url.trim_start_matches("http://"));

    let turns = turns_with(&config, pages(&[("/", "Home")]), &[&format!("goto [{}]", outside.url)]);

    assert_has(&turns[1], &["heading 'Outside 0'"]);
}

#[test]
fn sockets_workers_beacons_and_webrtc_stay_inside_too() {
    let ((outside, visits), udp) = (outsider(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (url, stun) = (&outside.url, udp.local_addr().unwrap());
    let page = format!(
        "<link rel=prefetch href={url}/prefetch><h1 id=out></h1><script>\
         new WebSocket('{url}'.replace('http', 'ws')); new EventSource('{url}/events'); navigator.sendBeacon('{url}');\
         new Worker(URL.createObjectURL(new Blob([`fetch('{url}/worker')`])));\
         const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{stun}' }}] }});\
         peer.createDataChannel('x'); peer.setLocalDescription(); setTimeout(() => out.textContent = 'Tried', 900)</script>"
    );

    assert_has(&turns_with("", pages(&[("/", &page)]), &["scroll [down]"])[1], &["heading 'Tried'"]);

    udp.set_nonblocking(true).unwrap();
    assert_eq!((visits.load(Ordering::Relaxed), udp.recv(&mut [0; 512]).ok()), (0, None));
}

#[test]
fn no_local_file_is_read_and_a_download_is_saved_with_its_episode_alone() {
    let home = tempfile::tempdir().unwrap();
    let private = home.path().join("private.txt");
    std::fs::write(&private, "Dear diary").unwrap();
    let file = format!("file://{}", private.display());
    let page = format!("<a href={file}>File</a><iframe src={file}></iframe><a href=/away>Away</a><a href=/get>Get</a>");
    let gotos = [format!("goto [{file}]"), format!("goto [view-source:{file}]")];
    let download = async || ([(header::CONTENT_DISPOSITION, "attachment; filename=saved.txt")], "Saved");
    let routes = pages(&[("/", &page)]).route("/get", get(download));
    let site = Server::start(routes.route("/away", get(async move || Redirect::to(&file))));
    let clicks = ["click [<<link 'Get'>>]", "click [<<link 'File'>>]", "click [<<link 'Away'>>]"];
    let model = Model::acting(&[clicks.as_slice(), &[&gotos[0], &gotos[1], "stop [done]"]].concat());
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]).env("HOME", home.path().to_str().unwrap());

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    assert_eq!(scratch.column("steps"), ["5"]);
    assert!(!model.turns().concat().contains("Dear diary"));
    let files = [home.path(), &scratch.path("")].map(walkdir::WalkDir::new).into_iter().flatten().flatten();
    let saved = files.filter(|file| file.file_name().to_string_lossy().contains("saved")).map(|file| file.into_path());
    assert_eq!(Vec::from_iter(saved), [scratch.path("out/episodes/1/react-1/downloads/saved.txt")]);
}

#[test]
fn a_password_and_a_session_cookie_stay_out_of_the_run_folder_and_it_still_replays() {
    let club = Club::start();
    let typing = format!("type [<<textbox 'Search'>>] [{}] [0]", Club::PASSWORD);
    let model = Model::acting(&["goto [/whoami]", "goto [/login]", &typing, &format!("stop [{}]", Club::PASSWORD)]);
    let eval = json!({ "eval_types": ["string_match"], "reference_answers": { "exact_match": Club::PASSWORD } });
    let scratch =
        Scratch::with_tasks(&club.server, [task(1, json!({ "storage_state": "app_state.json", "eval": eval }))]);
    scratch.write("coact.toml", club.config("app", ""));

    let outcome = scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(0);

    let cookie = club.books().session.clone().unwrap().replace("session=", "");
    assert_has(&model.turns().concat(), &[&cookie, &format!("= '{}'", Club::PASSWORD)]);
    let written = [outcome.stdout, outcome.stderr, scratch.everything_in("out")].concat();
    assert!(!written.contains(&cookie) && !written.contains(Club::PASSWORD));
    assert_eq!(scratch.column("status"), ["success"]);
    assert_eq!(scratch.coact("score out").exits(0).json_lines()[0]["score"], 1);

    // Each login has a cookie of its own, so only a run that never showed one can be played again.
    let model = Model::acting(&["goto [/login]", &typing, &format!("stop [{}]", Club::PASSWORD)]);
    let arguments = "run coact.toml --tasks tasks.json --agents react";
    scratch.coact(&format!("{arguments} --out first {}", model.flags())).exits(0);
    scratch.coact(&format!("{arguments} --out again --replay first")).exits(0);
    assert_eq!(scratch.csv("again/episodes.csv")[0]["status"], "success");
}

#[test]
fn blocked_requests_are_counted_by_host_and_named_with_the_setting_that_admits_them() {
    let (outside, _) = outsider();
    let (url, host) = (&outside.url, outside.url.trim_start_matches("http://"));
    let page = format!(
        "<script src={url}/app.js></script><img src={url}/a><img src=/own><script>new WebSocket('ws://{host}')</script>"
    );
    let site = Server::start(pages(&[("/", &page)]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let named = [&*format!("{host} (3)"), &format!("--allow {host}")].map(str::to_owned);
    let named = named.each_ref().map(String::as_str);

    assert_has(&scratch.run("--agents noop").exits(0).stdout, &named);
    assert_has(&scratch.coact("doctor --tasks tasks.json --agents noop").exits(0).stdout, &named);
    assert_has(&scratch.coact(&format!("observe {}", site.url)).exits(0).stderr, &named);

    assert_eq!(scratch.json("out/episodes/1/noop-1/result.json")["blocked"], json!({ host: 3 }));
    let admitted = scratch.coact(&format!("run --tasks tasks.json --agents noop --out open --allow {host}")).exits(0);
    assert!(!admitted.stdout.contains("blocked"));
}

/// Where a run listens while its agent thinks and `is_ready` holds.
fn addresses_of_a_run(scratch: &Scratch, arguments: &str, is_ready: impl Fn() -> bool) -> Vec<String> {
    let temporary = tempfile::tempdir().unwrap();
    scratch.write("coact.toml", "[agents.idle]\ncommand = 'touch asked; sleep 600'");
    let mut coact = scratch.start(&format!("run coact.toml --agents idle {arguments}"), temporary.path());
    let was_ready = eventually(|| scratch.path("asked").exists() && is_ready());
    let addresses = listening(coact.id());
    signal(coact.id().cast_signed(), Signal::SIGTERM);
    coact.wait().unwrap();
    assert!(was_ready);
    addresses
}

#[test]
fn the_driver_the_browser_and_the_practice_sites_listen_on_loopback_alone() {
    let addresses = addresses_of_a_run(&Scratch::new(), "--task-ids 1000", || true);

    let is_loopback =
        |address: &String| ["0100007F:", "00000000000000000000000001000000:"].iter().any(|a| address.starts_with(a));
    assert!(addresses.len() >= 3 && addresses.iter().all(is_loopback), "{addresses:?}");
}

#[test]
fn a_page_that_uses_webrtc_starts_no_mdns_responder() {
    let (told, visits) = outsider();
    let host = told.url.trim_start_matches("http://");
    let page = format!(
        "<script>const peer = new RTCPeerConnection(); peer.createDataChannel('x');\
         peer.setLocalDescription().then(() => setTimeout(() => fetch('http://{host}'), 500))</script>"
    );
    let site = Server::start(pages(&[("/", &page)]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    let has_tried = || visits.load(Ordering::Relaxed) > 0;

    let addresses = addresses_of_a_run(&scratch, &format!("--tasks tasks.json --allow {host}"), has_tried);

    let mdns = format!(":{:04X}", 5353);
    assert!(!addresses.is_empty() && !addresses.iter().any(|address| address.ends_with(&mdns)), "{addresses:?}");
}

#[test]
fn the_browser_and_its_driver_get_no_key_and_of_the_users_home_only_fonts_and_certificates() {
    let (site, scratch) = (Server::start(pages(&[("/", "Home")])), Scratch::new());
    for file in [".fonts/a.ttf", ".local/share/fonts/b.ttf", ".pki/nssdb/note", ".ssh/id", ".Xauthority"] {
        scratch.write(&format!("home/{file}"), "");
    }
    let driver = chromedriver();
    scratch
        .write_script("driver", &format!("{{ env; find -L \"$HOME\"; }} >given\nexec '{}' \"$@\"", driver.display()));
    let home = scratch.path("home").display().to_string();
    let scratch = scratch.env("CHROMEDRIVER", "./driver").env("HOME", &home).env("XDG_DATA_HOME", "");
    let scratch = scratch.env("OPENAI_API_KEY", "sk-made-up").env("ANY_NAME", "made-up").env("DISPLAY", ":77");

    assert_has(&scratch.coact(&format!("observe {}", site.url)).exits(0).stdout, &["Home"]);
    let headless = scratch.read("given");
    // The driver starts, and no window opens.
    let scratch = scratch.env("CHROMIUM", "false");
    scratch.coact(&format!("observe {} --headed", site.url)).exits(2);
    let headed = scratch.read("given");

    for given in [&headless, &headed] {
        assert_has(given, &["/.fonts/a.ttf", "/.local/share/fonts/b.ttf", "/.pki/nssdb/note", "TZ=UTC"]);
        assert!(["made-up", ".ssh", &home].iter().all(|private| !given.contains(private)), "{given}");
    }
    assert_has(&headed, &["DISPLAY=:77", "/.Xauthority"]);
    assert!(!headless.contains("DISPLAY") && !headless.contains(".Xauthority"), "{headless}");
}
