//! Lists of projects: the visitor's own, their starred ones, and all of them.

use axum::extract::{Query, State};
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};

use super::{Routes, Shared};
use crate::common::{Page, Params, counted, filter_select, matches_search, or_blank, select};
use crate::gitlab::catalogue::{FEATURED, LANGUAGES};
use crate::gitlab::layout::{avatar, page};
use crate::gitlab::model::{ME, Project, Role, Visibility};

const PAGE_SIZE: usize = 10;

pub(super) fn routes() -> Routes {
    Routes::new().route("/", get(mine)).route("/starred", get(starred)).route("/explore", get(explore))
}

async fn mine(State(live): Shared) -> Response {
    let mut visit = live.lock();
    let content = html! {
        .heading { h1 { "Your projects" } a.button.primary href="/projects/new" { "New project" } }
        (list(visit.projects.iter().filter(|project| project.grants(Role::Guest))))
    };
    page(&mut visit, "Your projects", content)
}

async fn starred(State(live): Shared) -> Response {
    let mut visit = live.lock();
    let content = html! { h1 { "Starred projects" } (list(visit.ranked(|project| project.starred))) };
    page(&mut visit, "Starred projects", content)
}

async fn explore(State(live): Shared, Query(query): Query<Params>) -> Response {
    let mut visit = live.lock();
    let (search, language) = (query.text("q"), query.text("language"));
    let mut found = visit.ranked(|project| {
        matches_search(&format!("{} {}", project.path, project.description), search)
            && (language.is_empty() || project.language == Some(language))
    });
    if query.text("sort") == "name" {
        found.sort_by_key(|&project| (&project.name, &project.path));
    }
    let shown = Page::of(&found, PAGE_SIZE, &query);
    let title = if search.is_empty() { "Explore projects".to_owned() } else { format!("Projects matching {search}") };
    let content = html! {
        h1 { (title) }
        form.row {
            input type="hidden" name="q" value=(search);
            (filter_select("Language", "language", or_blank("Any", LANGUAGES.map(|name| (name, name))), language))
            (select("Sort by", "sort", [("stars", "Most stars"), ("name", "Name")], query.text("sort")))
            button { "Apply" }
        }
        p.total { (counted(found.len(), "project")) }
        @if search.is_empty() { (entry(&visit.projects[FEATURED], true)) }
        (list(shown.items.iter().copied()))
        (shown.links())
    };
    page(&mut visit, &title, content)
}

pub(super) fn list<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Markup {
    let mut projects = projects.into_iter().peekable();
    html! {
        @if projects.peek().is_none() { p { "No projects found." } }
        @for project in projects { (entry(project, false)) }
    }
}

fn entry(project: &Project, featured: bool) -> Markup {
    let details = [
        project.forked_from.map(|_| "Fork".to_owned()),
        (project.visibility == Visibility::Private).then(|| "Private".to_owned()),
        project.language.map(str::to_owned),
        Some(counted(project.stars(), "star")),
    ];
    html! {
        .entry.featured[featured] {
            (avatar(&project.name))
            .grow { a href=(project.url()) { (project.path) } .muted { (project.description) } }
            @if featured { .badge { "Featured" } }
            @if let Some(role) = project.members.get(&ME) { .badge { (role) } }
            .muted { (details.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
        }
    }
}
