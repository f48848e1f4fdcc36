//! The shop as every episode finds it.

use std::sync::Arc;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::CUSTOMER;
use super::departments::{Category, Department, categories};
use super::model::{Address, Profile, Shop};
use super::order::{CANCEL_REASONS, Delivery, Line, Order, Status};
use super::product::{Product, Review};
use crate::common::{Money, days_ago, persona, pick, rng};

/// Marks the dearer twin of a product, whose name is otherwise the same.
pub(super) const TWIN_SUFFIX: &str = " Plus";

/// What some reviewers add to their verdict: the subject, and two ways to bring it up.
pub(super) const REMARKS: [(&str, [&str; 2]); 3] = [
    ("a late delivery", ["It arrived a week late.", "The courier missed the promised date by days."]),
    ("damaged packaging", ["The box came crushed.", "The packaging was torn open at one end."]),
    ("buying it as a gift", ["I bought it as a gift for my sister.", "It was a birthday present for a friend."]),
];

/// By stars, from one to five.
const VERDICTS: [[&str; 3]; 5] = [
    ["Fell apart within a month.", "Nothing like the description.", "A waste of money."],
    ["Feels cheaper than it looks.", "Usable, but I would not buy it again.", "The finish wore off quickly."],
    ["Does the job and no more.", "Fair for the price.", "Fine, though smaller than I expected."],
    ["Well made and easy to use.", "Good value, with one or two rough edges.", "I use it most days."],
    ["The best I have owned.", "Still like new after months of use.", "Exactly what I was looking for."],
];

const ADDRESSES: [[&str; 4]; 5] = [
    ["Home", "14 Tansy Lane", "Wexcombe Falls", "40712"],
    ["Old office", "220 Foundry Row", "Port Ansel", "40955"],
    ["Office", "85 Ledger Street", "Port Ansel", "40958"],
    ["Cabin", "3 Pinecone Track", "Upper Dunmarrow", "41380"],
    ["Studio", "61 Kiln Yard", "Wexcombe Falls", "40719"],
];

const ORDERS: u32 = 40;
const NEWEST_ORDER: u32 = 10_440;
/// How many products the customer buys again and again. Each order starts with one of them.
pub(super) const STAPLES: usize = 7;

pub(super) fn shop() -> Shop {
    let mut rng = rng(1000);
    let mut products = Vec::new();
    for (department, category) in categories() {
        let range = product_range(&mut rng, department, category, products.len() as u32 + 1);
        products.extend(range.into_iter().map(Arc::new));
    }
    // Without twins, a name in the cart, the wish list or an order is never part of another name.
    let (mut available, sold_out): (Vec<_>, Vec<_>) = products
        .iter()
        .filter(|product| !product.name.ends_with(TWIN_SUFFIX) && twin_of(&products, product).is_none())
        .cloned()
        .partition(|product| product.in_stock);
    available.shuffle(&mut rng);
    let deal = available.remove(0);
    let cart = available.drain(..2).zip(1..).map(|(product, quantity)| Line { product, quantity }).collect();
    let mut wish_list: Vec<_> = available.drain(..4).chain(sold_out.into_iter().step_by(9).take(2)).collect();
    wish_list.shuffle(&mut rng);
    let addresses: Vec<_> = (1..).zip(ADDRESSES).map(|(id, fields)| Address::new(id, fields)).collect();
    let orders = orders(&mut rng, &available, &addresses);
    let email = format!("{}@example.com", CUSTOMER.username);
    let profile = Profile { name: persona(0), email, points: rng.random_range(300..900), newsletter: false };
    Shop {
        products,
        deal,
        profile,
        cart,
        wish_list,
        addresses,
        default_address: 1,
        last_address_id: ADDRESSES.len() as u32,
        orders,
        messages: Vec::new(),
    }
}

pub(super) fn twin_of<'a>(products: &'a [Arc<Product>], product: &Product) -> Option<&'a Arc<Product>> {
    let mut neighbours = products.iter().filter(|other| std::ptr::eq(other.category, product.category));
    neighbours.find(|other| other.name.strip_suffix(TWIN_SUFFIX) == Some(&product.name))
}

