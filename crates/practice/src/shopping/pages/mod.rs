//! The shop's pages and forms.

mod account;
mod addresses;
mod cart;
mod checkout;
mod contact;
mod home;
mod listing;
mod orders;
mod product;
mod wish_list;

use axum::Router;
use axum::routing::{get, post};
pub(super) use listing::{NO_PRODUCTS, Sort};
pub(super) use orders::{NO_INVOICE, NO_ORDERS, ORDERS_PER_PAGE, TOO_LATE_TO_CANCEL};

use super::Shop;
use crate::common::Live;

pub(super) fn routes() -> Router<Live<Shop>> {
    Router::new()
        .route("/", get(home::show))
        .route("/delivery", get(home::delivery))
        .route("/search", get(listing::search))
        .route("/category/{slug}", get(listing::category))
        .route("/product/{id}", get(product::show).post(product::add_to_cart))
        .route("/product/{id}/reviews", get(product::reviews))
        .route("/review/{id}", get(product::review_form).post(product::submit_review))
        .route("/cart", get(cart::show).post(cart::update))
        .route("/cart/{id}/remove", post(cart::remove))
        .route("/checkout", get(checkout::show).post(checkout::place_order))
        .route("/checkout/charges", get(checkout::charges))
        .route("/wishlist", get(wish_list::show))
        .route("/wishlist/{id}/add", post(wish_list::add))
        .route("/wishlist/{id}/remove", post(wish_list::remove))
        .route("/wishlist/{id}/move", post(wish_list::move_to_cart))
        .route("/orders", get(orders::history))
        .route("/orders/{id}", get(orders::show).post(orders::cancel))
        .route("/orders/{id}/invoice", get(orders::invoice))
        .route("/orders/{id}/reorder", post(orders::reorder))
        .route("/account", get(account::show))
        .route("/account/edit", get(account::edit).post(account::save))
        .route("/newsletter/subscribe", post(account::subscribe))
        .route("/newsletter/unsubscribe", post(account::unsubscribe))
        .route("/addresses", get(addresses::list))
        .route("/addresses/new", get(addresses::blank).post(addresses::create))
        .route("/addresses/{id}", get(addresses::edit).post(addresses::update))
        .route("/addresses/{id}/default", post(addresses::make_default))
        .route("/addresses/{id}/delete", post(addresses::delete))
        .route("/contact", get(contact::show).post(contact::send))
}
