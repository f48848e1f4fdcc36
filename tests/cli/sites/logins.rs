//! Logins that are more than one form and its cookies.

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use serde_json::json;

use super::access::seeing;
use super::scratch;
use crate::support::{Model, Scratch, Server, assert_has, pages, python_with_agents, task};

const TOKEN: &str = "tok-0123456789abcdef";
const ACCOUNT: &str = "page = '/login', check_page = '/', username = 'ann', password = 'open-sesame'";

/// One page whose script decides by a token in local storage. Its server may also want a cookie.
fn application(wants_cookie: bool) -> Server {
    let page = format!(
        "<div id=app></div><script>\
         const show = () => app.innerHTML = localStorage.token ? `<h1>Inbox of ${{localStorage.token}}</h1><button onclick='localStorage.clear(); location.reload()'>Leave</button>`\
           : '<form><input id=u><input id=p type=password><button>Enter</button></form>';\
         onsubmit = (e) => {{ e.preventDefault(); if (p.value === 'open-sesame') {{ localStorage.token = '{TOKEN}'; document.cookie = 'in=1' }} show() }}; show()</script>"
    );
    let (guarded, form) = (page.clone(), page);
    let home = async move |headers: HeaderMap| match wants_cookie
        && headers
            .get(header::COOKIE)
            .is_none_or(|sent| !String::from_utf8_lossy(sent.as_bytes()).split("; ").any(|cookie| cookie == "in=1"))
    {
        true => Redirect::to("/login").into_response(),
        false => Html(guarded).into_response(),
    };
    Server::start(Router::new().route("/", get(home)).route("/login", get(async || Html(form))))
}

fn config(site: &Server, login: &str) -> String {
    format!("[sites.app]\nurl = '{}'\nlogin = {{ {login} }}\n", site.url)
}

#[test]
fn a_token_in_local_storage_logs_each_episode_in_with_or_without_a_cookie() {
    let leave = json!([{ "do": "click", "role": "button", "name": "Leave" }, { "do": "see", "text": "Enter" }, { "do": "stop", "answer": "done" }]);
    let mut logged_out = seeing(3, "Enter");
    logged_out["storage_state"] = json!(null);
    let tasks = [task(1, json!({ "solution": leave })), seeing(2, "Inbox"), logged_out];
    for (wants_cookie, text) in [(false, ""), (false, ", check_text = 'Inbox'"), (true, "")] {
        let site = application(wants_cookie);
        let scratch = scratch(&config(&site, &format!("{ACCOUNT}{text}")), &tasks);

        scratch.run("coact.toml --agents oracle").exits(0);

        assert_eq!(scratch.column("status"), ["success"; 3], "{wants_cookie}{text}");
        assert!(!scratch.everything_in("out").contains(TOKEN));
        assert_has(&scratch.coact(&format!("observe {} --config coact.toml", site.url)).exits(0).stdout, &["Inbox"]);
    }
}

#[test]
fn a_wrong_password_is_found_in_the_browser_where_the_server_cannot_tell() {
    let site = application(false);
    let scratch = scratch(&config(&site, &ACCOUNT.replace("open-sesame", "wrong")), &[seeing(1, "Inbox")]);

    scratch.run("coact.toml --agents oracle").is_refused_for(&["as ann failed", "asks for a password"]);
}

#[test]
fn a_form_of_several_pages_is_followed() {
    let stay = "<button onclick=\"if (location.search === '?user=ann&pass=open-sesame') document.cookie = 'in=1'; location = '/'\">Stay signed in</button>";
    let routes = pages(&[
        ("/login", "<input placeholder=Search><form action=/password><input name=user><button>Next</button></form>"),
        (
            "/password",
            "<form action=/stay><input name=user hidden><input name=pass type=password><button>Enter</button></form>\
                       <script>document.forms[0].user.value = new URLSearchParams(location.search).get('user')</script>",
        ),
        ("/stay", stay),
    ]);
    let home = async |headers: HeaderMap| match headers.get(header::COOKIE).is_some_and(|sent| sent == "in=1") {
        true => Html("Inbox").into_response(),
        false => Redirect::to("/login").into_response(),
    };
    let site = Server::start(routes.route("/", get(home)));
    let scratch =
        scratch(&config(&site, &format!("{ACCOUNT}, then = ['button=Stay signed in']")), &[seeing(1, "Inbox")]);

    assert_has(&scratch.run("coact.toml --agents oracle").exits(0).stdout, &["100.0 (1/1)"]);
}

