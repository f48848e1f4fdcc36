//! Code editors, as their makers publish them. `.ci/run` installs them, and names their folder in `COACT_TEST_EDITORS`.

use std::path::PathBuf;

use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::{Map, json};

use super::turns_with;
use crate::support::{assert_has, pages};

const TYPED: &str = "def f(x):\n    if x[0]:\n        return {\"a\": (1,\n  2)}\nend(";
const FILLED: &str = "class A:\n    def b(self):\n        pass\n\n# é <b>";

/// `script` makes an editor in `box` that holds `start`, and defines `read`.
fn assert_is_one_exact_field(script: &str) {
    let folder = PathBuf::from(std::env::var("COACT_TEST_EDITORS").expect("COACT_TEST_EDITORS is set"));
    let page = format!(
        "<h1>Before</h1><div id=box style='width:700px;height:300px'></div><script>const start = 'rate = 37\\n    x = 1'</script>{script}\
         <button onclick='out.textContent = `Holds <${{escape(read())}}>`'>Read</button><p id=out></p>"
    );
    let file = async move |Path(name): Path<String>| {
        let kind = if name.ends_with(".css") { "text/css" } else { "text/javascript; charset=utf-8" };
        ([(CONTENT_TYPE, kind)], std::fs::read(folder.join(name)).unwrap_or_default())
    };
    let routes = pages(&[("/", &page)]).route("/lib/{*name}", get(file));
    let [typing, filling] =
        [("type", TYPED), ("fill", FILLED)].map(|(verb, text)| format!("{verb} [<<textbox>>] [{text}]"));
    let read = "click [<<button 'Read'>>]";
    let actions =
        ["wait [1]", &typing, read, &filling, read, "type [<<textbox>>] [(]", read, "clear [<<textbox>>]", read];

    let turns = turns_with("[browser]\nactions = 'full'\nobservation = 'webarena'", routes, &actions);

    let holds = |text: &str| {
        let escaped = |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("%{:02X}", c as u32) };
        format!("Holds <{}>", String::from_iter(text.chars().map(escaped)))
    };
    assert_has(&turns[1], &[r"'rate = 37\n    x = 1'"]);
    assert_eq!(["] textbox", "rate"].map(|text| turns[1].matches(text).count()), [1, 1], "{}", turns[1]);
    for (turn, text) in [(3, TYPED), (5, FILLED), (7, "("), (9, "")] {
        assert_has(&turns[turn], &[&holds(text)]);
    }
    assert_has(&turns[5], &[&format!("'{}'", FILLED.replace('\n', r"\n"))]);
}

fn monaco(options: &str, afterwards: &str) -> String {
    format!(
        "<script src=/lib/monaco-editor/min/vs/loader.js></script><script>require.config({{ paths: {{ vs: `${{origin}}/lib/monaco-editor/min/vs` }} }});\
         require(['vs/editor/editor.main'], () => {{ const editor = monaco.editor.create(box, {{ value: start, language: 'python', {options} }});\
         window.read = () => editor.getValue(); {afterwards} }})</script>"
    )
}

#[test]
#[ignore = "needs the editors' npm packages in COACT_TEST_EDITORS"]
fn monaco_is_one_field_that_takes_exact_text() {
    assert_is_one_exact_field(&monaco("", ""));
}

#[test]
#[ignore = "needs the editors' npm packages in COACT_TEST_EDITORS"]
fn so_is_monaco_with_no_edit_context_and_no_global_as_in_a_bundle() {
    assert_is_one_exact_field(&monaco("editContext: false", "window.monaco = undefined"));
}

#[test]
#[ignore = "needs the editors' npm packages in COACT_TEST_EDITORS"]
fn so_is_codemirror_5() {
    let scripts = ["lib/codemirror", "mode/python/python", "addon/edit/closebrackets"]
        .map(|name| format!("<script src=/lib/codemirror5/{name}.js></script>"));
    assert_is_one_exact_field(&format!(
        "<link rel=stylesheet href=/lib/codemirror5/lib/codemirror.css>{}<script>\
         const editor = CodeMirror(box, {{ value: start, lineNumbers: true, autoCloseBrackets: true }}), read = () => editor.getValue()</script>",
        scripts.concat()
    ));
}

#[test]
#[ignore = "needs the editors' npm packages in COACT_TEST_EDITORS"]
fn so_is_codemirror_6() {
    let parts =
        ["autocomplete", "commands", "lang-python", "language", "lint", "search", "state", "streamparser", "view"];
    let parsers = ["common", "highlight", "lr", "python"].map(|name| format!("@lezer/{name}"));
    let built =
        parts.map(|name| format!("@codemirror/{name}")).into_iter().chain(parsers).chain(["codemirror".to_owned()]);
    let others = [
        ("@marijn/find-cluster-break", "src/index"),
        ("crelt", "index"),
        ("style-mod", "src/style-mod"),
        ("w3c-keyname", "index"),
    ];
    let entries = built.map(|name| (name, "dist/index")).chain(others.map(|(name, file)| (name.to_owned(), file)));
    let imports = Map::from_iter(entries.map(|(name, file)| (name.clone(), json!(format!("/lib/{name}/{file}.js")))));
    assert_is_one_exact_field(&format!(
        "<script type=importmap>{}</script><script type=module>import {{ EditorView, basicSetup }} from 'codemirror';\
         import {{ python }} from '@codemirror/lang-python';\
         const view = new EditorView({{ doc: start, parent: box, extensions: [basicSetup, python()] }}); window.read = () => view.state.doc.toString()</script>",
        json!({ "imports": imports })
    ));
}

#[test]
#[ignore = "needs the editors' npm packages in COACT_TEST_EDITORS"]
fn so_is_ace() {
    assert_is_one_exact_field(
        "<script src=/lib/ace-builds/src-min/ace.js></script>\
         <script>const editor = ace.edit(box, { value: start, mode: 'ace/mode/python' }), read = () => editor.getValue()</script>",
    );
}
