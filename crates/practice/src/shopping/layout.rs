//! The header, footer and small parts that the shop's pages share.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use maud::{Markup, html};

use super::Shop;
use super::departments::{DEPARTMENTS, listing_path};
use super::product::Product;
use crate::Site;
use crate::common::{Visit, document, login};

/// Whether the visitor has signed in. Only public pages need to ask.
#[derive(Clone, Copy)]
pub(super) struct SignedIn(pub(super) bool);

impl<S: Sync> FromRequestParts<S> for SignedIn {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(login::is_signed_in::<Shop>(&parts.headers)))
    }
}

/// A public page, with the menu of departments.
pub(super) fn storefront(shop: &mut Visit<Shop>, visitor: SignedIn, title: &str, content: Markup) -> Markup {
    let body = html! {
        (top_bar(visitor))
        (department_menu())
        main { (shop.take_flash()) (content) }
        (footer())
    };
    document(title, body)
}

/// A page of the customer's own, headed by its title.
pub(super) fn account_page(shop: &mut Visit<Shop>, title: &str, content: Markup) -> Markup {
    let body = html! {
        (top_bar(SignedIn(true)))
        main.narrow { h1 { (title) } (shop.take_flash()) (content) }
        (footer())
    };
    document(title, body)
}

fn top_bar(SignedIn(signed_in): SignedIn) -> Markup {
    html! {
        header.topbar {
            a.brand href="/" { (Shop::BRAND) }
            form.search action="/search" role="none" {
                input type="search" name="q" aria-label="Search" autocomplete="off";
                button { "Search" }
            }
            @if signed_in {
                a href="/orders" { "My orders" }
                a href="/wishlist" { "Wish list" }
                a href="/cart" { "Cart" }
                a href="/account" { "My account" }
            } @else {
                a href="/login" { "Sign in" }
            }
        }
    }
}

fn department_menu() -> Markup {
    html! {
        nav.departments {
            @for department in &DEPARTMENTS {
                div {
                    a href=(listing_path(department.name)) { (department.name) }
                    .submenu {
                        @for category in &department.categories {
                            a href=(listing_path(category.name)) { (category.name) }
                        }
                    }
                }
            }
        }
    }
}

fn footer() -> Markup {
    html! { .footer { a href="/delivery" { "Delivery and returns" } a href="/contact" { "Contact us" } } }
}

/// Stands in for a photograph.
pub(super) fn picture(product: &Product) -> Markup {
    html! {
        .picture aria-hidden="true" style=(format!("--hue: {}", product.id * 47 % 360)) {
            svg viewBox="0 0 24 24" { path d=(product.category.icon) {} }
        }
    }
}

/// A form that is one button.
pub(super) fn post_button(action: &str, label: &str) -> Markup {
    html! { form method="post" action=(action) role="none" { button { (label) } } }
}
