//! A project's commits, and who made how many.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::IntoResponse;
use axum::routing::get;
use maud::html;
use serde_json::json;

use super::{Reply, Routes, Shared, in_project};
use crate::common::{Page, Params, counted, filter_select, long_date, or_blank};
use crate::gitlab::layout::{avatar, project_page};

const PAGE_SIZE: usize = 30;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(&in_project("commits"), get(commits))
        .route(&in_project("contributors"), get(contributors))
        .route(&in_project("contributors.json"), get(contributor_data))
}

async fn commits(State(live): Shared, Path(at): Path<Params>, Query(query): Query<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let (project, users) = (&visit.projects[id], &visit.users);
    let wanted = query.text("author");
    let found: Vec<_> =
        project.commits.iter().filter(|commit| wanted.is_empty() || users[commit.author].username == wanted).collect();
    let shown = Page::of(&found, PAGE_SIZE, &query);
    let mut authors: Vec<_> =
        project.contributors().into_iter().map(|(user, _)| (&users[user].username, &users[user].name)).collect();
    authors.sort();
    let content = html! {
        h1 { "Commits" }
        form.row { (filter_select("Author", "author", or_blank("Anyone", authors), wanted)) button { "Apply" } }
        p.total { (counted(found.len(), "commit")) }
        @for commit in shown.items {
            @let author = &users[commit.author].name;
            .entry {
                (avatar(author))
                .grow {
                    div { (commit.message) }
                    .muted { (author) " · " (long_date(commit.date)) " · " (commit.hash) }
                }
            }
        }
        (shown.links())
    };
    Ok(project_page(&mut visit, id, "Commits", content))
}

async fn contributors(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let content = html! {
        h1 { "Contributors" }
        div #contributors data-source=(visit.projects[id].url_of("contributors.json")) { "Loading…" }
    };
    Ok(project_page(&mut visit, id, "Contributors", content))
}

async fn contributor_data(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let visit = live.lock();
    let mut contributors = visit.projects[visit.locate(&at)?].contributors();
    let most = contributors.first().map_or(1, |&(_, commits)| commits);
    // By name, so that the first row is not the answer to "who did most?".
    contributors.sort_by_key(|&(user, _)| &visit.users[user].name);
    let rows = contributors.into_iter().map(|(user, commits)| {
        let user = &visit.users[user];
        let percent = commits * 100 / most;
        json!({ "name": user.name, "url": user.url(), "commits": counted(commits, "commit"), "percent": percent })
    });
    Ok(Json(rows.collect::<Vec<_>>()).into_response())
}