#[test]
fn a_session_that_playwright_saved_is_used_and_one_that_is_stale_is_named() {
    let site = application(true);
    let cookie = |expires: f64| json!({ "name": "in", "value": "1", "domain": "127.0.0.1", "path": "/", "expires": expires, "httpOnly": false, "secure": false, "sameSite": "Lax" });
    let named = |name: &str| json!({ "name": "user", "value": name, "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": false, "secure": false, "sameSite": "Lax" });
    let stored = json!([{ "origin": site.url, "localStorage": [{ "name": "token", "value": TOKEN }] }]);
    let scratch = scratch(&config(&site, "storage_state = 'auth.json', check_page = '/'"), &[seeing(1, "Inbox")]);
    for (state, words) in [
        (json!({ "cookies": [cookie(-1.0)], "origins": [] }), "shows what it shows with no session"),
        (json!({ "cookies": [cookie(1.5)], "origins": [] }), "holds no live cookie"),
        (json!([cookie(-1.0)]), "is no storage state"),
        (json!({ "cookies": [named("1 ")] }), "stray space"),
    ] {
        scratch.write("auth.json", state.to_string());
        scratch.run("coact.toml --agents oracle").is_refused_for(&["auth.json", words]);
    }

    scratch.write(
        "auth.json",
        format!("\u{feff}{}", json!({ "cookies": [cookie(4e9), named("Zoë")], "origins": stored })),
    );

    assert_has(&scratch.run("coact.toml --agents oracle").exits(0).stdout, &["100.0 (1/1)"]);
}

/// Keeps a token in session storage, and in IndexedDB another with values that JSON cannot hold and a key that signs.
const STORING_APPLICATION: &str = r#"<div id=app></div><script>
const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
const opening = indexedDB.open("auth", 3);
opening.onupgradeneeded = () => opening.result.createObjectStore("users", { keyPath: "id" }).createIndex("named", "name");
const opened = done(opening), users = async () => (await opened).transaction("users", "readwrite").objectStore("users");
const making = crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, false, ["sign", "verify"]);
const show = async () => {
  const user = await done((await users()).index("named").get("ann"));
  app.innerHTML = user && sessionStorage.token
    ? `<h1>Inbox ${user.token} ${sessionStorage.token} ${user.since.getFullYear()} ${user.salt[1]} ${user.roles.get("mail")[0]} ${user.key?.type}</h1>
       <button onclick='sessionStorage.clear(); location.reload()'>Leave</button>`
    : "<form><input id=u><input id=p type=password><button>Enter</button></form>";
};
onsubmit = async (event) => {
  event.preventDefault();
  sessionStorage.token = "tab-" + "0123456789abcdef";
  const key = (await making).privateKey, roles = new Map([["mail", ["read"]]]);
  (await users()).put({ id: 1, name: "ann", token: "tok-" + "0123456789abcdef", since: new Date(1e12), salt: Uint8Array.of(6, 7), roles, key });
  show();
};
making.then(show)</script>"#;
const INBOX: &str = "Inbox tok-0123456789abcdef tab-0123456789abcdef 2001 7 read";

