//! Pages that go on without end, and what is said when the browser cannot cope.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, reply, task};

#[test]
fn a_page_that_opens_tabs_without_end_is_an_error_and_the_run_goes_on() {
    let page = "<button onclick='setInterval(() => window.open(`/next`), 0)'>Open</button>";
    let site = Server::start(pages(&[("/", page), ("/next", "Next")]));
    let scratch = Scratch::with_tasks(&site, [1, 2].map(|id| task(id, json!({}))));
    // However slowly the tabs open, they get there while the agent waits.
    let model = Model::answering(|request| {
        let action = match request.turn() {
            turn if turn.contains("job 2") => "stop [done]",
            turn if turn.contains("Tab 1") => "wait [5]",
            _ => "click [<<button>>]",
        };
        reply(request.resolve(&format!("```{action}```")))
    });
    scratch.write("coact.toml", "[run]\nretries = 0");

    scratch.run(&format!("coact.toml --agents react --actions full --jobs 1 {}", model.flags())).exits(3);

    assert_eq!(scratch.column("status"), ["error", "success"]);
    assert_has(&scratch.column("reason")[0], &["more than 50 tabs"]);
}
