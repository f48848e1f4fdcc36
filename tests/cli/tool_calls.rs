//! Replies as tool calls, and the agent that uses each service's computer tool.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::services::{KEY, Said, Service, check_against_sdks};
use crate::support::{Model, Request, Scratch, Server, assert_has, pages, task};

/// Writes what the mouse and the keyboard do into its title.
const PAD: &str = "<body style='margin: 0; height: 3000px'><input style='position: fixed; left: 0; top: 0; width: 256px; height: 144px'><script>\
    const note = (...words) => document.title += words.join(',') + ';';\
    onauxclick = (e) => note('button' + e.button, e.clientX, e.clientY);\
    ondblclick = (e) => note('double', e.clientX, e.clientY);\
    onmousedown = (e) => start = e;\
    onmouseup = (e) => start.clientX !== e.clientX && note('drag', start.clientX, e.clientX, e.clientY);\
    onkeydown = (e) => void (e.ctrlKey && e.key !== 'Control' && note('ctrl', e.key, e.target.value));\
    onscrollend = () => note('scroll', scrollY)</script>";

fn stop() -> Said {
    Said::Call("stop", json!({ "answer": "done" }))
}

fn on_page(page: &str, service: Service, script: impl IntoIterator<Item = Said>) -> (Server, Model, Scratch) {
    let (site, model) = (Server::start(pages(&[("/", page), ("/next", "<h1>Next</h1>")])), service.saying(script));
    let scratch = Scratch::with_tasks(&site, [task(1, json!({}))]).env("KEY", KEY);
    scratch.write("coact.toml", service.config(&model));
    (site, model, scratch)
}

fn call_tools(service: Service) -> Vec<Request> {
    let script = [
        Said::Text("I wonder.".into()),
        Said::Call("click", json!({ "id": "x" })),
        Said::Call("click", json!({ "id": 1 })),
        stop(),
    ];
    let (_site, model, scratch) = on_page("<a href=/next>Next</a>", service, script);

    scratch.run("coact.toml --agents react --reply-format tools").exits(0);

    let requests = model.episode_requests();
    let bodies: Vec<String> = requests.iter().map(|request| request.body.to_string()).collect();
    assert_has(&bodies[1], &["takes no action"]);
    assert_has(&bodies[2], &["The `id` of click must be"]);
    assert_has(&bodies[3], &["# Next", "click [1] on link 'Next'"]);
    assert_eq!(
        (requests[0].body["tools"].as_array().unwrap().len(), scratch.column("status")),
        (12, vec!["success".into()])
    );
    scratch.coact("run --replay out --out again").exits(0);
    requests
}

/// The same work on [`PAD`] in the service's own words.
fn gestures(service: Service) -> Vec<Value> {
    match service {
        Service::OpenAi => vec![
            json!([{ "type": "screenshot" }]),
            json!([{ "type": "click", "button": "left", "x": 128, "y": 72 }, { "type": "type", "text": "hi" }, { "type": "keypress", "keys": ["CTRL", "A"] }]),
            json!([{ "type": "click", "button": "right", "x": 640, "y": 360 }, { "type": "double_click", "x": 320, "y": 180, "keys": null }]),
            json!([{ "type": "drag", "path": [{ "x": 640, "y": 360 }, { "x": 960, "y": 540 }] }]),
            json!([{ "type": "scroll", "x": 640, "y": 360, "scroll_x": 0, "scroll_y": 300 }]),
        ],
        Service::Anthropic | Service::Haiku => vec![
            json!({ "action": "screenshot" }),
            json!({ "action": "left_click", "coordinate": [128, 72] }),
            json!({ "action": "type", "text": "hi" }),
            json!({ "action": "key", "text": "ctrl+a" }),
            json!({ "action": "mouse_move", "coordinate": [640, 360] }),
            json!({ "action": "right_click" }),
            json!({ "action": "double_click", "coordinate": [320, 180] }),
            json!({ "action": "left_click_drag", "start_coordinate": [640, 360], "coordinate": [960, 540] }),
            json!({ "action": "scroll", "coordinate": [640, 360], "scroll_direction": "down", "scroll_amount": 3 }),
        ],
        Service::Azure | Service::Gemini | Service::DeepSeek => vec![
            json!({ "action": "left_click", "coordinate": [100, 100] }),
            json!({ "action": "type", "text": "hi" }),
            json!({ "action": "key", "keys": ["ctrl", "a"] }),
            json!({ "action": "right_click", "coordinate": [500, 500] }),
            json!({ "action": "double_click", "coordinate": [250, 250] }),
            json!({ "action": "mouse_move", "coordinate": [500, 500] }),
            json!({ "action": "left_click_drag", "coordinate": [750, 750] }),
            json!({ "action": "scroll", "pixels": -300 }),
        ],
    }
}

