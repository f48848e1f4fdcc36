//! Scripted animations and late replies, under WebArena's actions.

use std::net::TcpListener;
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use tokio_tungstenite::tungstenite;

use super::{turns, turns_with};
use crate::support::{assert_has, pages};

#[test]
fn a_click_waits_for_a_scripted_fade_and_for_its_target_to_stop() {
    // Each lasts longer than a page is given to settle.
    let page = "<style>* { position: absolute; width: 80px; height: 30px }</style><title>.</title>\
                <button onclick='document.title += `Sent`'>Submit</button><button id=day onclick='fade()'>Day</button>\
                <button style='top: 50px' onclick='slide()'>Slide</button><button id=runner style='top: 100px' onclick='document.title += offsetLeft'>Runner</button>\
                <script>const fade = () => { const end = Date.now() + 1400, id = setInterval(() => Date.now() > end && (day.remove(), clearInterval(id)), 13) };\
                const slide = (end = Date.now() + 1400) => { const left = Math.max(0, end - Date.now());\
                runner.style.left = `${700 - left / 2}px`; left && requestAnimationFrame(() => slide(end)) }</script>";
    let actions = ["Day", "Submit", "Slide", "Runner"].map(|name| format!("click [<<button '{name}'>>]"));

    assert_has(&turns(page, &actions.each_ref().map(String::as_str))[4], &["(current): .Sent700\n"]);
}

#[test]
fn what_a_scripted_animation_or_the_first_tick_of_an_interval_brings_is_in_the_next_observation() {
    let page = "<button onclick='const id = setInterval(() => { out.textContent = `Ticked`; clearInterval(id) }, 400)'>Tick</button>\
                <button onclick='(function step(n) { n ? requestAnimationFrame(() => step(n - 1)) : out.textContent = `Drawn` })(6)'>Draw</button><p id=out></p>";

    let turns = turns(page, &["click [<<button 'Tick'>>]", "click [<<button 'Draw'>>]"]);

    assert_has(&turns[1], &["'Ticked'"]);
    assert_has(&turns[2], &["'Drawn'"]);
}

#[test]
fn a_reply_over_a_socket_is_in_the_next_observation() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    let page = format!(
        "<button onclick='socket.send(`Ask`)'>Send</button><button onclick='fetch(`/`, {{ method: `POST` }})'>Post</button><p id=out></p>\
         <script>const socket = new WebSocket('ws://{host}'); socket.onmessage = (e) => out.textContent = e.data;\
         const busy = () => socket.readyState || setTimeout(busy, 10); busy()</script>"
    );
    let (posted, posts) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        // A run looks at its start page before the episode does.
        let mut sockets = listener.incoming().flatten().flat_map(tungstenite::accept);
        let mut socket = sockets.find_map(|mut socket| socket.read().ok()?.is_text().then_some(socket)).unwrap();
        for reply in ["Answered", "Pushed"] {
            std::thread::sleep(Duration::from_millis(300));
            socket.send(reply.into()).unwrap();
            _ = posts.recv();
        }
    });
    let routes = Router::new().route("/", get(async || Html(page)).post(async move || _ = posted.send(())));
    let actions = ["click [<<button 'Send'>>]", "click [<<button 'Post'>>]"];

    let turns = turns_with(&format!("[browser]\nallow = ['{host}']"), routes, &actions);

    assert_has(&turns[1], &["'Answered'"]);
    assert_has(&turns[2], &["'Pushed'"]);
}

#[test]
fn a_timer_that_answers_a_key_is_waited_for_though_its_function_has_looked_like_a_clock() {
    let page = "<input aria-label=Find onkeyup='later(() => out.textContent = `Found ${value}`)'><p id=out></p>\
                <script>const later = (work) => setTimeout(() => work(), 200), tick = (n) => n && later(() => tick(n - 1)); tick(4)</script>";

    assert_has(&turns(page, &["type [<<textbox>>] [a] [0]"])[1], &["'Found a'"]);
}

#[test]
fn text_that_a_page_keeps_replacing_is_in_every_observation() {
    let page = "<p id=out></p><script>let n = 0; setInterval(() => out.innerHTML = `Price ${n++}`, 1)</script>";

    for turn in turns(page, &["hover [1]"; 4]) {
        assert_has(&turn, &["StaticText 'Price "]);
    }
}

#[test]
fn a_frame_is_waited_for_whatever_its_origin_and_in_a_shadow_tree_too() {
    let page = "<iframe sandbox=allow-scripts src=/framed#Foreign></iframe><iframe sandbox src=/framed#Mute></iframe>\
                <div><template shadowrootmode=closed><iframe src=/framed#Deep></iframe></template></div>";
    let framed = "<button onclick='setTimeout(() => textContent += ` paid`, 400)'></button>\
                  <script>document.querySelector('button').append(location.hash)</script>";
    let actions = ["click [<<button '#Foreign'>>]", "click [<<button '#Deep'>>]"];

    let turns = turns_with("", pages(&[("/", page), ("/framed", framed)]), &actions);

    assert_has(&turns[1], &["'#Foreign paid'"]);
    assert_has(&turns[2], &["'#Deep paid'"]);
}

#[test]
fn an_animation_in_a_frame_that_is_not_drawn_keeps_no_step_waiting() {
    // The page shows whether the wait for it went on until `settle_seconds` were over.
    let page = "<p id=out>Early</p><iframe sandbox=allow-scripts style='margin-top: 5000px' src=/framed></iframe>\
                <script>const end = Date.now() + 20000; (function watch() { Date.now() > end ? out.textContent = `Late` : requestAnimationFrame(watch) })()</script>";
    let framed = "<style>@keyframes fade { to { opacity: 0 } } </style><p id=offer>Offer</p>\
                  <script>setTimeout(() => offer.style.animation = 'fade .3s', 500)</script>";

    let turns = turns_with(
        "[browser]\nsettle_seconds = 30\ntimeout_seconds = 60",
        pages(&[("/", page), ("/framed", framed)]),
        &[],
    );

    assert_has(&turns[0], &["'Early'"]);
}
