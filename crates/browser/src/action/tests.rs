//! All that is made from the table agrees.

use serde_json::{Value, json};

use super::{Action, ActionSet};

/// An action in the notation, and the arguments of the same action as a tool.
fn examples() -> Vec<(&'static str, Value)> {
    vec![
        ("click [3]", json!({ "id": 3 })),
        ("hover [3]", json!({ "id": "3" })),
        ("type [3] [a [b]] [1]", json!({ "id": 3, "text": "a [b]" })),
        ("press [Control+a]", json!({ "keys": "Control+a" })),
        ("scroll [left]", json!({ "direction": "left" })),
        ("goto [/a?b[]=c]", json!({ "url": "/a?b[]=c" })),
        ("go_back", Value::Null),
        ("go_forward", json!({})),
        ("new_tab", json!({})),
        ("close_tab", json!({})),
        ("tab_focus [1]", json!({ "index": 1 })),
        ("stop [42]", json!({ "answer": 42 })),
        ("double_click [3]", json!({ "id": 3 })),
        ("right_click [3]", json!({ "id": 3 })),
        ("click_at [640,300]", json!({ "place": [639.6, 300], "button": null, "modifiers": "" })),
        ("click_at [3] [3]", json!({ "place": 3, "count": 3 })),
        (
            "click_at [3] [middle] [Control+Shift]",
            json!({ "place": 3, "button": "middle", "modifiers": "Control+Shift" }),
        ),
        ("move_to [1,2]", json!({ "place": [1, 2] })),
        ("mouse_down [right]", json!({ "button": "right" })),
        ("mouse_up [1,2]", json!({ "place": [1, 2] })),
        ("drag [3] [1,2] [4] [Alt]", json!({ "path": [3, [1, 2], 4], "modifiers": "Alt" })),
        ("fill [3] [a] [b]", json!({ "id": 3, "text": "a] [b" })),
        ("clear [3]", json!({ "id": 3 })),
        ("focus [3]", json!({ "id": 3 })),
        ("type_text [a\nb]", json!({ "text": "a\nb" })),
        ("key_down [Shift]", json!({ "keys": "Shift" })),
        ("key_up []]", json!({ "keys": "]" })),
        ("hold_key [0.5] [ArrowUp]", json!({ "seconds": 0.5, "keys": "ArrowUp" })),
        ("select_option [3] [A, B] [C [1]]", json!({ "id": 3, "options": ["A, B", "C [1]"] })),
        ("scroll_in [3] [right]", json!({ "id": 3, "direction": "right" })),
        ("scroll_by [0] [-120] [1,2]", json!({ "right": 0, "down": -120, "place": [1, 2] })),
        ("upload [3] [a.txt]", json!({ "place": 3, "files": ["a.txt"] })),
        ("wait [1]", json!({})),
        ("send_message [Hello]", json!({ "text": "Hello" })),
    ]
}

#[test]
fn every_action_reads_the_same_as_text_as_a_tool_call_and_from_a_record() {
    for (text, arguments) in examples() {
        let action: Action = text.parse().unwrap_or_else(|problem| panic!("{text}: {problem}"));
        assert_eq!(ActionSet::Full.call(action.kind(), &arguments), Ok(action.clone()), "{text}");
        assert_eq!(action.to_string(), text);
        assert_eq!(serde_json::from_value::<Action>(json!(action)).unwrap(), action);
        let is_read = ActionSet::default().read(text).is_ok();
        assert_eq!(ActionSet::Webarena.check(&action).is_ok(), is_read, "{text}");
    }
    let tried = |verb: &str| examples().iter().any(|(text, _)| text.split(' ').next() == Some(verb));
    let untried: Vec<&str> = ActionSet::Full.tools().iter().map(|tool| tool.name).filter(|verb| !tried(verb)).collect();
    assert_eq!(untried, ["infeasible"]);
    assert_eq!("infeasible [No such page]".parse(), Ok(Action::Stop { answer: "N/A".to_owned() }));
}

#[test]
fn a_wrong_argument_is_named() {
    let calls = [
        ("fly", json!({}), "no action `fly`"),
        ("click", json!([3]), "must be a JSON object"),
        ("click", json!({}), "`id` of click must be an element's id"),
        ("click", json!({ "id": 1.5 }), "`id` of click"),
        ("click", json!({ "id": 3, "x": 1 }), "no argument `x`. It takes: id."),
        ("click_at", json!({ "place": [1, 2, 3] }), "[x, y]"),
        ("drag", json!({ "path": [3] }), "2 to 200 places"),
        ("wait", json!({ "seconds": "NaN" }), "from 0 to 30"),
    ];
    for (name, arguments, words) in calls {
        let problem = ActionSet::Full.call(name, &arguments).unwrap_err();
        assert!(problem.contains(words), "{problem}");
    }
    for text in ["click [640] [300]", "click_at [640] [300]", "wait [31]", "drag [1] [2] [Hyper]", "select_option [3]"]
    {
        assert!(text.parse::<Action>().unwrap_err().contains("Write this action as"), "{text}");
    }
}
