//! Map notes: reports about a place, which people comment on and resolve.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::PAGE_SIZE;
use super::layout::{Viewer, too_long};
use crate::common::{
    Live, NotFound, Page, Params, counted, field, long_date, matches_search, problems, select, textarea,
};
use crate::map::Map;
use crate::map::drawing::Overlay;
use crate::map::place::Place;
use crate::map::state::{Note, Status, me};

const LONGEST_TEXT: usize = 500;

pub(super) async fn list(viewer: Viewer, Query(params): Query<Params>) -> Markup {
    let status: Option<Status> = params.parse("status");
    let matches = |note: &&Note| {
        // Without the date, or "Note 8" would find the notes of June 8.
        let text = format!("{} {} {} {}", note.title(), note.status, note.author, note.text);
        status.is_none_or(|status| note.status == status) && matches_search(&text, params.text("q"))
    };
    let found: Vec<&Note> = viewer.site.notes.iter().rev().filter(matches).collect();
    let page = Page::of(&found, PAGE_SIZE, &params);
    let statuses = [("", "Any"), ("Open", "Open"), ("Resolved", "Resolved")];
    let panel = html! {
        form.row action="/notes" {
            (field("Place, author or text", "search", "q", params.text("q")))
            (select("Status", "status", statuses, params.text("status")))
            button { "Filter" }
        }
        p.muted { (counted(found.len(), "note")) ", newest first. To add one, open a place." }
        ul.rows { @for (note, number) in page.items.iter().zip(1..) { (note_row(note, Some(number))) } }
        (page.links())
    };
    viewer.page("Map notes", &Overlay::numbered(page.items.iter().map(|note| note.place.as_ref())), panel)
}

pub(super) fn note_row(note: &Note, marker: Option<usize>) -> Markup {
    html! {
        li {
            @if let Some(number) = marker { span.number aria-hidden="true" { (number) } }
            div.grow { a href=(note.path()) { (note.title()) } p.muted { (byline(note)) } p { (note.text) } }
        }
    }
}

fn byline(note: &Note) -> String {
    format!("{} · by {} · {}", note.status, note.author, long_date(note.date))
}

fn complaint_about(what: &str, text: &str) -> Option<String> {
    if text.is_empty() { Some(format!("{what} needs some text.")) } else { too_long(what, text, LONGEST_TEXT) }
}

pub(super) async fn blank(viewer: Viewer, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    Ok(new_note(&viewer, viewer.site.city.place(id).ok_or(NotFound)?, "", None))
}

fn new_note(viewer: &Viewer, place: &Place, text: &str, complaint: Option<String>) -> Markup {
    let panel = html! {
        p.muted { "Tell other mappers what is wrong or missing here. Everyone can read your note." }
        (problems(complaint.as_slice()))
        form method="post" {
            (textarea("Your note", "text", text))
            div.actions { button.primary { "Add note" } a href=(place.path()) { "Cancel" } }
        }
    };
    viewer.page(&format!("New note on {place}"), &Overlay::pin(place), panel)
}

pub(super) async fn create(
    viewer: Viewer,
    State(live): State<Live<Map>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let (place, text) = (viewer.site.city.place(id).ok_or(NotFound)?, form.text("text"));
    if let Some(complaint) = complaint_about("A note", text) {
        return Ok(new_note(&viewer, place, text, Some(complaint)).into_response());
    }
    let mut site = live.lock();
    let id = site.add_note(place, text);
    Ok(site.redirect(&format!("/notes/{id}"), "Your note was added."))
}

pub(super) async fn show(viewer: Viewer, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    Ok(thread(&viewer, viewer.site.note(id).ok_or(NotFound)?, "", None))
}

fn thread(viewer: &Viewer, note: &Note, text: &str, complaint: Option<String>) -> Markup {
    let panel = html! {
        p.muted { (byline(note)) }
        blockquote { (note.text) }
        a href=(note.place.path()) { "Place details" }
        h2 { (counted(note.comments.len(), "comment")) }
        ul.rows {
            @for comment in &note.comments {
                li { div { p.muted { (comment.author) " · " (long_date(comment.date)) } p { (comment.text) } } }
            }
        }
        (problems(complaint.as_slice()))
        @if viewer.signed_in { (controls(note, text)) } @else { a href="/login" { "Sign in to comment" } }
    };
    viewer.page(&note.title(), &Overlay::pin(&note.place), panel)
}

fn controls(note: &Note, text: &str) -> Markup {
    let (verb, next) = match note.status {
        Status::Open => ("Resolve", Status::Resolved),
        Status::Resolved => ("Reopen", Status::Open),
    };
    html! {
        form method="post" {
            (textarea("Your comment", "text", text))
            div.actions { button.primary { "Comment" } button name="status" value=(next) { (verb) } }
        }
        @if note.author == me() {
            form method="post" action={ (note.path()) "/delete" } data-confirm="Delete this note for good?" {
                button.quiet { "Delete note" }
            }
        } @else {
            p.muted { "Only its author can delete a note." }
        }
    }
}

/// Adds a comment, changes the status, or both.
pub(super) async fn respond(
    viewer: Viewer,
    State(live): State<Live<Map>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let note = viewer.site.note(id).ok_or(NotFound)?;
    let (text, status) = (form.text("text"), form.parse::<Status>("status"));
    if status == Some(note.status) {
        let complaint = format!("Nothing was changed: the note is already {}.", note.status.to_string().to_lowercase());
        return Ok(thread(&viewer, note, text, Some(complaint)).into_response());
    }
    let mut site = live.lock();
    if status.is_none() || !text.is_empty() {
        if let Some(complaint) = complaint_about("A comment", text) {
            return Ok(thread(&viewer, note, text, Some(complaint)).into_response());
        }
        site.comment(id, text);
    }
    let Some(status) = status else { return Ok(site.redirect(&note.path(), "Your comment was added.")) };
    site.set_status(id, status);
    let also = if text.is_empty() { "" } else { " Your comment was added." };
    Ok(site.redirect(&note.path(), format!("The note is now {}.{also}", status.to_string().to_lowercase())))
}

pub(super) async fn delete(State(live): State<Live<Map>>, Path(id): Path<usize>) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let note = site.note(id).cloned().ok_or(NotFound)?;
    if note.author != me() {
        return Ok(site.refuse(&note.path(), "Only its author can delete a note."));
    }
    site.delete_note(id);
    Ok(site.redirect("/notes", format!("Note {id} was deleted.")))
}
