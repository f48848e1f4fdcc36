//! Browsing, reading and editing a repository's files.

use std::collections::BTreeSet;

use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use maud::{Markup, html};

use super::{Reply, Routes, Shared, in_project, is_plain_name};
use crate::common::{NotFound, Params, STALE, Visit, counted, field, is_stale, problems, textarea, version_field};
use crate::gitlab::Forge;
use crate::gitlab::layout::project_page;
use crate::gitlab::model::{Project, ProjectId, Role};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(&in_project("tree/{*path}"), get(folder))
        .route(&in_project("blob/{*path}"), get(file))
        .route(&in_project("raw/{*path}"), get(raw))
        .route(&in_project("edit/{*path}"), get(edit).post(commit))
        .route(&in_project("new_file"), get(edit).post(commit))
}

/// What lies directly under `prefix`, which is empty or ends in a slash. Folders come first.
pub(super) fn listing(project: &Project, prefix: &str) -> Markup {
    let below = project.files.keys().filter_map(|path| path.strip_prefix(prefix));
    let entries: BTreeSet<(bool, &str)> =
        below.map(|rest| rest.split_once('/').map_or((true, rest), |(folder, _)| (false, folder))).collect();
    html! {
        .panel {
            .caption { @if entries.is_empty() { "This repository is empty." } @else { "Files on main" } }
            @for (is_file, name) in entries {
                @let (view, shape) =
                    if is_file { ("blob", "M3 1h7l3 3v11H3z") } else { ("tree", "M1 2h5l2 2h7v10H1z") };
                .entry {
                    svg.icon.folder[!is_file] aria-hidden="true" viewBox="0 0 16 16" { path d=(shape) {} }
                    a href=(project.url_of(&format!("{view}/{prefix}{name}"))) { (name) }
                }
            }
        }
    }
}

pub(super) fn source(caption: &str, text: &str) -> Markup {
    html! { .panel { .caption { (caption) } .code { @for line in text.lines() { div { (line) } } } } }
}

async fn folder(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let project = &visit.projects[id];
    let prefix = format!("{}/", at.text("path").trim_end_matches('/'));
    project.files.keys().find(|path| path.starts_with(&prefix)).ok_or(NotFound)?;
    let content = html! { h1 { (prefix) } (listing(project, &prefix)) };
    Ok(project_page(&mut visit, id, &prefix, content))
}

async fn file(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let id = visit.locate(&at)?;
    let (project, path) = (&visit.projects[id], at.text("path"));
    let text = project.files.get(path).ok_or(NotFound)?;
    let content = html! {
        .heading {
            h1 { (path) }
            a.button href=(project.url_of(&format!("raw/{path}"))) target="_blank" { "Open raw" }
            @if project.grants(Role::Developer) { a.button href=(project.url_of(&format!("edit/{path}"))) { "Edit" } }
        }
        (source(&counted(text.lines().count(), "line"), text))
    };
    Ok(project_page(&mut visit, id, path, content))
}

async fn raw(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let visit = live.lock();
    let text = visit.projects[visit.locate(&at)?].files.get(at.text("path")).ok_or(NotFound)?;
    Ok(text.clone().into_response())
}

/// The project and text of the file to edit. Without a path, it is a new and empty one.
fn editable(forge: &Forge, at: &Params) -> Result<(ProjectId, String), NotFound> {
    let id = forge.locate_as(at, Role::Developer)?;
    match at.text("path") {
        "" => Ok((id, String::new())),
        path => Ok((id, forge.projects[id].files.get(path).ok_or(NotFound)?.clone())),
    }
}

async fn edit(State(live): Shared, Path(at): Path<Params>) -> Reply {
    let mut visit = live.lock();
    let (id, text) = editable(&visit, &at)?;
    Ok(editor(&mut visit, id, at.text("path"), &Params::default().with("content", text), &[]))
}

async fn commit(State(live): Shared, Path(at): Path<Params>, Form(form): Form<Params>) -> Reply {
    let mut visit = live.lock();
    let (id, old_text) = editable(&visit, &at)?;
    let project = &mut visit.projects[id];
    if is_stale(&form, &old_text) {
        let editor = project.url_of(&format!("edit/{}", at.text("path")));
        return Ok(visit.refuse(&editor, STALE));
    }
    let text = form.verbatim("content");
    let (path, complaint) = match at.text("path") {
        "" => (form.text("path"), path_complaint(project, form.text("path"))),
        path => (path, (text == old_text).then_some("The content has not changed.")),
    };
    let no_message = form.text("message").is_empty().then_some("Enter a commit message.");
    let complaints: Vec<&str> = complaint.into_iter().chain(no_message).collect();
    if !complaints.is_empty() {
        return Ok(editor(&mut visit, id, at.text("path"), &form, &complaints));
    }
    project.commit_file(path, text, form.text("message"));
    let url = project.url_of(&format!("blob/{path}"));
    Ok(visit.redirect(&url, "Your changes were committed."))
}

fn path_complaint(project: &Project, path: &str) -> Option<&'static str> {
    if path.len() > 200 || !path.split('/').all(is_plain_name) {
        return Some("Enter a file path such as docs/notes.md, without spaces.");
    }
    let overlap = |a: &str, b: &str| std::path::Path::new(a).starts_with(b);
    let taken = project.files.keys().any(|other| overlap(other, path) || overlap(path, other));
    taken.then_some("A file or folder of this name exists already.")
}

fn editor(visit: &mut Visit<Forge>, id: ProjectId, path: &str, form: &Params, complaints: &[&str]) -> Response {
    let title = if path.is_empty() { "New file".to_owned() } else { format!("Edit {path}") };
    let content = html! {
        h1 { (title) }
        (problems(complaints))
        form.editor method="post" {
            @if path.is_empty() { (field("File path", "text", "path", form.text("path"))) }
            @if let Some(saved) = visit.projects[id].files.get(path) { (version_field(saved)) }
            (textarea("Content", "content", form.verbatim("content")))
            (field("Commit message", "text", "message", form.text("message")))
            button.primary { "Commit changes" }
        }
    };
    project_page(visit, id, &title, content)
}
