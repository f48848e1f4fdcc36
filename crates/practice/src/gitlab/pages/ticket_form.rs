//! The form that opens or edits an issue or a merge request.

use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Form};
use maud::html;

use super::{Reply, Routes, Shared, in_project};
use crate::common::{
    NotFound, Params, STALE, Visit, complaints, field, is_stale, or_blank, parse_date, problems, select, textarea,
    version_field,
};
use crate::gitlab::Forge;
use crate::gitlab::layout::project_page;
use crate::gitlab::model::{Project, ProjectId, Role, UserId};
use crate::gitlab::ticket::{Kind, LABELS, Ticket};

pub(super) fn routes(kind: Kind) -> Routes {
    let list = in_project(kind.segment());
    Routes::new()
        .route(&format!("{list}/new"), get(show).post(save))
        .route(&format!("{list}/{{number}}/edit"), get(show).post(save))
}

/// The ticket that the form is about: the one that the path names, or else a blank one.
fn subject(forge: &Forge, at: &Params, kind: Kind) -> Result<(ProjectId, Ticket), NotFound> {
    if !at.text("number").is_empty() {
        let (project, ticket) = forge.locate_ticket(at, kind)?;
        return project.may_edit(&ticket).then_some((project.id, ticket)).ok_or(NotFound);
    }
    let id = match kind {
        Kind::Issue => forge.locate(at)?,
        Kind::MergeRequest => forge.locate_as(at, Role::Developer)?,
    };
    Ok((id, forge.projects[id].draft(kind)))
}

fn is_new(project: &Project, ticket: &Ticket) -> bool {
    ticket.number > project.tickets(ticket.kind).len()
}

/// The members, and whoever has the ticket now even if they have left.
fn candidates(project: &Project, ticket: &Ticket) -> impl Iterator<Item = UserId> {
    project.members.keys().copied().chain(ticket.handler.filter(|user| !project.members.contains_key(user)))
}

fn editable(forge: &Forge, ticket: &Ticket) -> Params {
    let form = Params::default()
        .with("title", &ticket.title)
        .with("description", &ticket.description)
        .with("assignee", ticket.handler.map_or("", |user| &forge.users[user].username))
        .with("due", ticket.due.map(|date| date.to_string()).unwrap_or_default());
    ticket.labels.iter().fold(form, |form, label| form.with(label, "on"))
}

async fn show(State(live): Shared, Extension(kind): Extension<Kind>, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let (id, ticket) = subject(&visit, &at, kind)?;
    let form = editable(&visit, &ticket);
    Ok(render(&mut visit, id, &ticket, &form, &[]))
}

async fn save(
    State(live): Shared,
    Extension(kind): Extension<Kind>,
    Path(at): Path<Params>,
    Form(form): Form<Params>,
) -> Reply {
    let mut visit = live.lock();
    let (id, ticket) = subject(&visit, &at, kind)?;
    let project = &visit.projects[id];
    let url = project.ticket_url(&ticket);
    let message = format!("The {} was {}.", kind.noun(), if is_new(project, &ticket) { "created" } else { "updated" });
    match filled_in(&visit, project, &ticket, &form) {
        _ if is_stale(&form, editable(&visit, &ticket)) => Ok(visit.refuse(&format!("{url}/edit"), STALE)),
        Ok(changed) => {
            visit.projects[id].save(changed);
            Ok(visit.redirect(&url, message))
        }
        Err(complaints) => Ok(render(&mut visit, id, &ticket, &form, &complaints)),
    }
}

fn filled_in(forge: &Forge, project: &Project, old: &Ticket, form: &Params) -> Result<Ticket, Vec<&'static str>> {
    let mut ticket = Ticket {
        title: form.text("title").to_owned(),
        description: form.lines("description").to_owned(),
        labels: LABELS.into_iter().filter(|label| form.text(label) == "on").collect(),
        handler: candidates(project, old).find(|&user| forge.users[user].username == form.text("assignee")),
        due: parse_date(form.text("due")),
        ..old.clone()
    };
    let needs_branch = old.kind == Kind::MergeRequest && is_new(project, old);
    if needs_branch {
        ticket.branch = project.spare_branches.iter().find(|branch| *branch == form.text("branch")).cloned();
    }
    let checks = [
        (needs_branch && ticket.branch.is_none(), "Choose a source branch."),
        (ticket.title.is_empty(), "Enter a title."),
        (ticket.handler.is_none() && !form.text("assignee").is_empty(), "Choose a member of this project."),
        (ticket.due.is_none() && !form.text("due").is_empty(), "Enter a valid due date, with a four-digit year."),
    ];
    let complaints = complaints(checks);
    if complaints.is_empty() { Ok(ticket) } else { Err(complaints) }
}

fn render(visit: &mut Visit<Forge>, id: ProjectId, ticket: &Ticket, form: &Params, complaints: &[&str]) -> Response {
    let project = &visit.projects[id];
    let (kind, is_new) = (ticket.kind, is_new(project, ticket));
    let title =
        if is_new { format!("New {}", kind.noun()) } else { format!("Edit {} {}", kind.noun(), ticket.reference()) };
    let people = candidates(project, ticket).map(|user| (&visit.users[user].username, &visit.users[user].name));
    let branches = or_blank("Choose a branch", project.spare_branches.iter().map(|branch| (branch, branch)));
    let content = html! {
        h1 { (title) }
        (problems(complaints))
        form method="post" {
            @if !is_new { (version_field(editable(visit, ticket))) }
            @if is_new && kind == Kind::MergeRequest {
                (select("Source branch", "branch", branches, form.text("branch")))
                p.muted { "It will be merged into main." }
            }
            (field("Title", "text", "title", form.text("title")))
            (textarea("Description", "description", form.lines("description")))
            .row.fields {
                (select(kind.handler(), "assignee", or_blank("Nobody", people), form.text("assignee")))
                @if kind == Kind::Issue { (field("Due date", "date", "due", form.text("due"))) }
            }
            fieldset.choices {
                legend { "Labels" }
                @for name in LABELS {
                    label { input type="checkbox" name=(name) checked[form.text(name) == "on"]; (name) }
                }
            }
            button.primary { @if is_new { "Create " (kind.noun()) } @else { "Save changes" } }
        }
    };
    project_page(visit, id, &title, content)
}
