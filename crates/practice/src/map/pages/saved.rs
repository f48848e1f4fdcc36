//! The account's home and its lists of saved places.

use std::sync::Arc;

use axum::Form;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::layout::{Viewer, place_row, too_long};
use crate::common::{Live, NotFound, Params, STALE, counted, field, is_stale, problems, version_field};
use crate::map::Map;
use crate::map::drawing::Overlay;
use crate::map::state::{Saved, me};

const LONGEST_LIST_NAME: usize = 30;

pub(super) async fn show(viewer: Viewer) -> Markup {
    page(&viewer, "", None)
}

fn page(viewer: &Viewer, new_list: &str, complaint: Option<String>) -> Markup {
    let site = &viewer.site;
    let in_order = site.lists.iter().flat_map(|list| site.saved_in(list));
    let overlay = Overlay::numbered(in_order.map(|saved| saved.place.as_ref())).marker(&site.home, "H");
    let mut numbers = 1..;
    let panel = html! {
        p.muted { "Signed in as " (me()) }
        p { "Home: " a href=(site.home.path()) { (site.home) } }
        (problems(complaint.as_slice()))
        form.row method="post" { (field("New list", "text", "name", new_list)) button { "Create list" } }
        @for list in &site.lists {
            @let entries = site.saved_in(list);
            div.list-title {
                h2 { (list) " (" (counted(entries.len(), "place")) ")" }
                form method="post" action="/saved/delete" data-confirm={ "Delete " (list) " and its places?" } {
                    (version_field(ids_in(site, list)))
                    button.quiet name="name" value=(list) aria-label={ "Delete list " (list) } { "Delete list" }
                }
            }
            ul.rows { @for (saved, number) in entries.into_iter().zip(&mut numbers) { (row(number, saved)) } }
        }
    };
    viewer.page("Saved places", &overlay, panel)
}

fn ids_in(site: &Map, list: &str) -> Vec<usize> {
    site.saved_in(list).iter().map(|saved| saved.place.id).collect()
}

fn row(number: usize, Saved { place, list, label }: &Saved) -> Markup {
    let remove = html! {
        form method="post" action={ (place.path()) "/unsave" } data-confirm={ "Remove " (place) " from " (list) "?" } {
            button.quiet aria-label={ "Remove " (place) } { "Remove" }
        }
    };
    place_row(number, place, (!label.is_empty()).then(|| format!("Label: {label}")), remove)
}

pub(super) async fn create_list(viewer: Viewer, State(live): State<Live<Map>>, Form(form): Form<Params>) -> Response {
    let name = form.text("name");
    let mut site = live.lock();
    let complaint = if name.is_empty() {
        Some("Give the list a name.".to_owned())
    } else if site.lists.iter().any(|list| list.eq_ignore_ascii_case(name)) {
        Some(format!("You already have a list called {name}."))
    } else {
        too_long("A list's name", name, LONGEST_LIST_NAME)
    };
    if complaint.is_some() {
        return page(&viewer, name, complaint).into_response();
    }
    site.lists.push(name.to_owned());
    site.redirect("/saved", format!("Created the list {name}."))
}

pub(super) async fn delete_list(State(live): State<Live<Map>>, Form(form): Form<Params>) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let name = site.lists.iter().find(|list| *list == form.text("name")).cloned().ok_or(NotFound)?;
    if is_stale(&form, ids_in(&site, &name)) {
        return Ok(site.refuse("/saved", STALE));
    }
    site.delete_list(&name);
    Ok(site.redirect("/saved", format!("Deleted the list {name}.")))
}

pub(super) async fn remove(State(live): State<Live<Map>>, Path(id): Path<usize>) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let place = site.city.place(id).cloned().ok_or(NotFound)?;
    if site.saved(&place).is_none() {
        return Ok(site.refuse("/saved", format!("{place} is not among your saved places.")));
    }
    site.unsave(&place);
    Ok(site.redirect("/saved", format!("Removed {place} from your saved places.")))
}

pub(super) async fn set_home(State(live): State<Live<Map>>, Path(id): Path<usize>) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let place = site.city.place(id).cloned().ok_or(NotFound)?;
    site.home = Arc::clone(&place);
    Ok(site.redirect(&place.path(), format!("Your home is now {place}.")))
}
