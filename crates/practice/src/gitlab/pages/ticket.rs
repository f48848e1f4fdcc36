//! One issue or merge request: its discussion, and closing, reopening and merging it.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Form};
use maud::{Markup, html};

use super::{Reply, Routes, Shared, in_project};
use crate::common::{Params, Visit, long_date, problems, textarea};
use crate::gitlab::Forge;
use crate::gitlab::layout::{project_page, user_link};
use crate::gitlab::model::{Project, ProjectId, Role};
use crate::gitlab::ticket::{Kind, Status, Ticket};

pub(super) fn routes(kind: Kind) -> Routes {
    Routes::new().route(&in_project(&format!("{}/{{number}}", kind.segment())), get(show).post(respond))
}

async fn show(State(live): Shared, Extension(kind): Extension<Kind>, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let (&Project { id, .. }, ticket) = visit.locate_ticket(&at, kind)?;
    Ok(render(&mut visit, id, &ticket, "", None))
}

/// Adds a comment, changes the status, or both.
async fn respond(
    State(live): Shared,
    Extension(kind): Extension<Kind>,
    Path(at): Path<Params>,
    Form(form): Form<Params>,
) -> Reply {
    let mut visit = live.lock();
    let (project, mut ticket) = visit.locate_ticket(&at, kind)?;
    let (id, url, comment) = (project.id, project.ticket_url(&ticket), form.lines("comment"));
    let status = kind.statuses().iter().copied().find(|status| status.adjective() == form.text("status"));
    let complaint = match status {
        None => comment.is_empty().then_some("Write a comment first."),
        Some(status) => (!may_become(project, &ticket, status)).then_some("This change is not possible."),
    };
    if complaint.is_some() {
        return Ok(render(&mut visit, id, &ticket, comment, complaint));
    }
    let mut done = Vec::from_iter(status.map(|status| format!("The {} is now {}.", kind.noun(), status.adjective())));
    if !comment.is_empty() {
        ticket = ticket.with_comment(comment);
        done.push("Your comment was added.".to_owned());
    }
    match status {
        Some(Status::Merged) => visit.projects[id].merge(ticket),
        _ => visit.projects[id].save(Ticket { status: status.unwrap_or(ticket.status), ..ticket }),
    }
    Ok(visit.redirect(&url, done.join(" ")))
}

fn may_become(project: &Project, ticket: &Ticket, status: Status) -> bool {
    match status {
        Status::Merged => merge_obstacle(project, ticket).is_none(),
        Status::Open | Status::Closed => project.may_edit(ticket) && ![status, Status::Merged].contains(&ticket.status),
    }
}

fn merge_obstacle(project: &Project, request: &Ticket) -> Option<&'static str> {
    match request.status {
        Status::Merged => Some("The changes were merged."),
        Status::Closed => Some("The changes were not merged."),
        Status::Open if request.conflicts => Some("Merging is blocked: the branch has conflicts with main."),
        Status::Open if !project.grants(Role::Maintainer) => Some("Only maintainers and the owner can merge."),
        Status::Open => None,
    }
}

fn render(visit: &mut Visit<Forge>, id: ProjectId, ticket: &Ticket, draft: &str, complaint: Option<&str>) -> Response {
    let project = &visit.projects[id];
    let title = format!("{} {}", ticket.title, ticket.reference());
    let content = html! {
        (problems(complaint.as_slice()))
        .heading {
            div class={ "badge " (ticket.status.adjective()) } { (ticket.status) }
            h1 { (title) }
            @if project.may_edit(ticket) { (controls(project, ticket)) }
        }
        .ticket {
            div {
                .panel {
                    .caption { (user_link(&visit.users[ticket.author])) " opened this on " (long_date(ticket.opened)) }
                    p { @if ticket.description.is_empty() { "No description." } @else { (ticket.description) } }
                }
                @if let Some(branch) = &ticket.branch { (merge_box(project, ticket, branch)) }
                (discussion(visit, ticket, draft))
            }
            (attributes(visit, ticket))
        }
    };
    project_page(visit, id, &title, content)
}

fn controls(project: &Project, ticket: &Ticket) -> Markup {
    let (verb, next) = if ticket.status == Status::Open { ("Close", Status::Closed) } else { ("Reopen", Status::Open) };
    html! {
        a.button href={ (project.ticket_url(ticket)) "/edit" } { "Edit" }
        @if ticket.status != Status::Merged {
            form method="post" data-sends-comment {
                button name="status" value=(next.adjective()) { (verb) " " (ticket.kind.noun()) }
            }
        }
    }
}

fn merge_box(project: &Project, request: &Ticket, branch: &str) -> Markup {
    let obstacle = merge_obstacle(project, request);
    html! {
        .panel.merge {
            .grow { div { "From " (branch) " into main" } .muted { (obstacle.unwrap_or("Ready to merge.")) } }
            @if obstacle.is_none() {
                @let question = format!("Merge {branch} into main? This cannot be undone.");
                form method="post" data-confirm=(question) data-sends-comment {
                    button.primary name="status" value=(Status::Merged.adjective()) { "Merge" }
                }
            }
        }
    }
}

fn discussion(forge: &Forge, ticket: &Ticket, draft: &str) -> Markup {
    html! {
        @if ticket.comments.is_empty() { p.total { "No comments yet." } }
        @for comment in &ticket.comments {
            .panel {
                .caption { (forge.users[comment.author].name) " commented on " (long_date(comment.date)) }
                p { (comment.text) }
            }
        }
        form method="post" {
            (textarea("Add a comment", "comment", draft))
            button.primary { "Comment" }
        }
    }
}

fn attributes(forge: &Forge, ticket: &Ticket) -> Markup {
    let labels = Vec::from_iter(ticket.labels.iter().copied()).join(", ");
    html! {
        aside {
            p { (ticket.kind.handler()) ": " (ticket.handler.map_or("nobody", |user| &forge.users[user].name)) }
            p { "Labels: " @if labels.is_empty() { "none" } @else { (labels) } }
            @if let Some(due) = ticket.due { p { "Due " (long_date(due)) } }
        }
    }
}
