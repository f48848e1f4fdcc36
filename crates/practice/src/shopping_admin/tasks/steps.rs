//! Stretches of solutions that several templates use.

use std::fmt::Display;

use coact_task::Step;

use crate::shopping_admin::model::{Customer, Order, Product};
use crate::shopping_admin::sales::Dates;
use crate::suite::{Then, button, fill, hover, link, submit};

pub(super) fn search(grid: &str, text: impl Display) -> Vec<Step> {
    vec![link(grid), submit("searchbox", "Search", text)]
}

/// Follows the link of an order or a review.
pub(super) fn open(id: usize) -> Step {
    link(format!("#{id}"))
}

pub(super) fn open_order(order: &Order) -> Vec<Step> {
    search("Orders", order.id).then([open(order.id)])
}

pub(super) fn open_customer(customer: &Customer) -> Vec<Step> {
    search("Customers", &customer.name).then([link(&customer.name)])
}

pub(super) fn open_product(product: &Product) -> Vec<Step> {
    search("Products", &product.name).then([link(&product.name)])
}

/// Presses a button and agrees to the question that it asks.
pub(super) fn confirm(label: &str) -> [Step; 2] {
    [button(label), button("OK")]
}

/// Opens a report from the hover menu and enters its dates.
pub(super) fn prepare_report(name: &str, dates: &Dates) -> Vec<Step> {
    vec![hover("button", "Reports"), link(name), fill("Date", "From", dates.start()), fill("Date", "To", dates.end())]
}

pub(super) fn run_report(name: &str, dates: &Dates) -> Vec<Step> {
    prepare_report(name, dates).then([button("Show report")])
}
