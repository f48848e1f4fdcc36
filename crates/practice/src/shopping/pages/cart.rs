//! The cart.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::common::{Live, NotFound, Params, STALE, Visit, is_stale, problems, version_field};
use crate::shopping::Shop;
use crate::shopping::layout::{account_page, picture, post_button};
use crate::shopping::model::MAX_QUANTITY;
use crate::shopping::order::subtotal;
use crate::shopping::product::Product;

pub(super) async fn show(State(live): State<Live<Shop>>) -> Markup {
    cart_page(&mut live.lock(), &[])
}

pub(super) async fn update(State(live): State<Live<Shop>>, Form(form): Form<Params>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = form.parse("product").and_then(|id| shop.product(id)).ok_or(NotFound)?;
    let complaint = match form.parse("quantity") {
        _ if shop.quantity_in_cart(&product) == 0 => not_in_cart(&product),
        _ if is_stale(&form, shop.quantity_in_cart(&product)) => STALE.to_owned(),
        Some(quantity @ 0..=MAX_QUANTITY) => {
            shop.set_quantity(&product, quantity);
            return Ok(shop.redirect("/cart", "Your cart is updated."));
        }
        _ => format!("The quantity must be a whole number from 0 to {MAX_QUANTITY}, not “{}”.", form.text("quantity")),
    };
    Ok(cart_page(&mut shop, &[complaint]).into_response())
}

pub(super) async fn remove(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    if shop.quantity_in_cart(&product) == 0 {
        return Ok(shop.refuse("/cart", not_in_cart(&product)));
    }
    shop.set_quantity(&product, 0);
    Ok(shop.redirect("/cart", format!("Removed {} from your cart.", product.name)))
}

fn not_in_cart(product: &Product) -> String {
    format!("{} is not in your cart.", product.name)
}

pub(super) fn no_room_for(product: &Product) -> String {
    format!("Nothing was added: the cart holds at most {MAX_QUANTITY} of the {}.", product.name)
}

fn cart_page(shop: &mut Visit<Shop>, complaints: &[String]) -> Markup {
    let content = html! {
        (problems(complaints))
        @for line in &shop.cart {
            .item {
                (picture(&line.product))
                .grow {
                    a href=(line.product.path()) { (line.product.name) }
                    .muted { (line.pricing()) }
                }
                form.row method="post" action="/cart" novalidate role="none" {
                    input type="hidden" name="product" value=(line.product.id);
                    (version_field(line.quantity))
                    input type="number" name="quantity" aria-label="Quantity" value=(line.quantity)
                        data-label={ "Quantity of " (line.product.name) };
                    button { "Update" }
                }
                (post_button(&format!("/cart/{}/remove", line.product.id), "Remove"))
            }
        }
        @if shop.cart.is_empty() {
            p.card { "Your cart is empty." }
        } @else {
            .actions {
                span.price.grow { (format!("Subtotal: {}", subtotal(&shop.cart))) }
                a.call href="/checkout" { "Check out" }
            }
        }
    };
    account_page(shop, "Cart", content)
}
