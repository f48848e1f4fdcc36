//! A project's front page, and starring, forking and creating projects.

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use maud::html;

use super::{Reply, Routes, Shared, files, in_project, is_plain_name, project_lists};
use crate::common::{Params, Visit, counted, field, problems, textarea};
use crate::gitlab::Forge;
use crate::gitlab::layout::{page, project_page};
use crate::gitlab::model::{ME, ProjectId, Role, Visibility};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/projects/new", get(ask_for_project).post(create))
        .route("/{owner}/{project}", get(overview))
        .route(&in_project("star"), post(star))
        .route(&in_project("forks"), get(forks))
        .route(&in_project("forks/new"), get(ask_for_fork).post(fork))
}

async fn overview(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let project = &visit.projects[id];
    let figures = [
        project.visibility.label().to_owned(),
        counted(project.stars(), "star"),
        counted(visit.forks_of(project).count(), "fork"),
        counted(project.commits.len(), "commit"),
    ];
    let content = html! {
        .heading {
            h1 { (project.name) }
            form method="post" action=(project.url_of("star")) {
                button name="starred" value=(!project.starred) { @if project.starred { "Unstar" } @else { "Star" } }
            }
            a.button href=(project.url_of("forks/new")) { "Fork" }
            @if project.grants(Role::Developer) { a.button href=(project.url_of("new_file")) { "New file" } }
        }
        div { (project.description) }
        @if let Some(parent) = project.forked_from.map(|parent| &visit.projects[parent]) {
            div { a href=(parent.url()) { "Forked from " (parent.path) } }
        }
        p.total { (figures.join(" · ")) }
        details { summary { "Clone with SSH" } code { "git clone " (project.clone_address()) } }
        (files::listing(project, ""))
        @if let Some(readme) = project.files.get("README.md") { (files::source("README.md", readme)) }
    };
    Ok(project_page(&mut visit, id, "Overview", content))
}

async fn star(State(live): Shared, Path(at): Path<Params>, Form(form): Form<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let project = &mut visit.projects[id];
    let (url, starred) = (project.url(), form.text("starred") == "true");
    if !starred && !project.starred {
        return Ok(visit.refuse(&url, "You have not starred this project."));
    }
    project.starred = starred;
    let message = format!("You {} {}.", if starred { "starred" } else { "unstarred" }, project.path);
    Ok(visit.redirect(&url, message))
}

async fn forks(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let content = html! { h1 { "Forks" } (project_lists::list(visit.forks_of(&visit.projects[id]))) };
    Ok(project_page(&mut visit, id, "Forks", content))
}

async fn ask_for_fork(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    Ok(fork_form(&mut visit, id, at.text("project"), None))
}

async fn fork(State(live): Shared, Path(at): Path<Params>, Form(form): Form<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let name = form.text("name");
    if let Some(complaint) = name_complaint(&visit, name) {
        return Ok(fork_form(&mut visit, id, name, Some(complaint)));
    }
    let url = visit.fork(id, ME, name).url();
    Ok(visit.redirect(&url, "The project was forked."))
}

fn fork_form(visit: &mut Visit<Forge>, id: ProjectId, name: &str, complaint: Option<&str>) -> Response {
    let content = html! {
        h1 { "Fork " (visit.projects[id].path) }
        p { "A fork is your own copy of the files and their history." }
        (problems(complaint.as_slice()))
        form method="post" { (field("Project name", "text", "name", name)) button.primary { "Fork project" } }
    };
    project_page(visit, id, "Fork", content)
}

async fn ask_for_project(State(live): Shared) -> Response {
    project_form(&mut live.lock(), &Params::default(), None)
}

async fn create(State(live): Shared, Form(form): Form<Params>) -> Response {
    let mut visit = live.lock();
    let name = form.text("name");
    let visibility = match (name_complaint(&visit, name), form.parse("visibility")) {
        (None, Some(visibility)) => visibility,
        (complaint, _) => return project_form(&mut visit, &form, complaint.or(Some("Choose a visibility."))),
    };
    let project = visit.create(ME, name, form.text("description"), visibility);
    if form.text("readme") == "on" {
        project.add_readme();
    }
    let url = project.url();
    visit.redirect(&url, "The project was created.")
}

fn project_form(visit: &mut Visit<Forge>, form: &Params, complaint: Option<&str>) -> Response {
    let content = html! {
        h1 { "New project" }
        (problems(complaint.as_slice()))
        form method="post" {
            (field("Project name", "text", "name", form.text("name")))
            (textarea("Description", "description", form.text("description")))
            fieldset.choices {
                legend { "Visibility" }
                @for choice in [Visibility::Public, Visibility::Private] {
                    @let chosen = form.parse("visibility") == Some(choice);
                    label { input type="radio" name="visibility" value=(choice) checked[chosen]; (choice.label()) }
                }
            }
            p { label { input type="checkbox" name="readme" checked[form.text("readme") == "on"]; "Add a README" } }
            button.primary { "Create project" }
        }
    };
    page(visit, "New project", content)
}

fn name_complaint(forge: &Forge, name: &str) -> Option<&'static str> {
    if !is_plain_name(name) {
        return Some("Enter a name of up to 60 letters, digits, hyphens, underscores and dots.");
    }
    let taken = forge.projects.iter().any(|project| project.owner == ME && project.name.eq_ignore_ascii_case(name));
    taken.then_some("You already have a project of this name.")
}
