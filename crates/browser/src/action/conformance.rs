//! The parser against recordings of the reference harness, and against any text at all.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Action, ActionSet};
use crate::Aliases;

const LANDING: &str = "http://localhost:8888/wikipedia_en_all_maxi_2022-05/A/User:The_other_Kiwix_guy/Landing";

/// A reply's action in the recordings' form, or null if it is refused.
fn read(reply: &str) -> Value {
    let mut aliases = Aliases::default();
    for (alias, real) in [
        ("http://onestopmarket.com", "http://localhost:7770"),
        ("http://luma.com/admin", "http://localhost:7780/admin"),
        ("http://reddit.com", "http://localhost:9999"),
        ("http://gitlab.com", "http://localhost:8023"),
        ("http://openstreetmap.org", "http://localhost:3000"),
        ("http://homepage.com", "http://localhost:4399"),
        ("http://wikipedia.org", LANDING),
    ] {
        aliases.add(real, alias);
    }
    serde_json::from_str(&aliases.reveal(&json!(ActionSet::default().read_reply(reply).ok()).to_string())).unwrap()
}

fn typed(text: &str, enter: bool) -> Value {
    json!({ "kind": "type", "id": 5, "text": text, "enter": enter })
}

fn stopped(answer: &str) -> Value {
    json!({ "kind": "stop", "answer": answer })
}

/// Where the reference is at fault: the text between the backticks, and the right reading.
fn mended() -> Vec<(&'static str, Value)> {
    let pressed = |keys| json!({ "kind": "press", "keys": keys });
    let article = "http://localhost:8888/wikipedia_en_all_maxi_2022-05/A/Pittsburgh";
    vec![
        ("type [5] []", typed("", true)),
        ("type [5] [] [0]", typed("", false)),
        ("type [5] [1]", typed("1", true)),
        ("type [5] [0]", typed("0", true)),
        ("type [5] [kettle] [2]", Value::Null),
        ("type [5] [kettle] [press_enter_after=0]", typed("kettle", false)),
        ("type [5] [kettle] [press_enter_after=1]", typed("kettle", true)),
        ("type [5] [kettle] [true]", typed("kettle", true)),
        ("type [5] [line one\nline two] [0]", typed("line one\nline two", false)),
        ("type [5] [first\n\nsecond]", typed("first\n\nsecond", true)),
        ("type [5] [Lumaflex™ Band]", typed("Lumaflex™ Band", true)),
        ("type [5] [日本語] [0]", typed("日本語", false)),
        ("type [5] [it’s here] [1]", typed("it’s here", true)),
        ("type [5] [bug 🐞]", typed("bug 🐞", true)),
        ("type [5] [a\tb] [0]", typed("a\tb", false)),
        ("type [5] [Привет]", typed("Привет", true)),
        ("press [Ctrl+v]", pressed("Control+v")),
        ("press [ctrl+enter]", pressed("Control+Enter")),
        ("press [arrowleft]", pressed("ArrowLeft")),
        ("scroll [direction=down]", json!({ "kind": "scroll", "direction": "down" })),
        ("scroll [direction=up]", json!({ "kind": "scroll", "direction": "up" })),
        ("goto [http://wikipedia.org/wiki/Pittsburgh]", json!({ "kind": "goto", "url": article })),
        // The reference has no name for the store above the back office, and would go to the real luma.com.
        ("goto [http://luma.com/]", json!({ "kind": "goto", "url": "http://localhost:7780/" })),
        ("stop [line one\nline two]", stopped("line one\nline two")),
        ("stop [\nAlice\nBob\n]", stopped("\nAlice\nBob\n")),
        ("stop [a [1]\nb [2]]", stopped("a [1]\nb [2]")),
        ("stop 42", stopped("42")),
        ("stop  [42]", stopped("42")),
        ("stop [42", stopped("42")),
        ("text\nclick [4]\n", json!({ "kind": "click", "id": 4 })),
        ("click [3] [4]", Value::Null),
        ("press [12] [Enter]", Value::Null),
        ("scroll [down] [3]", Value::Null),
        ("new_tab [http://example.com]", Value::Null),
        ("close_tab [1]", Value::Null),
        ("go_forward [2]", Value::Null),
        ("", Value::Null),
        (" ", Value::Null),
    ]
}

#[test]
fn the_defects_of_the_reference_are_mended() {
    for (block, expected) in mended() {
        assert_eq!(read(&format!("```{block}```")), expected, "{block}");
    }
}

#[test]
fn drafts_in_a_think_block_are_not_the_action() {
    assert_eq!(read("<think>```click [1]```</think>```stop [x]```"), stopped("x"));
    assert_eq!(read("<think>```click [1]``` and then the reply is cut"), Value::Null);
}

#[test]
#[ignore = "needs WebArena's data in COACT_CONFORMANCE_DIR"]
fn every_other_recorded_reply_is_read_as_the_reference_reads_it() {
    let folder = std::env::var_os("COACT_CONFORMANCE_DIR").expect("COACT_CONFORMANCE_DIR is set");
    let rows = std::fs::read_to_string(std::path::Path::new(&folder).join("actions.jsonl")).unwrap();
    let mended = mended();
    assert!(rows.lines().count() > mended.len());
    for mut row in rows.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let reply = row["reply"].as_str().unwrap().to_owned();
        if mended.iter().any(|(block, _)| reply.ends_with(&format!("```{block}```"))) {
            continue;
        }
        assert!(row["defect"].is_null(), "no right reading is stated for {reply}");
        if let Some(id) = row["action"]["id"].as_str() {
            row["action"]["id"] = json!(id.parse::<u32>().unwrap());
        }
        assert_eq!(read(&reply), row["action"], "{reply}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_is_read_is_written_so_that_it_reads_the_same(
        verb in "click|type|type \\[5\\] |stop|press|goto|scroll|tab_focus|fill \\[5\\]|type_text|wait|click_at|upload \\[1\\]",
        rest in " ?\\[[a-c0-9 é🎉+]{0,12}\\]?( \\[[01a]\\])?",
    ) {
        let read = format!("{verb}{rest}").parse::<Action>();
        prop_assume!(read.is_ok());
        prop_assert_eq!(read.as_ref().unwrap().to_string().parse(), read);
    }

    #[test]
    fn a_refused_reply_is_told_what_to_write(reply in "(```|type|stop|\\[|\\]|[0-9]{1,12}|\n| |\\PC){0,14}") {
        let read = ActionSet::default().read_reply(&reply);
        prop_assume!(read.is_err());
        let complaint = read.unwrap_err();
        prop_assert!(["backticks", "must start with", "Write this action as"].iter().any(|advice| complaint.contains(advice)));
    }
}
