//! What is typed into a password field is in no observation, deed or HAR file.

use serde_json::json;

use super::turns_with;
use crate::support::{Model, Scratch, Server, assert_has, pages, task};

#[test]
fn what_any_action_types_into_a_password_field_stays_masked_wherever_the_field_is() {
    // Each field reveals its text as soon as it has some.
    let field = |name: &str| format!("<input type=password aria-label={name} oninput='type=&quot;text&quot;'>");
    let other = Server::start(pages(&[("/", &field("Framed"))]));
    let page = format!(
        "<input aria-label=Plain autocomplete=new-password>{}{}{}{}<input aria-label=Styled style=-webkit-text-security:disc><iframe src={}></iframe>\
         <input aria-label=Card oninput='value.length > 1 && pin.focus()'><input id=pin aria-label=Pin autocomplete=current-password>\
         <div id=one></div><div id=two></div><script>one.attachShadow({{ mode: 'open' }}).innerHTML = `{}`;\
         two.attachShadow({{ mode: 'closed' }}).innerHTML = `{}`</script>\
         <form action=/next><input name=page value=7 type=hidden><input type=password name=word aria-label=Sent></form>",
        field("Filled"),
        field("Pressed"),
        field("Pasted"),
        field("Caret"),
        other.url,
        field("Open"),
        field("Closed"),
    );
    let actions = [
        "type [<<textbox 'Plain'>>] [seen] [0]",
        "press [Control+a]",
        "press [Control+c]",
        "fill [<<textbox 'Filled'>>] [qz]",
        "press [Tab]",
        "press [q]",
        "press [Tab]",
        "press [Control+v]",
        "type_text [\tqzq]",
        "type [<<textbox 'Styled'>>] [qz] [0]",
        "type [<<textbox 'Framed'>>] [qz] [0]",
        "type [<<textbox 'Card'>>] [12qz] [0]",
        "type [<<textbox 'Open'>>] [qz] [0]",
        "fill [<<textbox 'Closed'>>] [qz]",
        "type [<<textbox 'Sent'>>] [7]",
    ];
    let config = format!("[browser]\nactions = 'full'\nallow = ['{}']", other.url);

    let turns = turns_with(&config, pages(&[("/", &page), ("/next", "Sent")]), &actions);

    let lengths = [("Filled", 2), ("Pressed", 1), ("Pasted", 4), ("Caret", 3)];
    for (name, length) in lengths.into_iter().chain(["Styled", "Framed", "Pin", "Open", "Closed"].map(|name| (name, 2)))
    {
        assert_has(&turns[14], &[&format!("'{name}' value: '{}'", "•".repeat(length))]);
    }
    assert_has(&turns[14], &["'Plain' value: 'seen'", "'Card' value: '12'"]);
    assert!(!turns[14].split("URL:").next().unwrap().contains("qz"), "{}", turns[14]);
    assert_has(&turns[15], &["URL: http://app.test/next?page=7&word=•••"]);
}

#[test]
fn a_har_file_has_no_value_of_a_password_field() {
    let page = "<form method=post><input name=user value=ann><input type=password name=old value='qz>kept'>\
                <span id=slot></span><button>Save</button></form><script>slot.innerHTML = '<inp' + 'ut type=password name=pin aria-label=Pin>';\
                onchange = () => fetch('/', { method: 'POST', body: JSON.stringify({ pin: document.forms[0].pin.value }) })</script>";
    let site = Server::start(pages(&[("/", page), ("/directions", "")]));
    let eval = json!([{ "evaluator": "AgentResponseEvaluator", "expected": {} }]);
    let task = json!({ "task_id": 1, "sites": ["map"], "intent": "Save.", "start_urls": ["__MAP__"], "eval": eval });
    let scratch = Scratch::with_tasks(&site, [task]).env("MAP", &site.url).with_evaluator();
    let model = Model::acting(&["type [<<textbox 'Pin'>>] [qz] [0]", "click [<<button 'Save'>>]", "stop []"]);

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    let har = scratch.read("out/verified/react-1/1/network.har");
    assert_has(&har, &["user=ann&old=REDACTED&pin=REDACTED", r#"{\"pin\":\"REDACTED\"}"#]);
    assert!(!har.contains("qz") && !har.contains("kept"), "{har}");
}

#[test]
fn the_deeds_of_a_program_have_no_value_of_a_password_field() {
    let page = "<form action=/next><input id=user name=user><input id=word name=word type=password></form><div id=host></div><script>\
                const hidden = host.attachShadow({ mode: 'closed' }).appendChild(Object.assign(document.createElement('input'), { type: 'password' }));\
                Object.defineProperty(host, 'value', { get: () => hidden.value });\
                const type = (field, text) => { field.focus(); document.execCommand('insertText', false, text) };\
                if (location.search) { type(user, 'ann'); type(hidden, 'qz'); type(word, 'qz'); word.type = 'text'; word.form.requestSubmit() }</script>";
    let site = Server::start(pages(&[("/", page), ("/next", "<title>Sent</title>")]));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]);
    scratch.write("agent.py", format!("{}open_tab('http://app.test/?typing', 'Sent')", crate::own_browser::OPEN_TAB));
    scratch.write(
        "coact.toml",
        "[agents.own]\ncommand = ['python3', 'agent.py']\ndrives = 'browser'\ntimeout_seconds = 60",
    );

    scratch.run("coact.toml --agents own").exits(0);

    let events = scratch.events(1, "own");
    let texts = Vec::from_iter(events.iter().filter_map(|event| event["text"].as_str()));
    assert!(texts.ends_with(&["ann", "•••", "•••", "http://app.test/next?user=ann&word=•••"]), "{events:?}");
}
