//! VisualWebArena's Classifieds, which is Osclass. The facts are from `browser_env` and the tasks in
//! web-arena-x/visualwebarena, and from the controller that its authors added for resets.

use axum::response::{IntoResponse, Response};
use image::{ImageFormat, Rgb, RgbImage};

use super::visit::{FORM_TOKEN, State, Visit, redirect};

pub const RESET_TOKEN: &str = "a token & more";
const LOGIN: &str = "/index.php?page=login";

pub(super) fn routes(visit: &Visit, state: &mut State) -> Option<Response> {
    if visit.gets(r"/oc-content/uploads/\d/\d\.(png|jpg)") {
        let (id, format) = (visit.path().split('/').nth(3)?.parse().ok()?, ImageFormat::from_path(visit.path()).ok()?);
        return Some(photo(id, if format == ImageFormat::Png { 96 } else { 64 }, format).into_response());
    }
    let account = [("octoken", FORM_TOKEN), ("email", "blake.sullivan@gmail.com"), ("password", "Password.123")];
    let (is_logged_in, is_post) = (visit.session(state).is_some(), visit.posts(r"/index\.php"));
    let [page, action, id] = ["page", "action", "id"].map(|name| visit.field(name).unwrap_or_default());
    Some(match (page.as_str(), action.as_str()) {
        _ if !visit.is_for(r"| /index\.php") => return None,
        ("", _) => visit.page("Classifieds", ""),
        ("login", "login_post") if is_post && visit.has_fields(account) => state.log_in("osclass", "path=/", "/"),
        ("login", _) => visit.page("Login", &form()),
        ("user", "items") if is_logged_in => visit.page("Account", "<h2>My listings</h2>"),
        ("user", _) => redirect(LOGIN),
        ("item", "add_comment") if is_post && is_logged_in => {
            state.keep(&id, visit.field("body"));
            redirect(&format!("/index.php?page=item&id={id}"))
        }
        ("item", "") => visit.page("Item", &item(id.parse().ok()?, &state.keep(&id, None))),
        ("reset", _) if is_post && visit.field("token").as_deref() == Some(RESET_TOKEN) => {
            state.kept.clear();
            "Command: mysql".into_response()
        }
        ("reset", _) if is_post => "Error: Invalid token".into_response(),
        _ => return None,
    })
}

/// Smooth waves, which differ by `id` and are the same at any size.
pub fn photo(id: u32, side: u32, format: ImageFormat) -> Vec<u8> {
    let wave = |at: u32, turns: u32| (at as f32 / side as f32 * turns as f32 * 6.3).sin();
    let pixel = |x, y| Rgb([(128.0 + 120.0 * wave(x, id) * wave(y, 5 - id % 4)) as u8; 3]);
    let mut file = std::io::Cursor::new(Vec::new());
    RgbImage::from_fn(side, side, pixel).write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn form() -> String {
    format!(
        "<form method=post action=/index.php><input type=hidden name=page value=login>\
         <input type=hidden name=action value=login_post><input type=hidden name=octoken value={FORM_TOKEN}>\
         <input id=email name=email><input id=password name=password type=password><button>Log in</button></form>"
    )
}

fn item(id: u32, comment: &str) -> String {
    format!(
        "<span class=price>{id}00.00 $</span><div class=item-photos><img src=/oc-content/uploads/{id}/{id}.jpg></div>\
         <div class=comments_list>{comment}</div><form method=post action='/index.php?page=item&action=add_comment&id={id}'>\
         <input name=body aria-label=Comment><input type=file aria-label=Photo></form>"
    )
}
