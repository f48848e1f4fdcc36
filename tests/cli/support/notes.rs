//! An image of a small site that keeps notes, and tasks on it.

use serde_json::{Value, json};

use super::engine::{Engine, Files};
use super::steps::{click, see, stop};
use super::{Scratch, task};

/// It answers only under its own address, and says which copy it is. As `STORE`, another copy keeps its notes.
const PAGE: &str = r#"#!/bin/sh
if [ "$QUERY_STRING" = add ]; then
    if [ -n "$STORE" ]; then wget -qO- "http://$STORE/cgi-bin/index.cgi?add" >/dev/null; else echo Hello >>/data/notes; fi
fi
if [ "$QUERY_STRING" = plain ]; then printf 'Content-Type: text/plain\r\n\r\n'; exec cat /data/notes; fi
if [ "http://$HTTP_HOST" != "$COACT_SITE_URL" ]; then printf 'Status: 302 Found\r\nLocation: %s\r\n\r\n' "$COACT_SITE_URL"; exit; fi
printf 'Content-Type: text/html\r\n\r\n<!doctype html><title>Notes</title><a href="%s/">Home</a>' "$COACT_SITE_URL"
echo "<p>Notes: $(if [ -n "$STORE" ]; then wget -qO- "http://$STORE/cgi-bin/index.cgi?plain"; else cat /data/notes; fi)."
echo "<p hidden>$(cat /tmp/copy)</p><form method=post action='/cgi-bin/index.cgi?add'><button>Add</button></form>"
"#;
const SERVE: &str = r#"#!/bin/sh
trap exit TERM
cat /proc/sys/kernel/random/uuid >/tmp/copy
sleep "${BOOT_SECONDS:-0}"
httpd -f -h /www &
wait
"#;
pub const SITE: &str = "[sites.app]\nimage = 'notes'\n";

pub fn files() -> Files {
    let site = Files::busybox().with("www/cgi-bin/index.cgi", PAGE).with("bin/serve", SERVE);
    site.with("data/notes", "First\n").with("data/stale", "")
}

/// With the image, this config, and these tasks.
pub fn scratch(engine: &Engine, config: &str, tasks: impl IntoIterator<Item = Value>) -> Scratch {
    if engine.docker("images --quiet notes").is_empty() {
        engine.import("notes", files(), &["EXPOSE 80", "VOLUME /data", r#"CMD ["serve"]"#]);
    }
    let scratch = engine.scratch();
    scratch.write("coact.toml", config);
    scratch.write("tasks.json", json!(Vec::from_iter(tasks)).to_string());
    scratch
}

/// It passes only if the notes are just these, and its first finding says on which copy.
fn finding(id: u64, notes: &str, fields: Value) -> Value {
    let check = |place, expected| {
        let locator = format!("document.querySelectorAll('p')[{place}].textContent.replace(/\\s+/g, ' ')");
        json!({ "url": "__APP__", "locator": locator, "required_contents": expected })
    };
    let checks =
        [check(1, json!({ "must_include": ["-"] })), check(0, json!({ "exact_match": format!("Notes: {notes}.") }))];
    let mut task = task(id, fields);
    task["eval"] = json!({ "eval_types": ["program_html"], "program_html": checks });
    task
}

/// Adds a note to these.
pub fn writer(id: u64, before: &str) -> Value {
    let solution = [click("link", "Home"), click("button", "Add"), see("Hello")];
    finding(id, &format!("{before} Hello"), json!({ "writes": true, "solution": solution }))
}

pub fn reader(id: u64) -> Value {
    finding(id, "First", json!({ "solution": [click("link", "Home"), stop("done")] }))
}

/// How many copies `oracle` has met in these tasks.
pub fn copies_met(scratch: &Scratch, ids: impl IntoIterator<Item = u64>) -> usize {
    let copy = |id| scratch.trace(id, "oracle")["capture"]["findings"]["0"].as_str().unwrap().to_owned();
    std::collections::BTreeSet::from_iter(ids.into_iter().map(copy)).len()
}
