//! Profiles, and the user search behind the invitation's suggestions.

use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use axum::{Form, Json};
use maud::html;
use serde_json::{Value, json};

use super::{Reply, Routes, Shared, project_lists};
use crate::common::{NotFound, Params, STALE, Visit, field, is_stale, matches_unfinished, problems, version_field};
use crate::gitlab::Forge;
use crate::gitlab::layout::{avatar, page};
use crate::gitlab::model::ME;

const SUGGESTIONS: usize = 5;
const LONGEST_TEXT: usize = 80;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/users/{username}", get(profile))
        .route("/profile", get(edit).post(save))
        .route("/autocomplete/users", get(suggest))
}

async fn profile(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.user_named(at.text("username")).ok_or(NotFound)?;
    let user = visit.users[id].clone();
    let content = html! {
        .heading {
            (avatar(&user.name))
            h1 { (user.name) }
            @if id == ME { a.button href="/profile" { "Edit profile" } }
        }
        p.total { "@" (user.username) }
        @if !user.location.is_empty() { div { "Location: " (user.location) } }
        @if !user.status.is_empty() { div { "Status: " (user.status) } }
        h2 { "Projects" }
        (project_lists::list(visit.ranked(|project| project.owner == id)))
    };
    Ok(page(&mut visit, &user.name, content))
}

async fn edit(State(live): Shared) -> Response {
    let mut visit = live.lock();
    let me = visit.users[ME].clone();
    profile_form(&mut visit, &me.status, &me.location, None)
}

async fn save(State(live): Shared, Form(form): Form<Params>) -> Response {
    let mut visit = live.lock();
    if is_stale(&form, editable(&visit)) {
        return visit.refuse("/profile", STALE);
    }
    let (status, location) = (form.text("status"), form.text("location"));
    if [status, location].iter().any(|text| text.chars().count() > LONGEST_TEXT) {
        let complaint = format!("Keep each field to {LONGEST_TEXT} characters.");
        return profile_form(&mut visit, status, location, Some(&complaint));
    }
    let me = &mut visit.users[ME];
    me.status = status.to_owned();
    me.location = location.to_owned();
    let url = me.url();
    visit.redirect(&url, "Your profile was updated.")
}

fn editable(forge: &Forge) -> [&str; 2] {
    [&forge.users[ME].status, &forge.users[ME].location]
}

fn profile_form(visit: &mut Visit<Forge>, status: &str, location: &str, complaint: Option<&str>) -> Response {
    let content = html! {
        h1 { "Edit profile" }
        (problems(complaint.as_slice()))
        form method="post" {
            (version_field(editable(visit)))
            (field("Status", "text", "status", status))
            (field("Location", "text", "location", location))
            button.primary { "Update profile" }
        }
    };
    page(visit, "Edit profile", content)
}

/// The newest accounts come first, which puts a namesake above the person usually meant.
async fn suggest(State(live): Shared, Query(query): Query<Params>) -> Json<Vec<Value>> {
    let visit = live.lock();
    let search = query.text("q");
    let found =
        visit.users.iter().rev().filter(|user| {
            !search.is_empty() && matches_unfinished(&format!("{} @{}", user.name, user.username), search)
        });
    Json(found.take(SUGGESTIONS).map(|user| json!({ "name": user.name, "username": user.username })).collect())
}