/// A category's products, no two at the same price: each kind from each brand, and two twins.
fn product_range(
    rng: &mut ChaCha8Rng,
    department: &'static Department,
    category: &'static Category,
    first_id: u32,
) -> Vec<Product> {
    let mut models: Vec<(&str, String)> = department
        .brands
        .into_iter()
        .flat_map(|brand| category.kinds.map(|kind| (brand, format!("{brand} {kind}"))))
        .collect();
    models.shuffle(rng);
    let mut range: Vec<Product> = Vec::new();
    let originals = models.len();
    for (index, id) in (0..originals + 2).zip(first_id..) {
        let (brand, name) = &models[index % originals];
        let (name, dollars) = match index.checked_sub(originals) {
            Some(original) => (format!("{name}{TWIN_SUFFIX}"), range[original].price.0 / 100 + rng.random_range(3..12)),
            None => (name.clone(), category.typical_dollars * rng.random_range(45..170) / 100),
        };
        let mut price = Money(dollars * 100 + pick(rng, &[25, 49, 75, 95, 99]));
        while range.iter().any(|other| other.price == price) {
            price.0 += 100;
        }
        range.push(Product {
            id,
            name,
            sku: format!("{}-{}", brand[..3].to_uppercase(), 1000 + id * 4271 % 9000),
            brand,
            department,
            category,
            price,
            warranty_months: *pick(rng, &[6, 12, 18, 24, 36, 48]),
            in_stock: index >= originals || rng.random_range(0..9) > 0,
            sponsored: index == originals,
            reviews: reviews(rng),
        });
    }
    range
}

fn reviews(rng: &mut ChaCha8Rng) -> Vec<Review> {
    let usual_stars: usize = rng.random_range(3..=5);
    let first_author: usize = rng.random_range(1..300);
    let mut age = 0;
    (0..rng.random_range(0..=11usize))
        .map(|index| {
            let stars = (usual_stars + rng.random_range(0..=1usize)).saturating_sub(*pick(rng, &[0, 0, 1, 1, 3]));
            let stars = stars.clamp(1, 5);
            // Neighbours never share a verdict: the observation drops text that repeats the line before.
            let mut text = VERDICTS[stars - 1][index % 3].to_owned();
            if rng.random_bool(0.55) {
                let (_, wordings) = pick(rng, &REMARKS);
                text = format!("{text} {}", pick(rng, wordings));
            }
            age += rng.random_range(3..60);
            Review { author: persona(first_author + index * 9), stars, date: days_ago(age), text, own: false }
        })
        .collect()
}

fn orders(rng: &mut ChaCha8Rng, products: &[Arc<Product>], addresses: &[Address]) -> Vec<Order> {
    let (staples, others) = products.split_at(STAPLES);
    let mut others = others.iter();
    let mut age = 0;
    (0..ORDERS)
        .zip(staples.iter().cycle())
        .map(|(index, staple)| {
            age += if index < 6 { rng.random_range(1..3) } else { rng.random_range(5..12) };
            let status = match index {
                _ if index % 5 == 2 => Status::Cancelled,
                0..=3 => Status::Processing,
                4..=5 => Status::Shipped,
                _ => Status::Delivered,
            };
            let mut lines = vec![Line { product: Arc::clone(staple), quantity: rng.random_range(1..=3) }];
            let extras = others.by_ref().take(rng.random_range(0..=2));
            lines.extend(extras.map(|product| Line { product: Arc::clone(product), quantity: 1 }));
            Order {
                id: NEWEST_ORDER - index,
                date: days_ago(age),
                status,
                cancel_reason: (status == Status::Cancelled).then(|| *pick(rng, &CANCEL_REASONS)),
                lines,
                delivery: if rng.random_bool(0.25) { Delivery::Express } else { Delivery::Standard },
                address: pick(rng, addresses).postal(),
                discounted: rng.random_bool(0.15),
            }
        })
        .collect()
}
