//! The review grid, and the page where a review is moderated.

use axum::Router;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};
use strum::VariantNames;

use super::grid::{Column, Filter, Grid, Value};
use super::layout::{self, detail};
use super::model::{Review, ReviewStatus, Store};
use crate::common::{Live, NotFound, long_date};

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
        .route("/reviews/{id}/approve", post(|live, id| moderate(live, id, ReviewStatus::Approved)))
        .route("/reviews/{id}/reject", post(|live, id| moderate(live, id, ReviewStatus::Rejected)))
        .route("/reviews/{id}/delete", post(delete))
}

async fn show(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let mut visit = live.lock();
    let review = visit.reviews.iter().find(|review| review.id == id).ok_or(NotFound)?;
    let (product, author) = (visit.reviewed(review), visit.author(review));
    let path = |action| format!("/reviews/{id}/{action}");
    let actions = html! {
        @if review.status != ReviewStatus::Approved { (post_button("Approve", &path("approve"), None)) }
        @if review.status != ReviewStatus::Rejected { (post_button("Reject", &path("reject"), None)) }
        (post_button("Delete", &path("delete"), Some("Delete this review? This cannot be undone.")))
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

/// A button that posts to `path`, after the visitor has confirmed `question`, if there is one.
fn post_button(label: &str, path: &str, question: Option<&str>) -> Markup {
    html! { form method="post" action=(path) data-confirm=[question] { button { (label) } } }
}

async fn moderate(
    State(live): State<Live<Store>>,
    Path(id): Path<usize>,
    verdict: ReviewStatus,
) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    visit.review_mut(id).ok_or(NotFound)?.status = verdict;
    Ok(visit.redirect("/reviews", format!("Review #{id} was {}.", verdict.to_string().to_lowercase())))
}

async fn delete(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let position = visit.reviews.iter().position(|review| review.id == id).ok_or(NotFound)?;
    visit.reviews.remove(position);
    Ok(visit.redirect("/reviews", format!("Review #{id} was deleted.")))
}
