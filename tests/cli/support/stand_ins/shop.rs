//! Magento's storefront. Paths of source files are those of magento/magento2, below `app/code/Magento`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::visit::{FORM_TOKEN, State, Visit, redirect};

const LOGIN: &str = "/customer/account/login/";
/// The tasks' start pages and checked pages.
const PUBLIC: &str = r"| /[a-z0-9-]+\.html | /checkout/cart";
const PRIVATE: &str = r"/customer/(account|address) | /wishlist | /newsletter/manage | /sales/order/view/order_id/\d+";

/// `Sales/view/frontend/templates/order/items/renderer/default.phtml`
const ORDER: &str = "<table id=my-orders-table><tbody><tr><td class='col name'>Tea<td class='col sku'>TEA\
    <td class='col qty'><span>Ordered</span><span>1</span><tbody><tr><td class='col name'>Chopsticks<dl><dt>Size<dd>Long</dl>\
    <td class='col sku'>STICKS<td class='col qty'><span>Ordered</span><span>12</span></table>";

pub fn routes(visit: &Visit, state: &mut State) -> Option<Response> {
    let account =
        [("form_key", FORM_TOKEN), ("login[username]", "emma.lopez@gmail.com"), ("login[password]", "Password.123")];
    Some(match visit.session(state) {
        _ if visit.path().starts_with("/rest/") => api(visit)?,
        None if visit.gets(LOGIN) => visit.page("Customer Login", &form()),
        // The forum's cookie has the same name.
        _ if visit.posts("/customer/account/loginPost") && visit.has_fields(account) => {
            state.log_in("PHPSESSID", &format!("path=/; domain={}; HttpOnly", visit.host()), "/customer/account/")
        }
        _ if visit.posts("/customer/account/loginPost") => redirect(LOGIN),
        _ if visit.gets(r"/(camera|tripod)\.html") => visit.page("Product", &product(visit.path() == "/camera.html")),
        Some(_) if visit.gets("/sales/order/view/order_id/189") => visit.page("Order", ORDER),
        _ if visit.gets(PUBLIC) => visit.page("One Stop Market", ""),
        Some(_) if visit.gets(PRIVATE) => visit.page("My Account", ""),
        // The reference's `browser_env/auto_login.py` takes this redirect to mean "logged out".
        None if visit.gets(PRIVATE) => redirect(LOGIN),
        _ => return None,
    })
}

/// `Customer/view/frontend/templates/form/login.phtml`, with the button that the reference's `auto_login.py` clicks.
/// It comes after a second field of the same label, in another form.
fn form() -> String {
    format!(
        "<form><label>Email <input name=email></label></form>\
         <form method=post action='/customer/account/loginPost/'><input type=hidden name=form_key value={FORM_TOKEN}>\
         <label for=email><span>Email</span></label><input name=login[username] id=email type=email>\
         <label for=pass><span>Password</span></label><input name=login[password] id=pass type=password>\
         <button type=submit name=send><span>Sign In</span></button></form>"
    )
}

/// With the elements that `evaluation_harness/helper_functions.py` in web-arena-x/visualwebarena reads.
fn product(is_camera: bool) -> String {
    let (price, reviews, maker) = if is_camera { ("1,299.00", 12, "Olympus") } else { ("65.50", 3, "Acme") };
    format!(
        "<div class=product-info-main><div class=product-info-price><div class='price-box price-final_price'>\
         <span><span>${price}</span></span></div></div></div><a id=tab-label-reviews-title>Reviews <span>{reviews}</span></a>\
         <table id=productDetails_detailBullets_sections1><tr><th>Fits<td>Olympus<tr><th>Manufacturer<td>{maker}</table>"
    )
}

/// The requests of the reference's `evaluation_harness/helper_functions.py`.
fn api(visit: &Visit) -> Option<Response> {
    if visit.posts("/rest/default/V1/integration/admin/token") {
        let given: Value = serde_json::from_str(&visit.body).ok()?;
        let is_admin = given == json!({ "username": "admin", "password": "admin1234" });
        return Some(is_admin.then_some(Json("granted")).ok_or(StatusCode::UNAUTHORIZED).into_response());
    }
    let review = |nickname, percent| json!({ "nickname": nickname, "detail": format!("By {nickname}"), "ratings": [{ "percent": percent }] });
    let asked = ["[sortOrders][0][field]", "[sortOrders][0][direction]", "[pageSize]"]
        .map(|key| visit.field(&format!("searchCriteria{key}")).unwrap_or_default());
    let body = match visit.path() {
        _ if visit.header("authorization") != "Bearer granted" => {
            return Some(StatusCode::UNAUTHORIZED.into_response());
        }
        "/rest/V1/orders" if asked == ["created_at", "DESC", "1"] => {
            json!({ "items": [{ "increment_id": "000000189" }] })
        }
        "/rest/V1/orders" => json!({ "items": [{ "increment_id": "000000001" }] }),
        "/rest/V1/products/BROKEN/reviews" => return Some(StatusCode::INTERNAL_SERVER_ERROR.into_response()),
        "/rest/V1/products/LIKED/reviews" => json!([review("older", 20), review("newer", 80)]),
        _ if visit.gets("/rest/V1/products/ANY/reviews") => json!([]),
        _ => return None,
    };
    Some(Json(body).into_response())
}
