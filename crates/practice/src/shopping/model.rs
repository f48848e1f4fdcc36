//! The shop's state, and the changes that its customer can make.

use std::sync::Arc;

use super::order::{Delivery, Line, Order, Status};
use super::product::{Product, Review};
use crate::common::TODAY;

/// The most that the cart holds of one product.
pub(super) const MAX_QUANTITY: u32 = 20;
pub(super) const MESSAGE_TOPICS: [&str; 4] = ["General question", "Late delivery", "Return or refund", "Billing"];

#[derive(Clone)]
pub(crate) struct Shop {
    pub(super) products: Vec<Arc<Product>>,
    pub(super) deal: Arc<Product>,
    pub(super) profile: Profile,
    pub(super) cart: Vec<Line>,
    pub(super) wish_list: Vec<Arc<Product>>,
    pub(super) addresses: Vec<Address>,
    pub(super) default_address: u32,
    /// Ids are not used twice, or a button on an old page could reach another address.
    pub(super) last_address_id: u32,
    /// Newest first.
    pub(super) orders: Vec<Order>,
    pub(super) messages: Vec<Message>,
}

#[derive(Clone)]
pub(super) struct Profile {
    pub(super) name: String,
    pub(super) email: String,
    pub(super) points: u32,
    pub(super) newsletter: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Address {
    pub(super) id: u32,
    pub(super) label: String,
    pub(super) street: String,
    pub(super) city: String,
    pub(super) postcode: String,
}

#[derive(Clone)]
pub(super) struct Message {
    pub(super) topic: &'static str,
    pub(super) order: Option<u32>,
    pub(super) text: String,
}

impl Address {
    pub(super) fn new(id: u32, [label, street, city, postcode]: [&str; 4]) -> Self {
        Self { id, label: label.into(), street: street.into(), city: city.into(), postcode: postcode.into() }
    }

    pub(super) fn postal(&self) -> String {
        format!("{}, {} {}", self.street, self.city, self.postcode)
    }

    pub(super) fn summary(&self) -> String {
        format!("{}: {}", self.label, self.postal())
    }
}

impl Shop {
    pub(super) fn product(&self, id: u32) -> Option<Arc<Product>> {
        self.products.iter().find(|product| product.id == id).cloned()
    }

    pub(super) fn order(&self, id: u32) -> Option<&Order> {
        self.orders.iter().find(|order| order.id == id)
    }

    pub(super) fn address(&self, id: u32) -> Option<&Address> {
        self.addresses.iter().find(|address| address.id == id)
    }

    pub(super) fn quantity_in_cart(&self, product: &Product) -> u32 {
        self.cart.iter().find(|line| line.product.id == product.id).map_or(0, |line| line.quantity)
    }

    /// A quantity of 0 takes the product out of the cart.
    pub(super) fn set_quantity(&mut self, product: &Arc<Product>, quantity: u32) {
        match self.cart.iter_mut().find(|line| line.product.id == product.id) {
            Some(line) => line.quantity = quantity,
            None => self.cart.push(Line { product: Arc::clone(product), quantity }),
        }
        self.cart.retain(|line| line.quantity > 0);
    }

    /// Whether this many more stay within [`MAX_QUANTITY`].
    pub(super) fn has_room_for(&self, product: &Product, quantity: u32) -> bool {
        self.quantity_in_cart(product).saturating_add(quantity) <= MAX_QUANTITY
    }

    pub(super) fn add_to_cart(&mut self, product: &Arc<Product>, quantity: u32) {
        self.set_quantity(product, self.quantity_in_cart(product) + quantity);
    }

    pub(super) fn reorder(&mut self, order: &Order) {
        for line in &order.lines {
            self.add_to_cart(&line.product, line.quantity);
        }
    }

    pub(super) fn wishes_for(&self, product: &Product) -> bool {
        self.wish_list.iter().any(|wished| wished.id == product.id)
    }

    pub(super) fn add_wish(&mut self, product: &Arc<Product>) {
        if !self.wishes_for(product) {
            self.wish_list.push(Arc::clone(product));
        }
    }

    pub(super) fn remove_wish(&mut self, product: &Product) {
        self.wish_list.retain(|wished| wished.id != product.id);
    }

    pub(super) fn move_wish_to_cart(&mut self, product: &Arc<Product>) {
        self.remove_wish(product);
        self.add_to_cart(product, 1);
    }

    /// A customer has one review of a product, so a second replaces the first.
    pub(super) fn write_review(&mut self, product: u32, stars: usize, text: &str) {
        let review = Review { author: self.profile.name.clone(), stars, date: TODAY, text: text.to_owned(), own: true };
        if let Some(product) = self.products.iter_mut().find(|candidate| candidate.id == product) {
            let reviews = &mut Arc::make_mut(product).reviews;
            reviews.retain(|review| !review.own);
            reviews.insert(0, review);
        }
    }

    pub(super) fn next_address_id(&self) -> u32 {
        self.last_address_id + 1
    }

    /// Replaces the address with the same id, or adds it.
    pub(super) fn save_address(&mut self, address: Address) {
        self.last_address_id = self.last_address_id.max(address.id);
        match self.addresses.iter_mut().find(|saved| saved.id == address.id) {
            Some(saved) => *saved = address,
            None => self.addresses.push(address),
        }
    }

    pub(super) fn delete_address(&mut self, id: u32) {
        self.addresses.retain(|address| address.id != id);
    }

    /// The order that the cart would become.
    pub(super) fn draft_order(&self, address: &Address, delivery: Delivery, discounted: bool) -> Order {
        Order {
            id: self.orders.first().map_or(1, |newest| newest.id + 1),
            date: TODAY,
            status: Status::Processing,
            cancel_reason: None,
            lines: self.cart.clone(),
            delivery,
            address: address.postal(),
            discounted,
        }
    }

    /// Turns the cart into an order, and returns its path.
    pub(super) fn place_order(&mut self, address: &Address, delivery: Delivery, discounted: bool) -> String {
        let order = self.draft_order(address, delivery, discounted);
        self.cart.clear();
        let path = order.path();
        self.orders.insert(0, order);
        path
    }

    pub(super) fn cancel_order(&mut self, id: u32, reason: &'static str) {
        if let Some(order) = self.orders.iter_mut().find(|order| order.id == id) {
            order.status = Status::Cancelled;
            order.cancel_reason = Some(reason);
        }
    }
}
