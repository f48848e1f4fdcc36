//! A place's details, saving it, and the places near it.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use strum::VariantArray;

use super::layout::{Viewer, place_row, too_long};
use super::notes::note_row;
use super::{PAGE_SIZE, route_path};
use crate::common::{Live, NotFound, Page, Params, STALE, field, is_stale, problems, select, version_field};
use crate::map::Map;
use crate::map::drawing::Overlay;
use crate::map::place::{Category, Place};
use crate::map::routing::Mode;

const LONGEST_LABEL: usize = 40;

pub(super) async fn show(viewer: Viewer, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let place = viewer.site.city.place(id).ok_or(NotFound)?;
    let (list, label) = saved_as(&viewer.site, place);
    Ok(details(&viewer, place, save_dialog(&viewer.site, place, list, label, &[])))
}

pub(super) async fn save(
    viewer: Viewer,
    State(live): State<Live<Map>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let place = viewer.site.city.place(id).ok_or(NotFound)?;
    let (list, label) = (form.text("list"), form.text("label"));
    let mut site = live.lock();
    if is_stale(&form, saved_as(&site, place)) {
        return Ok(site.refuse(&place.path(), STALE));
    }
    let no_list = (!site.lists.iter().any(|name| name == list)).then(|| "Choose one of your lists.".to_owned());
    let complaints: Vec<String> = no_list.into_iter().chain(too_long("A label", label, LONGEST_LABEL)).collect();
    if !complaints.is_empty() {
        return Ok(details(&viewer, place, save_dialog(&site, place, list, label, &complaints)).into_response());
    }
    site.save(place, list, label);
    Ok(site.redirect(&place.path(), format!("Saved {place} to {list}.")))
}

/// Its list and label, which are empty if it is not saved.
fn saved_as<'a>(site: &'a Map, place: &Place) -> (&'a str, &'a str) {
    site.saved(place).map_or(("", ""), |saved| (&saved.list, &saved.label))
}

fn details(viewer: &Viewer, place: &Place, dialog: Markup) -> Markup {
    let notes: Vec<_> = viewer.site.notes.iter().filter(|note| note.place.id == place.id).collect();
    let directions = |end: &str| format!("/directions{}", Params::default().with(end, place).query());
    let panel = html! {
        p.muted { (place.summary()) }
        @if place.closed_down { p.problem { "Permanently closed" } }
        div.actions {
            a href=(directions("to")) { "Directions to here" }
            a href=(directions("from")) { "Directions from here" }
            (nearby_menu(place))
        }
        @if viewer.signed_in { (account_actions(&viewer.site, place)) (dialog) }
        h2 { "Details" }
        p { "Address: " (place.address()) }
        p { "District: " a href=(place.district.path()) { (place.district.name) } }
        p { "Phone: " (place.phone) }
        p { "Coordinates: " (place.coordinates().join(", ")) }
        @if !place.closed_down {
            h2 { @if place.category == Category::Hotel { "Reception hours" } @else { "Opening hours" } }
            p { "Monday to Friday: " (place.weekdays) }
            p { "Saturday: " (place.saturday) }
            p { "Sunday: " @if let Some(hours) = place.sunday { (hours) } @else { "closed" } }
        }
        div.list-title { h2 { "Notes" } a href={ (place.path()) "/note" } { "Add a note" } }
        @if notes.is_empty() { p.muted { "Nobody has left a note here." } }
        ul.rows { @for note in notes { (note_row(note, None)) } }
    };
    viewer.page(&place.to_string(), &Overlay::pin(place), panel)
}

fn account_actions(site: &Map, place: &Place) -> Markup {
    let saved = site.saved(place);
    html! {
        div.actions {
            button.primary data-opens="save" { @if saved.is_some() { "Edit saved place" } @else { "Save" } }
            @if site.home.id == place.id {
                span.muted { "This is your home" }
            } @else {
                form method="post" action={ (place.path()) "/home" } { button { "Set as home" } }
            }
        }
        @if let Some(saved) = saved {
            p.muted { "Saved in " (saved.list) @if !saved.label.is_empty() { " · Label: " (saved.label) } }
        }
    }
}

fn save_dialog(site: &Map, place: &Place, list: &str, label: &str, complaints: &[String]) -> Markup {
    html! {
        dialog #save aria-label="Save to a list" {
            h2 { "Save to a list" }
            (problems(complaints))
            form method="post" {
                (version_field(saved_as(site, place)))
                (select("List", "list", site.lists.iter().map(|list| (list, list)), list))
                (field("Label (optional)", "text", "label", label))
                p.muted { "Make new lists under Saved places." }
                div.actions { button.primary { "Save place" } button formmethod="dialog" { "Cancel" } }
            }
        }
    }
}

fn nearby_menu(place: &Place) -> Markup {
    html! {
        div.menu {
            button aria-haspopup="true" { "Find nearby" }
            ul {
                @for category in Category::VARIANTS {
                    li { a href={ (place.path()) "/nearby/" (category) } { (category.plural()) } }
                }
            }
        }
    }
}

pub(super) async fn nearby(
    viewer: Viewer,
    Path((id, category)): Path<(usize, String)>,
    Query(params): Query<Params>,
) -> Result<Markup, NotFound> {
    let centre = viewer.site.city.place(id).ok_or(NotFound)?;
    let category: Category = category.parse().map_err(|_| NotFound)?;
    let mut found = viewer.site.city.nearby(centre, category);
    found.sort_by_key(|(place, _)| !place.sponsored);
    let page = Page::of(&found, PAGE_SIZE, &params);
    let panel = html! {
        div.actions { a href=(centre.path()) { "Back to the place" } (nearby_menu(centre)) }
        ul.rows {
            @for ((place, metres), number) in page.items.iter().zip(1..) {
                @let walk = html! {
                    a href=(route_path(centre, place, Mode::Foot)) aria-label={ "Walk to " (place) } { "Walk" }
                };
                (place_row(number, place, Some(format!("{metres} m away in a straight line")), walk))
            }
        }
        (page.links())
    };
    let overlay = Overlay::numbered(page.items.iter().map(|(place, _)| place.as_ref())).marker(centre, "●");
    Ok(viewer.page(&format!("{} near {centre}", category.plural()), &overlay, panel))
}
