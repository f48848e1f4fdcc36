//! The wish list.

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};

use super::cart::no_room_for;
use crate::common::{Live, NotFound};
use crate::shopping::Shop;
use crate::shopping::layout::{account_page, picture, post_button};
use crate::shopping::product::Product;

pub(super) async fn show(State(live): State<Live<Shop>>) -> Markup {
    let mut shop = live.lock();
    let content = html! {
        @for product in &shop.wish_list {
            .item {
                (picture(product))
                .grow {
                    a href=(product.path()) { (product.name) }
                    .muted { (format!("{}{}", product.price, if product.in_stock { "" } else { " · Sold out" })) }
                }
                @if product.in_stock { (post_button(&format!("/wishlist/{}/move", product.id), "Move to cart")) }
                (post_button(&format!("/wishlist/{}/remove", product.id), "Remove"))
            }
        }
        @if shop.wish_list.is_empty() { p.card { "Your wish list is empty." } }
    };
    account_page(&mut shop, "Wish list", content)
}

pub(super) async fn add(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    shop.add_wish(&product);
    Ok(shop.redirect(&product.path(), format!("{} is now on your wish list.", product.name)))
}

pub(super) async fn remove(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    if !shop.wishes_for(&product) {
        return Ok(shop.refuse("/wishlist", not_wished_for(&product)));
    }
    shop.remove_wish(&product);
    Ok(shop.redirect("/wishlist", format!("Removed {} from your wish list.", product.name)))
}

pub(super) async fn move_to_cart(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).filter(|product| product.in_stock).ok_or(NotFound)?;
    if !shop.wishes_for(&product) {
        return Ok(shop.refuse("/wishlist", not_wished_for(&product)));
    }
    if !shop.has_room_for(&product, 1) {
        return Ok(shop.refuse("/wishlist", no_room_for(&product)));
    }
    shop.move_wish_to_cart(&product);
    Ok(shop.redirect("/wishlist", format!("Moved {} to your cart.", product.name)))
}

fn not_wished_for(product: &Product) -> String {
    format!("{} is not on your wish list.", product.name)
}
