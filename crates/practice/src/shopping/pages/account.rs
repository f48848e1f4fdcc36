//! The customer's details and the newsletter.

use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::common::{Live, Params, STALE, Visit, complaints, field, is_email, is_stale, problems, version_field};
use crate::shopping::Shop;
use crate::shopping::layout::{account_page, post_button};

pub(super) async fn show(State(live): State<Live<Shop>>) -> Markup {
    let mut shop = live.lock();
    let profile = &shop.profile;
    let content = html! {
        .card {
            p { (format!("Name: {}", profile.name)) }
            p { (format!("Email: {}", profile.email)) }
            p { (format!("Reward points: {}", profile.points)) }
            @if profile.newsletter {
                (post_button("/newsletter/unsubscribe", "Unsubscribe from the newsletter"))
            } @else {
                (post_button("/newsletter/subscribe", "Subscribe to the newsletter"))
            }
        }
        .actions {
            a href="/account/edit" { "Edit details" }
            a href="/addresses" { "Address book" }
            a href="/logout" { "Sign out" }
        }
    };
    account_page(&mut shop, "My account", content)
}

pub(super) async fn edit(State(live): State<Live<Shop>>) -> Markup {
    let mut shop = live.lock();
    let profile = shop.profile.clone();
    details_page(&mut shop, &profile.name, &profile.email, &[])
}

pub(super) async fn save(State(live): State<Live<Shop>>, Form(form): Form<Params>) -> Response {
    let mut shop = live.lock();
    if is_stale(&form, details(&shop)) {
        return shop.refuse("/account/edit", STALE);
    }
    let (name, email) = (form.text("name"), form.text("email"));
    let complaints = complaints([
        (name.is_empty(), "Enter your name."),
        (!is_email(email), "Enter an email address such as name@example.com."),
    ]);
    if !complaints.is_empty() {
        return details_page(&mut shop, name, email, &complaints).into_response();
    }
    shop.profile.name = name.to_owned();
    shop.profile.email = email.to_owned();
    shop.redirect("/account", "Your details are saved.")
}

fn details(shop: &Shop) -> [&str; 2] {
    [&shop.profile.name, &shop.profile.email]
}

fn details_page(shop: &mut Visit<Shop>, name: &str, email: &str, complaints: &[&str]) -> Markup {
    let content = html! {
        (problems(complaints))
        form.card method="post" novalidate {
            (version_field(details(shop)))
            (field("Name", "text", "name", name))
            (field("Email", "email", "email", email))
            button.primary { "Save details" }
        }
    };
    account_page(shop, "Edit details", content)
}

pub(super) async fn subscribe(State(live): State<Live<Shop>>) -> Response {
    let mut shop = live.lock();
    shop.profile.newsletter = true;
    shop.redirect("/", "You are now subscribed to the newsletter.")
}

pub(super) async fn unsubscribe(State(live): State<Live<Shop>>) -> Response {
    let mut shop = live.lock();
    shop.profile.newsletter = false;
    shop.redirect("/account", "You are no longer subscribed to the newsletter.")
}
