//! What is kept and said of the state that an episode was scored in.

use serde_json::json;

use crate::support::{Model, Scratch, Server, assert_has, pages, task};

/// A page that ends its episode as MiniWoB's do. One whose address says so hangs once its reward has been read again.
const ENDS_ITSELF: &str = r#"<!doctype html><button>Go</button><script>
    var WOB_TASK_READY = true, WOB_DONE_GLOBAL = false, reads = 0;
    var core = { startEpisodeReal() {}, clearTimer() {}, getUtterance: () => "Press it." };
    Math.seedrandom = () => {};
    Object.defineProperty(window, "WOB_RAW_REWARD_GLOBAL", { get() {
        if (++reads === 2 && location.href.includes("hangs")) setTimeout(() => { for (;;); });
        return 1;
    } });
    document.querySelector("button").onclick = () => { WOB_DONE_GLOBAL = true; document.body.append("Pressed") };
</script>"#;

#[test]
fn a_page_that_ends_its_episode_is_kept_and_one_that_cannot_be_read_keeps_its_score() {
    let (scratch, model) = (Scratch::new(), Model::acting(&["click [<<button>>]"; 2]));
    for name in ["core/core.js", "common/none", "miniwob/answers.html", "miniwob/hangs.html"] {
        scratch.write(&format!("pages/{name}"), ENDS_ITSELF);
    }

    scratch.coact(&format!("run --tasks miniwob:pages --agents react --jobs 1 --out out {}", model.flags())).exits(0);

    assert_eq!([scratch.column("status"), scratch.column("stop_reason")], [["success"; 2], ["page_ended"; 2]]);
    let last_page = |name: &str| scratch.json(&format!("out/episodes/{name}/react-1/trace.json"))["last_page"].take();
    assert_has(last_page("answers")["observation"].as_str().unwrap(), &["Pressed"]);
    assert_eq!(last_page("hangs")["problem"], "it did not answer in time");
    assert_has(&scratch.read("out/trajectories/hangs.js"), &["The last page could not be read"]);
}

#[test]
fn a_failed_check_of_a_page_says_where_it_looked_and_what_was_missing() {
    let site = Server::start(pages(&[
        ("/", "Home"),
        ("/-/changes", "<pre>+ kettle\n+ pan</pre>"),
        ("/cart", "<pre>Pan</pre>"),
    ]));
    let checks = [("__APP__/-/changes", "+ kettle\n+ pot"), ("__APP__/cart", "pot"), ("last", "pot")];
    let tasks = checks.iter().zip(1..).map(|((url, expected), id)| {
        let locator = "document.querySelector('pre').textContent";
        let check = json!({ "url": url, "locator": locator, "required_contents": { "exact_match": expected } });
        task(id, json!({ "eval": { "eval_types": ["program_html"], "program_html": [check] } }))
    });
    let (own, practice) = (Scratch::with_tasks(&site, tasks.collect::<Vec<_>>()), Scratch::new());

    own.run("--agents noop").exits(0);
    practice.coact("run --task-ids 1010 --agents noop --out out").exits(0);

    let reasons = [
        r#"changes not made: "+ pot"; changes not asked for: "+ pan""#,
        r#"the text at http://app.test/cart is "pan", not "pot""#,
        r#"the check found nothing on the last page, where it expects "pot""#,
    ];
    assert_eq!(own.column("reason"), reasons);
    assert_eq!(own.trace(2, "noop")["last_page"]["url"], "http://app.test/", "not the page that the check loaded");
    assert_has(&practice.column("reason")[0], &["nothing on the site was changed; the task needs: \"", "newsletter"]);
}
