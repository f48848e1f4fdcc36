//! The review grid, and the page where a review is moderated.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Form, Router};
use maud::{Markup, html};
use strum::VariantNames;

use super::grid::{Column, Filter, Grid, Value};
use super::layout::{self, detail};
use super::model::{Review, ReviewStatus, Store};
use crate::common::{Live, NotFound, Params, STALE, is_stale, long_date, version_field};

static GRID: Grid<Review> = Grid {
    title: "Reviews",
    path: "/reviews",
    add: None,
    rows: |store| &store.reviews,
    id: |review| review.id,
    search_hint: "Product, author or words in the review",
    keywords: |store, review| {
        let (product, author) = (store.reviewed(review), store.author(review));
        format!("#{} {} {} {} {}", review.id, product.name, author.name, review.title, review.text)
    },
    columns: &[
        Column::new("Review", |_, review| Value::Id(review.id)),
        Column::new("Product", |store, review| Value::Text(store.reviewed(review).name.clone())),
        Column::new("Title", |_, review| Value::Text(review.title.to_owned())),
        Column::new("Author", |store, review| Value::Text(store.author(review).name.clone())),
        Column::filtered("Stars", Filter::OneOf(&["1", "2", "3", "4", "5"]), |_, review| Value::Count(review.stars)),
        Column::filtered("Status", Filter::OneOf(ReviewStatus::VARIANTS), |_, review| {
            Value::Status(review.status.to_string())
        }),
    ],
};

pub(super) fn routes() -> Router<Live<Store>> {
    Router::new()
        .route("/reviews", GRID.route())
        .route("/reviews/{id}", get(show))
        .route("/reviews/{id}/approve", post(|live, id, form| moderate(live, id, form, Some(ReviewStatus::Approved))))
        .route("/reviews/{id}/reject", post(|live, id, form| moderate(live, id, form, Some(ReviewStatus::Rejected))))
        .route("/reviews/{id}/delete", post(|live, id, form| moderate(live, id, form, None)))
}

async fn show(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let mut visit = live.lock();
    let review = visit.reviews.iter().find(|review| review.id == id).ok_or(NotFound)?;
    let (product, author) = (visit.reviewed(review), visit.author(review));
    let button = |label: &str, question: Option<&str>| {
        html! {
            form method="post" action={ "/reviews/" (id) "/" (label.to_lowercase()) } data-confirm=[question] {
                (version_field(review.status.to_string()))
                button { (label) }
            }
        }
    };
    let actions = html! {
        @if review.status != ReviewStatus::Approved { (button("Approve", None)) }
        @if review.status != ReviewStatus::Rejected { (button("Reject", None)) }
        (button("Delete", Some("Delete this review? This cannot be undone.")))
    };
    let content = html! {
        div.split {
            div.card {
                h2 { (review.title) }
                div.stars aria-hidden="true" { ("★".repeat(review.stars as usize)) }
                p { (review.text) }
            }
            div.card {
                (detail("Status", review.status))
                (detail("Stars", format!("{} of 5", review.stars)))
                (detail("Written", long_date(review.date)))
                p.detail { "Product: " a href={ "/products/" (product.id) } { (product.name) } }
                p.detail { "Author: " a href={ "/customers/" (author.id) } { (author.name) } }
            }
        }
    };
    Ok(layout::page_with_actions(&mut visit, &format!("Review #{id}"), actions, content))
}

/// With no verdict, the review is deleted.
async fn moderate(
    State(live): State<Live<Store>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
    verdict: Option<ReviewStatus>,
) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let review = visit.review_mut(id).ok_or(NotFound)?;
    if is_stale(&form, review.status.to_string()) {
        return Ok(visit.refuse(&format!("/reviews/{id}"), STALE));
    }
    match verdict {
        Some(verdict) => review.status = verdict,
        None => visit.reviews.retain(|review| review.id != id),
    }
    let done = verdict.map_or("deleted".to_owned(), |verdict| verdict.to_string().to_lowercase());
    Ok(visit.redirect("/reviews", format!("Review #{id} was {done}.")))
}
