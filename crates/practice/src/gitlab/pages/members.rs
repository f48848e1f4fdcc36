//! A project's members: inviting them, changing their roles and removing them.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};

use super::{Reply, Routes, Shared, in_project};
use crate::common::{NotFound, Params, STALE, Visit, field, is_stale, or_blank, problems, select, version_field};
use crate::gitlab::Forge;
use crate::gitlab::layout::{avatar, project_page, user_link};
use crate::gitlab::model::{Project, ProjectId, Role, User, UserId};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(&in_project("members"), get(show).post(invite))
        .route(&in_project("members/{username}/role"), post(set_role))
        .route(&in_project("members/{username}/remove"), post(remove))
}

async fn show(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    Ok(render(&mut visit, id, &Params::default(), None))
}

async fn invite(State(live): Shared, Path(at): Path<Params>, Form(form): Form<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate_as(&at, Role::Maintainer)?;
    let complaint = match (visit.user_named(form.text("username").trim_start_matches('@')), chosen_role(&form)) {
        (None, _) => "Nobody has this username. Type a name and pick one of the suggestions.",
        (Some(user), _) if visit.projects[id].members.contains_key(&user) => "This person is a member already.",
        (Some(_), None) => "Choose a role.",
        (Some(user), Some(role)) => {
            visit.projects[id].members.insert(user, role);
            return Ok(report(&mut visit, id, user, &format!("was added as {role}")));
        }
    };
    Ok(render(&mut visit, id, &form, Some(complaint)))
}

async fn set_role(State(live): Shared, Path(at): Path<Params>, Form(form): Form<Params>) -> Reply {
    let mut visit = live.lock();
    let (id, member) = managed_member(&visit, &at)?;
    let (project, role) = (&visit.projects[id], chosen_role(&form).ok_or(NotFound)?);
    if is_stale(&form, project.members.get(&member)) {
        let members = project.url_of("members");
        return Ok(visit.refuse(&members, STALE));
    }
    visit.projects[id].members.insert(member, role);
    Ok(report(&mut visit, id, member, &format!("is now a {role}")))
}

async fn remove(State(live): Shared, Path(at): Path<Params>, Form(form): Form<Params>) -> Reply {
    let mut visit = live.lock();
    let (id, member) = managed_member(&visit, &at)?;
    if is_stale(&form, visit.projects[id].members.get(&member)) {
        let members = visit.projects[id].url_of("members");
        return Ok(visit.refuse(&members, STALE));
    }
    visit.projects[id].members.remove(&member);
    Ok(report(&mut visit, id, member, "was removed"))
}

fn chosen_role(form: &Params) -> Option<Role> {
    Role::GRANTABLE.into_iter().find(|role| role.to_string() == form.text("role"))
}

fn managed_member(forge: &Forge, at: &Params) -> Result<(ProjectId, UserId), NotFound> {
    let project = &forge.projects[forge.locate(at)?];
    let user = forge.user_named(at.text("username")).ok_or(NotFound)?;
    (project.members.contains_key(&user) && project.may_manage(user)).then_some((project.id, user)).ok_or(NotFound)
}

fn report(visit: &mut Visit<Forge>, id: ProjectId, user: UserId, what_happened: &str) -> Response {
    let (url, message) = (visit.projects[id].url_of("members"), format!("{} {what_happened}.", visit.users[user].name));
    visit.redirect(&url, message)
}

fn render(visit: &mut Visit<Forge>, id: ProjectId, form: &Params, complaint: Option<&str>) -> Response {
    let project = &visit.projects[id];
    let may_invite = project.grants(Role::Maintainer);
    let content = html! {
        .heading {
            h1 { "Members" }
            @if may_invite { button.primary type="button" data-opens="invitation" { "Invite member" } }
        }
        @if !may_invite { p.total { "Only maintainers and the owner can invite or change members." } }
        @for (&member, &role) in &project.members {
            @let user = &visit.users[member];
            .entry {
                (avatar(&user.name))
                .grow { (user_link(user)) .muted { "@" (user.username) " · " (role) } }
                @if project.may_manage(member) { (controls(project, user, role)) }
            }
        }
        @if may_invite { (invitation(form, complaint)) }
    };
    project_page(visit, id, "Members", content)
}

fn controls(project: &Project, user: &User, role: Role) -> Markup {
    let url = project.url_of(&format!("members/{}", user.username));
    html! {
        form method="post" action={ (url) "/role" } {
            (version_field(Some(role)))
            select name="role" aria-label={ "Role of " (user.name) } data-submits {
                @for choice in Role::GRANTABLE { option selected[choice == role] { (choice) } }
            }
        }
        form method="post" action={ (url) "/remove" } data-confirm={ "Remove " (user.name) " from the project?" } {
            (version_field(Some(role)))
            button aria-label={ "Remove " (user.name) } { "Remove" }
        }
    }
}

/// The script opens it on a click, or at once if it holds a complaint.
fn invitation(form: &Params, complaint: Option<&str>) -> Markup {
    let roles = or_blank("Choose a role", Role::GRANTABLE.map(|role| (role, role)));
    html! {
        dialog #invitation aria-labelledby="invitation-title" {
            h2 #invitation-title { "Invite a member" }
            (problems(complaint.as_slice()))
            form method="post" {
                (field("Username", "text", "username", form.text("username")))
                div #suggestions {}
                (select("Role to grant", "role", roles, form.text("role")))
                .row { button.primary { "Invite" } button formmethod="dialog" { "Cancel" } }
            }
        }
    }
}
