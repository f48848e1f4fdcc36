//! A product's page, its reviews and the form for writing one.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use crate::common::{
    Live, NotFound, Params, STALE, Visit, counted, field, is_stale, problems, textarea, version_field,
};
use crate::shopping::Shop;
use crate::shopping::departments::listing_path;
use crate::shopping::layout::{SignedIn, account_page, picture, post_button, storefront};
use crate::shopping::model::MAX_QUANTITY;
use crate::shopping::product::Product;

pub(super) async fn show(
    State(live): State<Live<Shop>>,
    visitor: SignedIn,
    Path(id): Path<u32>,
) -> Result<Markup, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    Ok(product_page(&mut shop, visitor, &product, "1", &[]))
}

pub(super) async fn add_to_cart(
    State(live): State<Live<Shop>>,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    let complaint = match form.parse::<u32>("quantity") {
        _ if !product.in_stock => "This product is sold out.".to_owned(),
        None | Some(0) => "The quantity must be a whole number, 1 or more.".to_owned(),
        Some(quantity) if !shop.has_room_for(&product, quantity) => {
            format!("The cart holds at most {MAX_QUANTITY} of one product.")
        }
        Some(quantity) => {
            shop.add_to_cart(&product, quantity);
            return Ok(shop.redirect("/cart", format!("Added {quantity} × {} to your cart.", product.name)));
        }
    };
    Ok(product_page(&mut shop, SignedIn(true), &product, form.text("quantity"), &[complaint]).into_response())
}

fn product_page(
    shop: &mut Visit<Shop>,
    visitor: SignedIn,
    product: &Product,
    quantity: &str,
    complaints: &[String],
) -> Markup {
    let content = html! {
        (problems(complaints))
        .card.product {
            (picture(product))
            div {
                h1 { (product.name) }
                p.price { (product.summary()) }
                p { (product.category.blurb) }
                p.muted { (format!("SKU {} · {}-month warranty", product.sku, product.warranty_months)) }
                .row {
                    @if product.in_stock {
                        form.row method="post" novalidate role="none" {
                            (field("Quantity", "number", "quantity", quantity))
                            button.primary { "Add to cart" }
                        }
                    }
                    (post_button(&format!("/wishlist/{}/add", product.id), "Add to wish list"))
                }
                p { a href=(listing_path(product.category.name)) { (format!("More in {}", product.category.name)) } }
            }
        }
        .actions {
            @if !product.reviews.is_empty() {
                button data-load=(format!("{}/reviews", product.path())) {
                    (format!("Show {}", counted(product.reviews.len(), "review")))
                }
            }
            a href=(format!("/review/{}", product.id)) { "Write a review" }
        }
        #reviews {}
    };
    storefront(shop, visitor, &product.name, content)
}

/// The fragment that the product's page fetches.
pub(super) async fn reviews(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Markup, NotFound> {
    let product = live.lock().product(id).ok_or(NotFound)?;
    Ok(html! { @for review in &product.reviews { .review { h3 { (review.byline()) } p { (review.text) } } } })
}

pub(super) async fn review_form(State(live): State<Live<Shop>>, Path(id): Path<u32>) -> Result<Markup, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    let (stars, text) = product.own_review().map(|review| (review.stars, review.text.as_str())).unzip();
    Ok(review_page(&mut shop, &product, stars, text.unwrap_or_default(), &[]))
}

pub(super) async fn submit_review(
    State(live): State<Live<Shop>>,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut shop = live.lock();
    let product = shop.product(id).ok_or(NotFound)?;
    if is_stale(&form, product.own_review()) {
        return Ok(shop.refuse(&format!("/review/{id}"), STALE));
    }
    let stars = form.parse("stars").filter(|stars| (1..=5).contains(stars));
    let text = form.text("text");
    let complaint = match stars {
        None => "Choose a rating.",
        Some(_) if text.is_empty() => "Write a few words about the product.",
        Some(stars) => {
            shop.write_review(id, stars, text);
            return Ok(shop.redirect(&product.path(), "Your review is published."));
        }
    };
    Ok(review_page(&mut shop, &product, stars, text, &[complaint]).into_response())
}

fn review_page(
    shop: &mut Visit<Shop>,
    product: &Product,
    chosen: Option<usize>,
    text: &str,
    complaints: &[&str],
) -> Markup {
    let content = html! {
        (problems(complaints))
        form.card method="post" {
            (version_field(product.own_review()))
            fieldset.row {
                legend { "Rating" }
                @for stars in 1..=5 {
                    label.choice {
                        input type="radio" name="stars" value=(stars) checked[chosen == Some(stars)];
                        (counted(stars, "star"))
                    }
                }
            }
            (textarea("Your review", "text", text))
            button.primary { "Submit review" }
        }
    };
    account_page(shop, &format!("Review {}", product.name), content)
}
