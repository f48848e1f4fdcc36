//! The forge's tasks, and the cases and steps that several templates share.

mod navigation;
mod project_changes;
mod retrieval;
mod ticket_changes;
mod two_sites;

use coact_task::Step;

use super::Forge;
use super::model::{Project, Role};
use super::ticket::{Kind, Ticket};
use crate::suite::{Suite, Then, button, choose, link, submit};

type Tasks<'a> = Suite<'a, Forge>;

pub(super) fn add(suite: &mut Tasks) {
    retrieval::add(suite);
    navigation::add(suite);
    ticket_changes::add(suite);
    project_changes::add(suite);
}

/// The projects in which the visitor has at least this role.
fn mine(forge: &Forge, role: Role) -> impl Iterator<Item = &Project> {
    forge.projects.iter().filter(move |project| project.grants(role))
}

/// Other people's projects, without the forks.
fn foreign(forge: &Forge) -> impl Iterator<Item = &Project> {
    forge.projects.iter().filter(|project| !project.grants(Role::Guest) && project.forked_from.is_none())
}

/// The project most easily taken for this one: one of the same name, or else the first other one.
fn lookalike<'a>(forge: &'a Forge, project: &Project) -> &'a Project {
    let others = || forge.projects.iter().filter(|other| other.id != project.id);
    others().find(|other| other.name == project.name).or(others().next()).expect("there are several projects")
}

fn search(project: &Project) -> Step {
    submit("searchbox", "Search projects", &project.name)
}

/// From the home page to a project, followed by `then`.
fn within(project: &Project, then: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let search = (!project.grants(Role::Guest)).then(|| search(project));
    search.then([link(&project.path)]).then(then)
}

/// From any page of a project to one of its open tickets.
fn find_ticket(ticket: &Ticket) -> [Step; 3] {
    let search = submit("searchbox", format!("Search {}s", ticket.kind.noun()), &ticket.title);
    [link(ticket.kind.heading()), search, link(&ticket.title)]
}

/// From the home page to an open ticket, followed by `then`.
fn on_ticket(project: &Project, ticket: &Ticket, then: impl IntoIterator<Item = Step>) -> Vec<Step> {
    within(project, find_ticket(ticket).then(then))
}

/// From any page of a project to its open issues with this label.
fn filter_by_label(label: &str) -> [Step; 3] {
    [link("Issues"), choose("Label", label), button("Apply")]
}

/// Newest first, as the list shows them.
fn open_issues_labelled<'a>(project: &'a Project, label: &str) -> Vec<&'a Ticket> {
    project.open_tickets(Kind::Issue).rev().filter(|issue| issue.labels.contains(label)).collect()
}

/// From each project, the oldest open ticket that passes `keep`.
fn one_open_ticket_each<'a>(
    projects: impl Iterator<Item = &'a Project>,
    kind: Kind,
    keep: impl Fn(&Ticket) -> bool,
) -> impl Iterator<Item = (&'a Project, &'a Ticket)> {
    projects.filter_map(move |project| Some((project, project.open_tickets(kind).find(|ticket| keep(ticket))?)))
}