#[test]
fn a_login_in_session_storage_and_indexed_db_reaches_every_tab_and_episode_and_a_logout_lasts() {
    let site = Server::start(pages(&[("/", STORING_APPLICATION), ("/login", STORING_APPLICATION)]));
    let scratch = scratch(&config(&site, ACCOUNT), &[1, 2].map(|id| task(id, json!({}))));
    let model = Model::acting(&[
        "new_tab",
        "goto [http://app.test/]",
        "click [<<button 'Leave'>>]",
        "stop [done]",
        "stop [done]",
    ]);

    scratch.run(&format!("coact.toml --agents react --jobs 1 {}", model.flags())).exits(0);

    let turns = model.turns();
    [0, 2, 4].iter().for_each(|step| assert_has(&turns[*step], &[&format!("{INBOX} private")]));
    assert_has(&turns[3], &["button Enter"]);
    assert!(!scratch.everything_in("out").contains("0123456789abcdef"));
}

/// With a file in which the user's record has this encoding.
fn saved_in_database(site: &Server, encoded: &serde_json::Value) -> Scratch {
    let indexes = json!([{ "name": "named", "keyPath": "name", "multiEntry": false, "unique": false }]);
    let store = json!({ "name": "users", "autoIncrement": false, "keyPath": "id", "indexes": indexes, "records": [{ "valueEncoded": encoded }] });
    let origin = json!({
        "origin": site.url,
        "localStorage": [],
        "sessionStorage": [{ "name": "token", "value": "tab-0123456789abcdef" }],
        "indexedDB": [{ "name": "auth", "version": 3, "stores": [store] }],
    });
    let scratch = scratch(&config(site, "storage_state = 'auth.json'"), &[task(1, json!({}))]);
    scratch.write("auth.json", json!({ "cookies": [], "origins": [origin] }).to_string());
    scratch
}

#[test]
fn a_database_that_an_earlier_playwright_saved_is_carried_over() {
    let site = Server::start(pages(&[("/", STORING_APPLICATION)]));
    let fields = [
        ("id", json!(1)),
        ("name", json!("ann")),
        ("token", json!(TOKEN)),
        ("since", json!({ "d": "2001-09-09T01:46:40.000Z" })),
        ("salt", json!({ "a": [6, 7], "id": 2 })),
        ("roles", json!(["m", "mail", ["a", "read"]])),
    ];
    let scratch = saved_in_database(&site, &json!({ "o": fields.map(|(k, v)| json!({ "k": k, "v": v })), "id": 1 }));
    let model = Model::acting(&["stop [done]"]);

    scratch.run(&format!("coact.toml --agents react {}", model.flags())).exits(0);

    assert_has(&model.turns()[0], &[INBOX]);
    assert!(!scratch.everything_in("out").contains("0123456789abcdef"));
}

#[test]
#[ignore = "needs Playwright in COACT_TEST_AGENTS_PYTHON"]
fn a_programs_new_context_is_logged_in_and_what_playwright_saves_there_logs_in_too() {
    let site = Server::start(pages(&[("/", STORING_APPLICATION), ("/login", STORING_APPLICATION)]));
    let python = python_with_agents();
    let agent = format!("[agents.own]\ncommand = ['{python}', 'agent.py']\ndrives = 'browser'");
    let scratch = scratch(&(config(&site, ACCOUNT) + &agent), &[task(1, json!({}))]);
    let script = r#"
import json, os
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    context = playwright.chromium.connect_over_cdp(os.environ["COACT_CDP_URL"]).new_context()
    page = context.new_page()
    page.goto("http://app.test/")
    open("seen", "w").write(page.inner_text("h1"))
    state = context.storage_state(indexed_db=True)
    state["origins"][0]["sessionStorage"] = [{"name": "token", "value": page.evaluate("sessionStorage.token")}]
    json.dump(state, open("auth.json", "w"))"#;
    scratch.write("agent.py", script);

    scratch.run("coact.toml --agents own").exits(0);
    scratch.write("coact.toml", config(&site, "storage_state = 'auth.json', check_page = '/'"));

    assert_has(&scratch.read("seen"), &[&format!("{INBOX} private")]);
    assert_has(&scratch.coact(&format!("observe {} --config coact.toml", site.url)).exits(0).stdout, &[INBOX]);
}
