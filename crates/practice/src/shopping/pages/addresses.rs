//! The address book.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::common::{Live, NotFound, Params, STALE, Visit, complaints, field, is_stale, problems, version_field};
use crate::shopping::Shop;
use crate::shopping::layout::{account_page, post_button};
use crate::shopping::model::Address;

pub(super) async fn list(State(live): State<Live<Shop>>) -> Markup {
    let mut shop = live.lock();
    let content = html! {
        @for address in &shop.addresses {
            @let path = format!("/addresses/{}", address.id);
            .item {
                span.grow { (address.summary()) }
                a href=(path) { "Edit" }
                @if address.id == shop.default_address {
                    span.badge { "Default address" }
                } @else {
                    (post_button(&format!("{path}/default"), "Make default"))
                    div data-confirm=(format!("Delete the address “{}”?", address.label)) {
                        (post_button(&format!("{path}/delete"), "Delete"))
                    }
                }
            }
        }
        .actions { a.call href="/addresses/new" { "Add an address" } }
    };
    account_page(&mut shop, "Address book", content)
}

pub(super) async fn blank(State(live): State<Live<Shop>>) -> Markup {
    form_page(&mut live.lock(), &Address::default(), &[])
}

pub(super) async fn edit(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Markup, NotFound> {
    let mut shop = live.lock();
    let address = shop.address(id).ok_or(NotFound)?.clone();
    Ok(form_page(&mut shop, &address, &[]))
}

pub(super) async fn create(State(live): State<Live<Shop>>, Form(form): Form<Params>) -> Response {
    let mut shop = live.lock();
    let id = shop.next_address_id();
    save(&mut shop, id, &form)
}

pub(super) async fn update(
    State(live): State<Live<Shop>>,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    if is_stale(&form, shop.address(id).ok_or(NotFound)?) {
        return Ok(shop.refuse(&format!("/addresses/{id}"), STALE));
    }
    Ok(save(&mut shop, id, &form))
}

fn save(shop: &mut Visit<Shop>, id: u32, form: &Params) -> Response {
    let address = Address::new(id, ["label", "street", "city", "postcode"].map(|name| form.text(name)));
    let taken = shop.addresses.iter().any(|other| other.id != id && other.label.eq_ignore_ascii_case(&address.label));
    let five_digits = address.postcode.len() == 5 && address.postcode.bytes().all(|byte| byte.is_ascii_digit());
    let rules = [
        (address.label.is_empty(), "Enter a label."),
        (taken, "Another address has that label."),
        (address.street.is_empty(), "Enter a street."),
        (address.city.is_empty(), "Enter a city."),
        (!five_digits, "The postcode must be five digits."),
    ];
    let complaints = complaints(rules);
    if !complaints.is_empty() {
        return form_page(shop, &address, &complaints).into_response();
    }
    shop.save_address(address);
    shop.redirect("/addresses", "The address is saved.")
}

fn form_page(shop: &mut Visit<Shop>, address: &Address, complaints: &[&str]) -> Markup {
    let title = if shop.address(address.id).is_some() { "Edit address" } else { "New address" };
    let content = html! {
        (problems(complaints))
        form.card method="post" {
            @if let Some(saved) = shop.address(address.id) { (version_field(saved)) }
            (field("Label", "text", "label", &address.label))
            (field("Street", "text", "street", &address.street))
            (field("City", "text", "city", &address.city))
            (field("Postcode", "text", "postcode", &address.postcode))
            button.primary { "Save address" }
        }
    };
    account_page(shop, title, content)
}

pub(super) async fn make_default(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let message = format!("{} is now your default address.", shop.address(id).ok_or(NotFound)?.label);
    shop.default_address = id;
    Ok(shop.redirect("/addresses", message))
}

pub(super) async fn delete(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let message = format!("Deleted the address “{}”.", shop.address(id).ok_or(NotFound)?.label);
    if id == shop.default_address {
        return Ok(shop.refuse("/addresses", "Make another address the default first."));
    }
    shop.delete_address(id);
    Ok(shop.redirect("/addresses", message))
}
