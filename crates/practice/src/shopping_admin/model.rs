//! The store's records. Products and customers are never removed, so others refer to them by position.

use jiff::civil::Date;
use strum::{Display, EnumString, VariantNames};

use crate::common::Money;

pub(super) const CATEGORIES: [&str; 6] = ["Shelter", "Packs", "Clothing", "Footwear", "Cooking", "Lighting"];
pub(super) const GROUPS: [&str; 3] = ["Retail", "Wholesale", "Club"];
pub(super) const CARRIERS: [&str; 3] = ["Parcelwick", "Dunlin Freight", "Swiftmere Post"];

/// The member of `choices` that a form sent.
pub(super) fn one_of(choices: &[&'static str], sent: &str) -> Option<&'static str> {
    choices.iter().copied().find(|choice| *choice == sent)
}

/// Every list runs from oldest to newest.
#[derive(Clone)]
pub(crate) struct Store {
    pub(super) products: Vec<Product>,
    pub(super) customers: Vec<Customer>,
    pub(super) orders: Vec<Order>,
    pub(super) reviews: Vec<Review>,
    /// What shoppers searched for and how often, most frequent first.
    pub(super) search_terms: Vec<(&'static str, u32)>,
}

impl Store {
    pub(super) fn buyer(&self, order: &Order) -> &Customer {
        &self.customers[order.customer]
    }

    pub(super) fn author(&self, review: &Review) -> &Customer {
        &self.customers[review.customer]
    }

    pub(super) fn reviewed(&self, review: &Review) -> &Product {
        &self.products[review.product]
    }

    /// Newest first.
    pub(super) fn orders_of(&self, customer: &Customer) -> Vec<&Order> {
        self.orders.iter().rev().filter(|order| order.customer + 1 == customer.id).collect()
    }

    pub(super) fn order(&self, id: usize) -> Option<&Order> {
        self.orders.iter().find(|order| order.id == id)
    }

    pub(super) fn order_mut(&mut self, id: usize) -> Option<&mut Order> {
        self.orders.iter_mut().find(|order| order.id == id)
    }

    pub(super) fn review_mut(&mut self, id: usize) -> Option<&mut Review> {
        self.reviews.iter_mut().find(|review| review.id == id)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Product {
    /// Its position, counted from 1.
    pub(super) id: usize,
    pub(super) sku: String,
    pub(super) name: String,
    pub(super) category: &'static str,
    pub(super) price: Money,
    pub(super) stock: u32,
    pub(super) status: ProductStatus,
    pub(super) description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Display, EnumString, VariantNames)]
pub(super) enum ProductStatus {
    Enabled,
    Disabled,
}

#[derive(Debug, Clone)]
pub(super) struct Customer {
    /// Its position, counted from 1.
    pub(super) id: usize,
    pub(super) name: String,
    pub(super) email: String,
    pub(super) phone: String,
    pub(super) city: String,
    pub(super) group: &'static str,
    pub(super) since: Date,
}

#[derive(Clone)]
pub(super) struct Order {
    pub(super) id: usize,
    pub(super) customer: usize,
    pub(super) date: Date,
    pub(super) status: OrderStatus,
    pub(super) lines: Vec<Line>,
    pub(super) shipping: Money,
    pub(super) address: Address,
    pub(super) shipment: Option<Shipment>,
    /// Reserved when the order is placed, and shown once it is invoiced.
    pub(super) invoice_number: u32,
    pub(super) comments: Vec<String>,
}

impl Order {
    pub(super) fn total(&self) -> Money {
        self.lines.iter().map(Line::total).chain([self.shipping]).sum()
    }

    pub(super) fn units(&self) -> u32 {
        self.lines.iter().map(|line| line.quantity).sum()
    }

    pub(super) fn invoice(&self) -> Option<String> {
        matches!(self.status, OrderStatus::Processing | OrderStatus::Complete | OrderStatus::Refunded)
            .then(|| format!("INV-{}", self.invoice_number))
    }

    pub(super) fn ship(&mut self, shipment: Shipment) {
        self.shipment = Some(shipment);
        self.status = OrderStatus::Complete;
    }
}

#[derive(Clone, Copy, PartialEq, Display, VariantNames)]
pub(super) enum OrderStatus {
    Pending,
    #[strum(to_string = "On hold")]
    OnHold,
    Processing,
    Complete,
    Cancelled,
    Refunded,
}

impl OrderStatus {
    /// Whether the goods are still to be sent.
    pub(super) fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::OnHold | Self::Processing)
    }
}

#[derive(Clone)]
pub(super) struct Line {
    pub(super) product: usize,
    pub(super) quantity: u32,
    /// The price when the order was placed.
    pub(super) price: Money,
}

impl Line {
    pub(super) fn total(&self) -> Money {
        self.price.times(self.quantity)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Address {
    pub(super) street: String,
    pub(super) city: String,
}

#[derive(Clone)]
pub(super) struct Shipment {
    pub(super) carrier: &'static str,
    pub(super) tracking: String,
}

#[derive(Clone)]
pub(super) struct Review {
    pub(super) id: usize,
    pub(super) product: usize,
    pub(super) customer: usize,
    pub(super) date: Date,
    pub(super) stars: u32,
    pub(super) title: &'static str,
    pub(super) text: &'static str,
    pub(super) status: ReviewStatus,
}

#[derive(Clone, Copy, PartialEq, Display, VariantNames)]
pub(super) enum ReviewStatus {
    Pending,
    Approved,
    Rejected,
}
