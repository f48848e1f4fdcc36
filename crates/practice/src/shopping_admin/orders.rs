//! The order grid, an order's page and its invoice.

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::get;
use maud::{Markup, html};
use strum::VariantNames;

use super::grid::{Column, Filter, Grid, Value};
use super::layout::{self, choice, detail, text_field};
use super::model::OrderStatus::{Cancelled, Complete, OnHold, Pending, Processing, Refunded};
use super::model::{CARRIERS, Order, OrderStatus, Store};
use crate::common::{Live, NotFound, Params, Visit, document, long_date, problems, textarea};

pub(super) static GRID: Grid<Order> = Grid {
    title: "Orders",
    path: "/orders",
    add: None,
    rows: |store| &store.orders,
    id: |order| order.id,
    search_hint: "Order number or customer",
    keywords: |store, order| format!("#{} {}", order.id, store.buyer(order).name),
    columns: &[
        Column::new("Order", |_, order| Value::Id(order.id)),
        Column::filtered("Date", Filter::DateRange, |_, order| Value::Day(order.date)),
        Column::new("Customer", |store, order| Value::Text(store.buyer(order).name.clone())),
        Column::new("Total", |_, order| Value::Amount(order.total())),
        Column::filtered("Status", Filter::OneOf(OrderStatus::VARIANTS), |_, order| {
            Value::Status(order.status.to_string())
        }),
    ],
};

/// A change of status that needs no more than a confirmation.
pub(super) struct Transition {
    pub(super) name: &'static str,
    pub(super) label: &'static str,
    pub(super) question: &'static str,
    pub(super) from: &'static [OrderStatus],
    pub(super) to: OrderStatus,
}

pub(super) const TRANSITIONS: [Transition; 5] = [
    Transition { name: "invoice", label: "Invoice", question: "Invoice this order?", from: &[Pending], to: Processing },
    Transition { name: "hold", label: "Hold", question: "Put this order on hold?", from: &[Pending], to: OnHold },
    Transition { name: "release", label: "Release", question: "Release this order?", from: &[OnHold], to: Pending },
    Transition {
        name: "refund",
        label: "Refund",
        question: "Refund the whole order?",
        from: &[Complete],
        to: Refunded,
    },
    Transition {
        name: "cancel",
        label: "Cancel order",
        question: "Cancel this order? This cannot be undone.",
        from: &[Pending, OnHold, Processing],
        to: Cancelled,
    },
];

pub(super) fn routes() -> Router<Live<Store>> {
    Router::new()
        .route("/orders", GRID.route())
        .route("/orders/{id}", get(show))
        .route("/orders/{id}/invoice", get(invoice))
}

/// Why a form on an order's page was not accepted.
pub(super) enum Refused {
    Nothing,
    Because(&'static str),
    /// Shown in the shipment's dialog.
    Shipment(Vec<&'static str>),
}

async fn show(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    page(&mut live.lock(), id, &Params::default(), Refused::Nothing)
}

pub(super) fn page(visit: &mut Visit<Store>, id: usize, form: &Params, refused: Refused) -> Result<Markup, NotFound> {
    let order = visit.order(id).ok_or(NotFound)?;
    let content = html! {
        @if let Refused::Because(complaint) = refused { (problems(&[complaint])) }
        (overview(visit, order))
        div.split {
            div { h2 { "Items" } (items(visit, order)) }
            form method="post" {
                h2 { "Comments" }
                @for comment in &order.comments { p.comment { (comment) } }
                (textarea("New comment", "comment", form.lines("comment")))
                button { "Add comment" }
            }
        }
        @if order.status == Processing {
            (shipment_dialog(id, form, if let Refused::Shipment(complaints) = &refused { complaints } else { &[] }))
        }
    };
    let actions = actions(order);
    Ok(layout::page_with_actions(visit, &format!("Order #{id}"), actions, content))
}

fn actions(order: &Order) -> Markup {
    html! {
        @if order.invoice().is_some() {
            a.action href={ "/orders/" (order.id) "/invoice" } target="_blank" { "View invoice" }
        }
        @for transition in TRANSITIONS.iter().filter(|transition| transition.from.contains(&order.status)) {
            form method="post" data-confirm=(transition.question) data-sends-comment {
                button name="step" value=(transition.name) { (transition.label) }
            }
        }
        @if order.status == Processing { button.primary data-opens="shipment" { "Ship" } }
    }
}

fn overview(store: &Store, order: &Order) -> Markup {
    let customer = store.buyer(order);
    let guidance = match order.status {
        OrderStatus::Pending => "Invoice this order before shipping it.",
        OrderStatus::OnHold => "Release this order before invoicing it.",
        OrderStatus::Processing => "Invoiced and ready to ship.",
        OrderStatus::Complete => "A shipped order cannot be cancelled or sent to another address.",
        OrderStatus::Cancelled | OrderStatus::Refunded => "This order is closed.",
    };
    html! {
        div.cards {
            div.card {
                h2 { "Summary" }
                (detail("Status", order.status))
                (detail("Placed", long_date(order.date)))
                p.detail.muted { (guidance) }
            }
            div.card {
                h2 { "Customer" }
                p.detail { a href={ "/customers/" (customer.id) } { (customer.name) } }
                (detail("Email", &customer.email))
            }
            div.card {
                h2 { "Delivery" }
                (detail("Address", format!("{}, {}", order.address.street, order.address.city)))
                @if let Some(shipment) = &order.shipment {
                    (detail("Carrier", shipment.carrier))
                    (detail("Tracking number", &shipment.tracking))
                } @else {
                    p.detail { "Not shipped" }
                }
                @if order.status.is_open() { a href={ "/orders/" (order.id) "/address" } { "Edit address" } }
            }
        }
    }
}

fn items(store: &Store, order: &Order) -> Markup {
    html! {
        table {
            tr { th { "Product" } th { "Price" } th { "Quantity" } th { "Amount" } }
            @for line in &order.lines {
                @let product = &store.products[line.product];
                tr {
                    td { a href={ "/products/" (product.id) } { (product.name) } }
                    td { (line.price) }
                    td { (line.quantity) }
                    td { (line.total()) }
                }
            }
        }
        div.totals { (detail("Shipping", order.shipping)) (detail("Total", order.total())) }
    }
}

fn shipment_dialog(id: usize, form: &Params, complaints: &[&str]) -> Markup {
    html! {
        dialog #shipment aria-label="New shipment" {
            form method="post" data-sends-comment {
                input type="hidden" name="step" value="ship";
                h2 { (format!("Ship order #{id}")) }
                (problems(complaints))
                (choice("Carrier", "carrier", &CARRIERS, form))
                (text_field("Tracking number", "tracking", form))
                div.row {
                    button.primary { "Create shipment" }
                    button formmethod="dialog" { "Close" }
                }
            }
        }
    }
}

async fn invoice(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let visit = live.lock();
    let order = visit.order(id).ok_or(NotFound)?;
    let title = format!("Invoice {}", order.invoice().ok_or(NotFound)?);
    let body = html! {
        main.card.invoice {
            h1 { (title) }
            (detail("Seller", "Fernhollow Outdoor Supply"))
            (detail("Billed to", &visit.buyer(order).name))
            (detail("Order", format!("#{id} of {}", long_date(order.date))))
            (items(&visit, order))
        }
    };
    Ok(document(&title, body))
}
