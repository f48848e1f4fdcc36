//! What can be done to an order: status changes, shipping, comments and a new address.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use maud::{Markup, html};

use super::layout::{self, text_field};
use super::model::OrderStatus::Processing;
use super::model::{Address, CARRIERS, Order, Shipment, Store, one_of};
use super::orders::{self, Refused, TRANSITIONS};
use crate::common::{Live, NotFound, Params, STALE, Visit, complaints, is_stale, problems, version_field};

/// For a form that was opened before the order's status changed.
const NOT_ALLOWED: &str = "Nothing was changed: the order's status does not allow that.";

pub(super) fn routes() -> Router<Live<Store>> {
    Router::new().route("/orders/{id}", post(act)).route("/orders/{id}/address", get(edit_address).post(save_address))
}

fn order_path(id: usize) -> String {
    format!("/orders/{id}")
}

/// Does what the button that was pressed says, and adds any comment that was typed.
async fn act(
    State(live): State<Live<Store>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let order = visit.order_mut(id).ok_or(NotFound)?;
    let comment = form.lines("comment");
    let outcome = match form.text("step") {
        "" if comment.is_empty() => Err(Refused::Because("Write a comment first.")),
        "" => Ok(None),
        "ship" => ship(order, &form).map(Some),
        name => change_status(order, name).map(Some),
    };
    let mut done = match outcome {
        Ok(message) => Vec::from_iter(message),
        Err(refused) => return Ok(orders::page(&mut visit, id, &form, refused).into_response()),
    };
    if !comment.is_empty() {
        order.comments.push(comment.to_owned());
        done.push("The comment was added.".to_owned());
    }
    Ok(visit.redirect(&order_path(id), done.join(" ")))
}

fn change_status(order: &mut Order, name: &str) -> Result<String, Refused> {
    let transition = TRANSITIONS.iter().find(|step| step.name == name && step.from.contains(&order.status));
    order.status = transition.ok_or(Refused::Because(NOT_ALLOWED))?.to;
    Ok(format!("The order's status is now {}.", order.status))
}

fn ship(order: &mut Order, form: &Params) -> Result<String, Refused> {
    if order.status != Processing {
        return Err(Refused::Because(NOT_ALLOWED));
    }
    let (carrier, tracking) = (one_of(&CARRIERS, form.text("carrier")), form.text("tracking"));
    let well_formed = (6..=20).contains(&tracking.len()) && tracking.chars().all(|c| c.is_ascii_alphanumeric());
    let complaints = complaints([
        (carrier.is_none(), "Choose a carrier."),
        (!well_formed, "Enter a tracking number of 6 to 20 letters and digits."),
    ]);
    let carrier = carrier.filter(|_| complaints.is_empty()).ok_or(Refused::Shipment(complaints))?;
    order.ship(Shipment { carrier, tracking: tracking.to_owned() });
    Ok("The shipment was created.".to_owned())
}

async fn edit_address(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let order = visit.order(id).ok_or(NotFound)?;
    if !order.status.is_open() {
        return Ok(visit.refuse(&order_path(id), NOT_ALLOWED));
    }
    let form = Params::default().with("street", &order.address.street).with("city", &order.address.city);
    Ok(address_page(&mut visit, id, &form, &[]).into_response())
}

async fn save_address(
    State(live): State<Live<Store>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let order = visit.order_mut(id).ok_or(NotFound)?;
    if !order.status.is_open() {
        return Ok(visit.refuse(&order_path(id), NOT_ALLOWED));
    }
    if is_stale(&form, &order.address) {
        return Ok(visit.refuse(&format!("/orders/{id}/address"), STALE));
    }
    let (street, city) = (form.text("street"), form.text("city"));
    let complaints = complaints([(street.is_empty(), "Enter a street."), (city.is_empty(), "Enter a city.")]);
    if !complaints.is_empty() {
        return Ok(address_page(&mut visit, id, &form, &complaints).into_response());
    }
    order.address = Address { street: street.to_owned(), city: city.to_owned() };
    Ok(visit.redirect(&order_path(id), "The delivery address was saved."))
}

fn address_page(visit: &mut Visit<Store>, id: usize, form: &Params, complaints: &[&str]) -> Markup {
    let content = html! {
        (problems(complaints))
        form.card.editor method="post" {
            @if let Some(order) = visit.order(id) { (version_field(&order.address)) }
            (text_field("Street", "street", form))
            (text_field("City", "city", form))
            div.wide { button.primary { "Save address" } }
        }
    };
    layout::page(visit, &format!("Delivery address of order #{id}"), content)
}
