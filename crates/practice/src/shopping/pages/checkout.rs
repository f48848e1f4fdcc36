//! The checkout.

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{IntoResponse, Response};
use coact_base::files::sha256;
use maud::{Markup, html};

use super::orders;
use crate::common::{Live, Params, Visit, field, problems, select};
use crate::shopping::Shop;
use crate::shopping::layout::account_page;
use crate::shopping::model::Address;
use crate::shopping::order::{DISCOUNT_CODE, Delivery, Line, subtotal};

const EMPTY_CART: &str = "Add something before you check out.";

pub(super) async fn show(State(live): State<Live<Shop>>) -> Response {
    let mut shop = live.lock();
    if shop.cart.is_empty() {
        return shop.refuse("/cart", EMPTY_CART);
    }
    let form = Params::default().with("address", shop.default_address).with("delivery", Delivery::Standard);
    page(&mut shop, &form, &[])
}

/// The fragment that the page fetches when a choice changes.
pub(super) async fn charges(State(live): State<Live<Shop>>, Query(form): Query<Params>) -> Markup {
    let shop = live.lock();
    if form.text("listed") != listed(&shop) {
        return problems(&["Your cart or address book has changed. Reload the page for the total."]);
    }
    priced(&shop, &form)
}

pub(super) async fn place_order(State(live): State<Live<Shop>>, Form(form): Form<Params>) -> Response {
    let mut shop = live.lock();
    if shop.cart.is_empty() {
        return shop.refuse("/cart", EMPTY_CART);
    }
    let complaint = match (chosen_address(&shop, &form).cloned(), form.parse("delivery")) {
        _ if form.text("listed") != listed(&shop) => {
            "Nothing was ordered: your cart or address book has changed. Check the order, and place it again."
        }
        (None, _) => "Choose an address.",
        (_, None) => "Choose a kind of delivery.",
        _ if !is_discounted(&form) && !form.text("code").is_empty() => "That discount code is not valid.",
        (Some(address), Some(delivery)) => {
            let path = shop.place_order(&address, delivery, is_discounted(&form));
            return shop.redirect(&path, "Thank you. Your order is placed.");
        }
    };
    page(&mut shop, &form, &[complaint])
}

/// Stands for the items and addresses on the page, which another tab can change before the form is sent.
fn listed(shop: &Shop) -> String {
    let lines = shop.cart.iter().map(Line::summary).chain(shop.addresses.iter().map(Address::summary));
    sha256(lines.collect::<Vec<_>>().join("\n"))
}

fn chosen_address<'a>(shop: &'a Shop, form: &Params) -> Option<&'a Address> {
    shop.address(form.parse("address")?)
}

fn is_discounted(form: &Params) -> bool {
    form.text("code").eq_ignore_ascii_case(DISCOUNT_CODE)
}

/// What the order would cost with the form's choices.
fn priced(shop: &Shop, form: &Params) -> Markup {
    // A `<select>` whose choice has gone shows its first option.
    let address = chosen_address(shop, form).or(shop.addresses.first());
    html! {
        @if let (Some(address), Some(delivery)) = (address, form.parse("delivery")) {
            (orders::charges(&shop.draft_order(address, delivery, is_discounted(form))))
        }
    }
}

fn page(shop: &mut Visit<Shop>, form: &Params, complaints: &[&str]) -> Response {
    let subtotal = subtotal(&shop.cart);
    let addresses = shop.addresses.iter().map(|address| (address.id.to_string(), address.summary()));
    let content = html! {
        (problems(complaints))
        .columns {
            form.card method="post" data-charges="/checkout/charges" {
                input type="hidden" name="listed" value=(listed(shop));
                (select("Deliver to", "address", addresses, form.text("address")))
                p { a href="/addresses" { "Address book" } }
                @for delivery in [Delivery::Standard, Delivery::Express] {
                    label.choice {
                        @let chosen = form.parse("delivery") == Some(delivery);
                        input type="radio" name="delivery" value=(delivery) checked[chosen];
                        (format!("{delivery} delivery, {}", delivery.cost(subtotal)))
                    }
                }
                (field("Discount code", "text", "code", form.text("code")))
                button.primary { "Place order" }
            }
            .card {
                @for line in &shop.cart { p { (line.summary()) } }
                p.price { (format!("Subtotal: {subtotal}")) }
                #charges { (priced(shop, form)) }
            }
        }
    };
    account_page(shop, "Checkout", content).into_response()
}
