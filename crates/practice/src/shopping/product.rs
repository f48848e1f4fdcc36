//! Products and their reviews.

use jiff::civil::Date;

use super::departments::{Category, Department};
use crate::common::{Money, counted, long_date, matches_search};

#[derive(Clone)]
pub(super) struct Product {
    pub(super) id: u32,
    pub(super) name: String,
    pub(super) sku: String,
    pub(super) brand: &'static str,
    pub(super) department: &'static Department,
    pub(super) category: &'static Category,
    pub(super) price: Money,
    pub(super) warranty_months: u32,
    pub(super) in_stock: bool,
    /// The first such product in a listing is moved to its head, whatever the sort order.
    pub(super) sponsored: bool,
    /// Newest first.
    pub(super) reviews: Vec<Review>,
}

#[derive(Debug, Clone)]
pub(super) struct Review {
    pub(super) author: String,
    pub(super) stars: usize,
    pub(super) date: Date,
    pub(super) text: String,
    /// Written by the customer who signs in.
    pub(super) own: bool,
}

impl Product {
    pub(super) fn path(&self) -> String {
        format!("/product/{}", self.id)
    }

    /// The mean of its reviews in tenths of a star, which is all the precision that pages show.
    pub(super) fn rating_tenths(&self) -> Option<usize> {
        let stars: usize = self.reviews.iter().map(|review| review.stars).sum();
        (stars * 10 + self.reviews.len() / 2).checked_div(self.reviews.len())
    }

    pub(super) fn rating(&self) -> String {
        match self.rating_tenths() {
            Some(tenths) => format!("{}.{} stars", tenths / 10, tenths % 10),
            None => "No reviews".to_owned(),
        }
    }

    /// The line under its name in a list.
    pub(super) fn summary(&self) -> String {
        format!("{} · {}{}", self.price, self.rating(), if self.in_stock { "" } else { " · Sold out" })
    }

    pub(super) fn own_review(&self) -> Option<&Review> {
        self.reviews.iter().find(|review| review.own)
    }

    /// Whether every word of the query is in its name, category, department or SKU.
    pub(super) fn matches(&self, query: &str) -> bool {
        matches_search(&format!("{} {} {} {}", self.name, self.category.name, self.department.name, self.sku), query)
    }
}

impl Review {
    pub(super) fn byline(&self) -> String {
        format!("{} from {}, {}", counted(self.stars, "star"), self.author, long_date(self.date))
    }
}
