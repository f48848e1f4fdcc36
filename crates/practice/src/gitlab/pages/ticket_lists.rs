//! A project's issues or merge requests with their filters, and those that wait for the visitor.

use std::cmp::Reverse;

use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};

use super::{Reply, Routes, Shared, in_project};
use crate::common::{Page, Params, counted, field, filter_select, long_date, matches_search, or_blank, select};
use crate::gitlab::Forge;
use crate::gitlab::layout::{page, project_page};
use crate::gitlab::model::{ME, Project, Role};
use crate::gitlab::ticket::{Kind, LABELS, Status, Ticket};

const PAGE_SIZE: usize = 10;
const ORDERS: [(&str, &str); 3] = [("newest", "Newest"), ("oldest", "Oldest"), ("comments", "Most comments")];

/// The status that a list is limited to, if any.
type Tab = Option<Status>;

pub(super) fn routes(kind: Kind) -> Routes {
    let dashboard = Routes::new().route(&format!("/dashboard/{}", kind.segment()), get(waiting_for_me));
    tabs(kind)
        .fold(dashboard, |routes, tab| routes.route(&in_project(&tab_page(kind, tab)), get(list).layer(Extension(tab))))
}

fn tabs(kind: Kind) -> impl Iterator<Item = Tab> {
    kind.statuses().iter().copied().map(Some).chain([None])
}

/// The tab is part of the path, so that a check of the address can tell open tickets from closed ones.
fn tab_page(kind: Kind, tab: Tab) -> String {
    match tab {
        Some(Status::Open) => kind.segment().to_owned(),
        _ => format!("{}/{}", kind.segment(), tab.map_or("all", Status::adjective)),
    }
}

async fn list(
    State(live): Shared,
    Extension(kind): Extension<Kind>,
    Extension(tab): Extension<Tab>,
    Path(at): Path<Params>,
    Query(query): Query<Params>,
) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let project = &visit.projects[id];
    let in_tab = project.tickets(kind).iter().rev().filter(|ticket| tab.is_none_or(|status| ticket.status == status));
    let mut found: Vec<&Ticket> = in_tab.filter(|ticket| passes_filters(&visit, ticket, &query)).collect();
    match query.text("sort") {
        "oldest" => found.reverse(),
        "comments" => found.sort_by_key(|ticket| Reverse(ticket.comments.len())),
        _ => {}
    }
    let shown = Page::of(&found, PAGE_SIZE, &query);
    let noun = tab.map_or(kind.noun().to_owned(), |status| format!("{} {}", status.adjective(), kind.noun()));
    let kept_filters = query.with("page", "").query();
    let content = html! {
        .heading {
            h1 { (kind.heading()) }
            @if kind == Kind::Issue || project.grants(Role::Developer) {
                a.button.primary href={ (project.url_of(kind.segment())) "/new" } { "New " (kind.noun()) }
            }
        }
        nav.tabs {
            @for other in tabs(kind) {
                @let href = project.url_of(&tab_page(kind, other)) + kept_filters.trim_end_matches('?');
                a href=(href) aria-current=[(other == tab).then_some("page")] {
                    @if let Some(status) = other { (status) } @else { "All" }
                }
            }
        }
        (filters(&visit, project, kind, &query))
        p.total { (counted(found.len(), &noun)) }
        @for ticket in shown.items { (entry(&visit, project, ticket, "")) }
        (shown.links())
    };
    Ok(project_page(&mut visit, id, kind.heading(), content))
}

fn passes_filters(forge: &Forge, ticket: &Ticket, query: &Params) -> bool {
    let handler = ticket.handler.map_or("nobody", |user| &forge.users[user].username);
    let text = format!("{} {} {}", ticket.reference(), ticket.title, ticket.branch.as_deref().unwrap_or_default());
    matches_search(&text, query.text("q"))
        && (query.text("label").is_empty() || ticket.labels.contains(query.text("label")))
        && ["", handler].contains(&query.text("assignee"))
}

fn filters(forge: &Forge, project: &Project, kind: Kind, query: &Params) -> Markup {
    let members = project.members.keys().map(|&member| &forge.users[member]);
    let people = members.map(|user| (user.username.as_str(), user.name.as_str())).chain([("nobody", "Nobody")]);
    html! {
        form.row {
            (field(&format!("Search {}s", kind.noun()), "search", "q", query.text("q")))
            (filter_select("Label", "label", or_blank("Any", LABELS.map(|label| (label, label))), query.text("label")))
            (filter_select(kind.handler(), "assignee", or_blank("Anyone", people), query.text("assignee")))
            (select("Sort by", "sort", ORDERS, query.text("sort")))
            button { "Apply" }
        }
    }
}

async fn waiting_for_me(
    State(live): Shared,
    Extension(kind): Extension<Kind>,
    Query(query): Query<Params>,
) -> Response {
    let mut visit = live.lock();
    let open =
        visit.projects.iter().flat_map(|project| project.open_tickets(kind).map(move |ticket| (project, ticket)));
    let mut found: Vec<_> = open.filter(|(_, ticket)| ticket.handler == Some(ME)).collect();
    found.sort_by_key(|(_, ticket)| Reverse(ticket.opened));
    let shown = Page::of(&found, PAGE_SIZE, &query);
    let title = match kind {
        Kind::Issue => "Issues assigned to you",
        Kind::MergeRequest => "Merge requests for you to review",
    };
    let content = html! {
        h1 { (title) }
        p.total { (counted(found.len(), &format!("open {}", kind.noun()))) }
        @for (project, ticket) in shown.items { (entry(&visit, project, ticket, &project.path)) }
        (shown.links())
    };
    page(&mut visit, title, content)
}

/// One row, with `prefix` before the ticket's number.
fn entry(forge: &Forge, project: &Project, ticket: &Ticket, prefix: &str) -> Markup {
    html! {
        .entry {
            .grow {
                a href=(project.ticket_url(ticket)) { (ticket.title) }
                .muted {
                    (prefix) (ticket.reference())
                    " · opened " (long_date(ticket.opened)) " by " (forge.users[ticket.author].name)
                    @if let Some(user) = ticket.handler { " · " (ticket.kind.handler()) ": " (forge.users[user].name) }
                    " · " (counted(ticket.comments.len(), "comment"))
                }
            }
            @for label in &ticket.labels { div class={ "badge " (label) } { (label) } }
            @if ticket.status != Status::Open { div class={ "badge " (ticket.status.adjective()) } { (ticket.status) } }
        }
    }
}
