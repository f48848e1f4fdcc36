//! Magento's back office. Paths of source files are those of magento/magento2, below `app/code/Magento`.

use axum::response::{IntoResponse, Response};

use super::visit::{FORM_TOKEN, State, Visit, not_found, redirect};

/// The recording: `/admin` redirects here.
const DASHBOARD: &str = "/admin/admin/dashboard/";
const ENTRANCE: &str = "/admin | /admin/admin";
const ACCOUNT: &str = "/admin/admin/system_account/";
/// The tasks' start pages and checked pages, and the recording's.
const PAGES: &str = r"/admin/(
      (catalog|review)/product/edit/id/\d+ | cms/page/edit/page_id/\d+ | customer/index
    | sales/order/view/order_id/\d+ | sales/order/commentsHistory/order_id/\d+/active_tab/order_shipments)";
/// Every page has it, also that for a 404. Only so does the reference's check of `/admin/dashboard` pass.
const MENU: &str = "<a href='/admin/admin/dashboard/'>Dashboard</a>";

pub fn routes(visit: &Visit, state: &mut State) -> Option<Response> {
    if !visit.is_for("/admin(/ANY)*") {
        // Its storefront, where some tasks check a product.
        return visit.gets(r"| /[a-z0-9-]+\.html").then(|| visit.page("Luma", ""));
    }
    let Some(session) = visit.session(state) else { return Some(log_in(visit, state)) };
    let page = |title: &str, body: &str| visit.page(&format!("{title} / Magento Admin"), &format!("{MENU}{body}"));
    Some(match visit {
        _ if visit.gets(ACCOUNT) => page("My Account", ""),
        // `User/Observer/Backend/ForceAdminPasswordChangeObserver.php`, which the reference's README turns off.
        _ if state.is_as_shipped => redirect(ACCOUNT),
        _ if visit.gets(ENTRANCE) => redirect(DASHBOARD),
        _ if visit.gets("/admin/admin/dashboard") => page("Dashboard", ""),
        _ if visit.gets(PAGES) => page("Edit", ""),
        // The recording, and `Ui/Controller/Adminhtml/Bookmark/Save.php`, which keeps `data` for the account.
        _ if visit.gets("/admin/sales/order") => page("Orders", &grid(&state.keep("bookmark", None))),
        _ if visit.posts("/admin/mui/bookmark/save") => state.keep("bookmark", visit.field("data")).into_response(),
        // `save_parameters_in_session` in `Search/view/adminhtml/layout/search_term_grid_block.xml`.
        _ if visit.gets("/admin/search/term/index") => {
            page("Search Terms", &format!("<p>Filter: {}", state.keep(&session, visit.field("filter"))))
        }
        _ => not_found(MENU),
    })
}

/// `Backend/App/Action/Plugin/Authentication.php` and `Backend/view/adminhtml/templates/admin/login.phtml`.
fn log_in(visit: &Visit, state: &mut State) -> Response {
    if visit.has_fields([("form_key", FORM_TOKEN), ("login[username]", "admin"), ("login[password]", "admin1234")]) {
        // `Security/Model/AdminSessionsManager.php` ends the account's other sessions. The cookie is the recording's.
        state.sessions.clear();
        let attributes = format!("path=/admin; domain={}; HttpOnly; SameSite=Lax", visit.host());
        return state.log_in("admin", &attributes, visit.path());
    }
    let form = format!(
        "<form method=post action=''><input type=hidden name=form_key value={FORM_TOKEN}>\
         <input type=text name=login[username] placeholder='user name'>\
         <input type=password name=login[password] placeholder=password><button><span>Sign in</span></button></form>"
    );
    visit.page("Magento Admin", &form)
}

fn grid(filter: &str) -> String {
    let save = "fetch('/admin/mui/bookmark/save/?isAjax=true', { method: 'POST', body: 'data=pending' })";
    format!("<p>Filter: {filter}</p><button onclick=\"{save}\">Apply Filters</button>")
}
