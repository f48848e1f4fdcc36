//! The order history, an order's page and its invoice.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use strum::VariantNames;

use super::cart::no_room_for;
use crate::Site;
use crate::common::{Live, NotFound, Page, Params, Visit, document, field, long_date, or_blank, problems, select};
use crate::shopping::Shop;
use crate::shopping::layout::{account_page, picture, post_button};
use crate::shopping::order::{CANCEL_REASONS, Order, Status};

pub(in crate::shopping) const ORDERS_PER_PAGE: usize = 8;
pub(in crate::shopping) const NO_ORDERS: &str = "No orders match.";
pub(in crate::shopping) const NO_INVOICE: &str = "A cancelled order has no invoice.";
pub(in crate::shopping) const TOO_LATE_TO_CANCEL: &str = "This order can no longer be cancelled.";

pub(super) async fn history(State(live): State<Live<Shop>>, Query(params): Query<Params>) -> Markup {
    let mut shop = live.lock();
    let (status, query) = (params.parse::<Status>("status"), params.text("q"));
    let orders: Vec<&Order> = shop
        .orders
        .iter()
        .filter(|order| status.is_none_or(|status| order.status == status))
        .filter(|order| order_number(query) == Some(order.id) || order.lines.iter().any(|l| l.product.matches(query)))
        .collect();
    let page = Page::of(&orders, ORDERS_PER_PAGE, &params);
    let statuses = or_blank("Any", Status::VARIANTS.iter().map(|&status| (status, status)));
    let content = html! {
        form.row.toolbar role="none" {
            (field("Product or order number", "text", "q", query))
            div data-submits { (select("Status", "status", statuses, params.text("status"))) }
            button { "Filter" }
        }
        @for order in page.items {
            .item { a.grow href=(order.path()) { (order.title()) } span { (order.summary()) } }
        }
        @if orders.is_empty() { p.card { (NO_ORDERS) } }
        (page.links())
    };
    account_page(&mut shop, "My orders", content)
}

/// Reads "10440", "#10440" or "Order 10440".
pub(super) fn order_number(text: &str) -> Option<u32> {
    text.to_lowercase().trim_start_matches("order").trim_start_matches([' ', '#']).parse().ok()
}

pub(super) async fn show(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Markup, NotFound> {
    order_page(&mut live.lock(), id, &[])
}

fn order_page(shop: &mut Visit<Shop>, id: u32, complaints: &[&str]) -> Result<Markup, NotFound> {
    let order = shop.order(id).ok_or(NotFound)?;
    let content = html! {
        (problems(complaints))
        p { (format!("{} · Placed on {}", order.status, long_date(order.date))) }
        @for line in &order.lines {
            .item {
                (picture(&line.product))
                a.grow href=(line.product.path()) { (line.product.name) }
                span { (line.pricing()) }
            }
        }
        .card { (charges(order)) }
        .actions {
            (post_button(&format!("{}/reorder", order.path()), "Add all to cart"))
            @match order.status {
                Status::Processing => (cancel_dialog(order)),
                Status::Cancelled => span.muted { (NO_INVOICE) },
                Status::Shipped | Status::Delivered => {
                    a href=(format!("{}/invoice", order.path())) target="_blank" { "Invoice" }
                    span.muted { (TOO_LATE_TO_CANCEL) }
                }
            }
        }
    };
    let title = order.title();
    Ok(account_page(shop, &title, content))
}

pub(super) fn charges(order: &Order) -> Markup {
    html! {
        div { (format!("{} delivery to {}: {}", order.delivery, order.address, order.delivery_cost())) }
        @if order.discounted { div { (format!("Discount: {}", order.discount())) } }
        .price { (format!("Total: {}", order.total())) }
        @if let Some(reason) = order.cancel_reason { .muted { (format!("Reason for cancelling: {reason}")) } }
    }
}

fn cancel_dialog(order: &Order) -> Markup {
    html! {
        button data-opens="cancel" { "Cancel order" }
        dialog #cancel aria-label=(format!("Cancel order {}", order.id)) {
            form method="post" {
                h2 { "Why are you cancelling?" }
                @for reason in CANCEL_REASONS {
                    label.choice { input type="radio" name="reason" value=(reason); (reason) }
                }
                .actions {
                    button.primary { "Confirm cancellation" }
                    button formmethod="dialog" { "Keep order" }
                }
            }
        }
    }
}

pub(super) async fn cancel(
    State(live): State<Live<Shop>>,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let (status, path) = shop.order(id).map(|order| (order.status, order.path())).ok_or(NotFound)?;
    let complaint = match CANCEL_REASONS.into_iter().find(|&reason| reason == form.text("reason")) {
        _ if status != Status::Processing => TOO_LATE_TO_CANCEL,
        None => "The order was not cancelled: choose a reason.",
        Some(reason) => {
            shop.cancel_order(id, reason);
            return Ok(shop.redirect(&path, "The order is cancelled."));
        }
    };
    Ok(order_page(&mut shop, id, &[complaint])?.into_response())
}

pub(super) async fn reorder(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let order = shop.order(id).ok_or(NotFound)?.clone();
    if let Some(line) = order.lines.iter().find(|line| !shop.has_room_for(&line.product, line.quantity)) {
        return Ok(shop.refuse(&order.path(), no_room_for(&line.product)));
    }
    shop.reorder(&order);
    Ok(shop.redirect("/cart", format!("The items of order {id} are in your cart.")))
}

pub(super) async fn invoice(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Markup, NotFound> {
    let shop = live.lock();
    let order = shop.order(id).ok_or(NotFound)?;
    let number = order.invoice_number().ok_or(NotFound)?;
    let body = html! {
        main.card.narrow.invoice {
            h1 { (format!("Invoice {number}")) }
            p { (format!("{} · {} of {}", Shop::BRAND, order.title(), long_date(order.date))) }
            p { (format!("Billed to {}", shop.profile.name)) }
            @for line in &order.lines { .item { span.grow { (line.summary()) } span { (line.total()) } } }
            (charges(order))
        }
    };
    Ok(document("Invoice", body))
}