fn use_computer(service: Service) -> Vec<Request> {
    let script = gestures(service)
        .into_iter()
        .map(Said::Computer)
        .chain([Said::Call("goto", json!({ "url": "/next" })), stop()]);
    let (_site, model, scratch) = on_page(PAD, service, script);

    scratch.run("coact.toml --agents computer").exits(0);

    let requests = model.episode_requests();
    let last = requests.last().unwrap();
    let done = "ctrl,a,hi;button2,640,360;double,320,180;drag,640,960,540;scroll,300;";
    let told = regex::Regex::new(r"\(current\): [\w,;]*|URL: [\w:/.]*").unwrap();
    let told = Vec::from_iter(told.find_iter(&last.body.to_string()).map(|found| found.as_str().to_owned())).join("\n");
    assert_has(&told, &[done, "URL: http://app.test/next"]);
    assert!(!last.body.to_string().contains("textbox"), "it sees no elements");
    let is_chat = last.path.contains("/chat/");
    assert_eq!(last.pictures().len(), if is_chat { 1 } else { requests.len() }, "{service:?}");
    assert_eq!(scratch.column("status"), ["success"]);
    requests
}

/// The requests of each of [`Service::ALL`]. The check against the SDKs reads those of the two tests before it.
type Played = LazyLock<[Vec<Request>; 5]>;
static TOOL_CALLS: Played = LazyLock::new(|| Service::ALL.map(call_tools));
static COMPUTER_USES: Played = LazyLock::new(|| Service::ALL.map(use_computer));

#[test]
fn each_service_acts_by_its_own_tool_calls() {
    for (service, requests) in Service::ALL.into_iter().zip(TOOL_CALLS.iter()) {
        let is_responses = requests[0].path == "/v1/responses";
        assert_eq!(is_responses, service == Service::OpenAi, "only it refuses tools in a chat");
    }
}

#[test]
fn each_services_computer_tool_moves_the_same_mouse_and_keys() {
    LazyLock::force(&COMPUTER_USES);
    use_computer(Service::DeepSeek);
}

#[test]
#[ignore = "needs the openai and anthropic packages in COACT_PYTHON"]
fn tools_and_their_results_fit_the_types_of_the_makers_sdks() {
    let played = Service::ALL.into_iter().cycle().zip(TOOL_CALLS.iter().chain(COMPUTER_USES.iter()));
    let with_an_sdk = played.filter(|(service, _)| *service != Service::Gemini);
    check_against_sdks(&Vec::from_iter(with_an_sdk.flat_map(|(_, requests)| requests).cloned()));
}

#[test]
fn each_service_solves_a_practice_task_by_coordinates_alone_and_the_run_replays() {
    for service in Service::ALL {
        let add_to_cart = match service {
            Service::OpenAi => json!([{ "type": "click", "button": "left", "x": 890, "y": 410 }]),
            Service::Anthropic | Service::Haiku => json!({ "action": "left_click", "coordinate": [890, 410] }),
            Service::Azure | Service::Gemini | Service::DeepSeek => {
                json!({ "action": "left_click", "coordinate": [695, 570] })
            }
        };
        let (_site, _model, scratch) =
            on_page("", service, [Said::Computer(add_to_cart), Said::Text("It is in the cart.".into())]);

        scratch.coact("run coact.toml --task-ids 1011 --agents computer,noop --out out").exits(0);

        assert_eq!(scratch.column("status"), ["success", "failure"], "{service:?}");
        assert_eq!(scratch.trace(1011, "computer")["turns"][0]["point"], json!([890, 410]));
        scratch.coact("run --replay out --out again").exits(0);
    }
}

#[test]
fn a_failed_action_ends_its_batch_and_a_dialog_is_told_in_words() {
    let click = |x| json!({ "type": "click", "button": "left", "x": x, "y": 20 });
    let batches = [
        json!([click(5000), click(20)]),
        json!([{ "type": "fly" }]),
        json!([click(20)]),
        json!([{ "type": "keypress", "keys": ["ENTER"] }]),
    ];
    let page = "<button style='height: 50px' onclick=\"document.title = confirm('Sure?')\">Press</button>";
    let (_site, model, scratch) =
        on_page(page, Service::OpenAi, batches.map(Said::Computer).into_iter().chain([stop()]));

    scratch.run("coact.toml --agents computer").exits(0);

    let told =
        |call: usize| model.episode_requests()[call].body["input"].as_array().unwrap().last().unwrap().to_string();
    assert_has(&told(1), &["failed"]);
    assert!(!told(1).contains("Sure?"));
    assert_has(&told(2), &["There is no action `fly`"]);
    assert_has(&told(3), &["Sure?", "Press Enter"]);
    assert_has(&told(4), &["(current): true"]);
}

#[test]
fn agents_that_would_not_share_an_observation_or_could_not_act_are_refused() {
    let scratch = Scratch::new();

    scratch.coact("run --agents computer,react --dry-run").is_refused_for(&["--observation screenshot"]);
    scratch.coact("run --observation screenshot --actions webarena --dry-run").is_refused_for(&["--actions full"]);
    scratch.coact("run --observation marks+screenshot --dry-run").is_refused_for(&["marks+compact"]);
}
