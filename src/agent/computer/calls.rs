//! Reads calls of the computer tools as actions. The fields are those of the `anthropic` and `openai` SDKs' types.

use coact_base::error::Fault;
use coact_browser::{Action, ActionSet, window_size};
use coact_model::{GRID_SIZE, GRID_TOOL, OPENAI_COMPUTER_CALL, ToolCall};
use serde_json::{Value, json};

/// One notch of the wheel.
const NOTCH_PIXELS: f64 = 100.0;
const MAX_REPEATS: u64 = 100;

#[derive(Default)]
pub(super) struct Reader {
    /// Where a call that names no point acts.
    pointer: [f64; 2],
    pub(super) window: Option<[u32; 2]>,
}

/// The verb and the arguments of one of our own actions. Nothing for a screenshot.
type Translation = Option<(&'static str, Value)>;

impl Reader {
    /// An error is addressed to the model.
    pub(super) fn actions(&mut self, call: &ToolCall) -> Result<Vec<Action>, String> {
        let input = &call.arguments;
        let translations = match (call.name.as_str(), &call.toolset) {
            (OPENAI_COMPUTER_CALL, _) => {
                let listed = input["actions"].as_array().map_or(std::slice::from_ref(&input["action"]), Vec::as_slice);
                listed.iter().map(of_openai).collect::<Result<_, _>>()?
            }
            (GRID_TOOL, _) => {
                self.named(text(&input["action"]), input, window_size(self.window).map(|side| side / GRID_SIZE))?
            }
            // Anthropic's older tools.
            ("computer", None) => self.named(text(&input["action"]), input, [1.0; 2])?,
            (name, Some(_)) => self.named(name, input, [1.0; 2])?,
            (name, None) => return ActionSet::Full.call(name, input).map(|action| vec![action]),
        };
        translations.into_iter().flatten().map(|(verb, arguments)| ActionSet::Full.call(verb, &arguments)).collect()
    }

    /// Anthropic's actions. Open models use the same names, and a few more. `scale` turns their points into pixels.
    fn named(&mut self, name: &str, input: &Value, scale: [f64; 2]) -> Result<Vec<Translation>, String> {
        let point = |key: &str| match input[key].as_array().map(Vec::as_slice) {
            _ if input[key].is_null() => Ok(self.pointer),
            Some([x, y]) if x.is_number() && y.is_number() => Ok([number(x) * scale[0], number(y) * scale[1]]),
            _ => Err(format!("`{key}` must be [x, y].")),
        };
        let (start, end) = (point("start_coordinate")?, point("coordinate")?);
        self.pointer = end;
        let [width, height] = window_size(self.window);
        // The grid's far edge is the last pixel.
        let place = |[x, y]: [f64; 2]| {
            let within = |at: f64, side: f64| if at.round() == side { side - 1.0 } else { at.round() } as i64;
            json!([within(x, width), within(y, height)])
        };
        let held = &input["text"];
        let click = |button, count| {
            ("click_at", json!({ "place": place(end), "button": button, "count": count, "modifiers": held }))
        };
        let scroll = |right: f64, down: f64| {
            let at = Some(place(end)).filter(|_| !input["coordinate"].is_null());
            ("scroll_by", json!({ "right": right as i64, "down": down as i64, "place": at, "modifiers": held }))
        };
        let keys = || if input["keys"].is_null() { held.clone() } else { combination(&input["keys"]) };
        let seconds = input.get("duration").or(input.get("time"));
        let notches = number(&input["scroll_amount"]) * NOTCH_PIXELS;
        let translation = match (name, text(&input["scroll_direction"])) {
            ("screenshot" | "cursor_position", _) => return Ok(Vec::new()),
            ("left_click" | "click", _) => click("left", 1),
            ("right_click", _) => click("right", 1),
            ("middle_click", _) => click("middle", 1),
            ("double_click", _) => click("left", 2),
            ("triple_click", _) => click("left", 3),
            ("mouse_move", _) => ("move_to", json!({ "place": place(end) })),
            ("left_mouse_down", _) => ("mouse_down", json!({})),
            ("left_mouse_up", _) => ("mouse_up", json!({})),
            ("left_click_drag", _) => ("drag", json!({ "path": [place(start), place(end)], "modifiers": held })),
            ("type", _) => ("type_text", json!({ "text": held })),
            ("key", _) => ("press", json!({ "keys": keys() })),
            ("hold_key", _) => ("hold_key", json!({ "keys": keys(), "seconds": seconds })),
            ("wait", _) => ("wait", json!({ "seconds": seconds })),
            ("scroll", "up") => scroll(0.0, -notches),
            ("scroll", "down") => scroll(0.0, notches),
            ("scroll", "left") => scroll(-notches, 0.0),
            ("scroll", "right") => scroll(notches, 0.0),
            ("scroll", _) => scroll(0.0, -number(&input["pixels"])),
            ("hscroll", _) => scroll(number(&input["pixels"]), 0.0),
            ("terminate", _) if input["status"] == "failure" => ("infeasible", json!({})),
            ("terminate" | "answer", _) => ("stop", json!({ "answer": text(held) })),
            _ => return Err(format!("There is no action `{name}`.")),
        };
        Ok(vec![Some(translation); input["repeat"].as_u64().unwrap_or(1).clamp(1, MAX_REPEATS) as usize])
    }
}

fn of_openai(action: &Value) -> Result<Translation, String> {
    let place = |at: &Value| json!([at["x"], at["y"]]);
    let held = combination(&action["keys"]);
    let click = |button: &str, count| {
        ("click_at", json!({ "place": place(action), "button": button, "count": count, "modifiers": held }))
    };
    Ok(Some(match (text(&action["type"]), text(&action["button"])) {
        ("screenshot", _) => return Ok(None),
        ("click", "back") => ("go_back", json!({})),
        ("click", "forward") => ("go_forward", json!({})),
        ("click", "wheel") => click("middle", 1),
        ("click", button) => click(button, 1),
        ("double_click", _) => click("left", 2),
        ("move", _) => ("move_to", json!({ "place": place(action) })),
        ("drag", _) => {
            let path: Value = action["path"].as_array().into_iter().flatten().map(place).collect();
            ("drag", json!({ "path": path, "modifiers": held }))
        }
        ("scroll", _) => (
            "scroll_by",
            json!({ "right": action["scroll_x"], "down": action["scroll_y"], "place": place(action), "modifiers": held }),
        ),
        ("keypress", _) => ("press", json!({ "keys": held })),
        ("type", _) => ("type_text", json!({ "text": action["text"] })),
        ("wait", _) => ("wait", json!({})),
        (other, _) => return Err(format!("There is no action `{other}`.")),
    }))
}

/// Whether its result must hold a screenshot.
pub(super) fn needs_picture(call: &ToolCall) -> bool {
    call.name == OPENAI_COMPUTER_CALL || call.name == "screenshot" || call.arguments["action"] == "screenshot"
}

/// OpenAI can ask a person to approve a call. There is none to ask, and that is no failure of the agent.
pub(super) fn check_unattended(call: &ToolCall) -> Result<(), Fault> {
    let asked = call.arguments["pending_safety_checks"].get(0);
    asked.map_or(Ok(()), |check| Err(Fault::Model(format!("the service wants a person to approve an action: {check}"))))
}

/// A list of keys, as `Control+a`. A letter's key is listed as a capital, with no Shift meant.
fn combination(keys: &Value) -> Value {
    let name = |key: &Value| if text(key).len() == 1 { text(key).to_lowercase() } else { text(key).to_owned() };
    keys.as_array().map_or(keys.clone(), |keys| json!(Vec::from_iter(keys.iter().map(name)).join("+")))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}
