//! The header, and the small parts that several pages show.

use axum::Json;
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::Site;
use crate::common::{Visit, document};
use crate::reddit::Board;
use crate::reddit::model::{ME, Score, Vote, user_path};

pub(super) fn page(site: &mut Visit<Board>, title: &str, content: Markup) -> Markup {
    page_with_query(site, title, "", content)
}

/// A page whose search box holds `query`.
pub(super) fn page_with_query(site: &mut Visit<Board>, title: &str, query: &str, content: Markup) -> Markup {
    let body = html! {
        header.topbar {
            svg aria-hidden="true" width="24" height="28" viewBox="0 0 24 28" {
                path fill="#ffd9a0" d="M12 0c2 7 10 10 10 18a10 10 0 0 1-20 0c0-4 2-6 4-8 0 3 1 4 2 4C8 9 9 4 12 0z" {}
            }
            a.brand href="/" { (Board::BRAND) }
            a href="/forums" { "Forums" }
            a href="/all" { "All posts" }
            form.grow action="/search" {
                input type="search" name="q" value=(query) aria-label="Search" placeholder="Search" autocomplete="off";
            }
            a href="/submit" { "Submit" }
            .menu {
                button type="button" aria-haspopup="true" { (ME) }
                div {
                    a href=(user_path(ME)) { "My profile" }
                    a href="/saved" { "Saved posts" }
                    a href="/settings" { "Edit profile" }
                    a href="/logout" { "Sign out" }
                }
            }
        }
        main { (site.take_flash()) (content) }
    };
    document(&format!("{title} - {}", Board::BRAND), body)
}

pub(super) fn with_sidebar(content: Markup, sidebar: Markup) -> Markup {
    html! { .columns { div { (content) } aside.card { (sidebar) } } }
}

pub(super) fn user_link(name: &str) -> Markup {
    html! { a href=(user_path(name)) { (name) } }
}

pub(super) fn forum_link(name: &str) -> Markup {
    html! { a href=(format!("/f/{name}")) { (format!("f/{name}")) } }
}

pub(super) fn tab(label: &str, href: &str, current: bool) -> Markup {
    html! { a href=(href) aria-current=[current.then_some("page")] { (label) } }
}

/// The points between two arrows. `suffix` ends the arrows' names, as in "Upvote comment by teal-heron".
pub(super) fn votes(score: Score, action: &str, suffix: &str) -> Markup {
    let arrow = |vote: Vote| {
        let pressed = (score.mine == Some(vote)).to_string();
        html! { button type="button" value=(vote) aria-label=(format!("{vote}{suffix}")) aria-pressed=(pressed) {} }
    };
    html! { .votes data-action=(action) { (arrow(Vote::Upvote)) span { (score) } (arrow(Vote::Downvote)) } }
}

/// Casts a vote or takes it back, and tells the script what [`votes`] should now show.
pub(super) fn cast(score: &mut Score, vote: Option<Vote>) -> Json<Value> {
    score.mine = vote;
    Json(json!({ "points": score.to_string(), "vote": score.mine.map(|vote| vote.to_string()) }))
}

/// A button that asks before it deletes the `noun`.
pub(super) fn delete_button(action: &str, noun: &str) -> Markup {
    html! {
        form method="post" action=(action) data-confirm=(format!("Delete this {noun}? This cannot be undone.")) {
            button.plain { (format!("Delete {noun}")) }
        }
    }
}
