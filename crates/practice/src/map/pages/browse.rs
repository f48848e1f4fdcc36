//! Ways to find a place: the home page, districts, search and its suggestions.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use maud::{Markup, html};
use serde::Serialize;
use strum::VariantArray;

use super::PAGE_SIZE;
use super::layout::{Viewer, place_row};
use crate::common::{Live, NotFound, Page, Params, counted, or_blank, select, slug};
use crate::map::Map;
use crate::map::drawing::{self, Overlay};
use crate::map::names::{CITY, DISTRICTS, MOTORWAY, RIVER};
use crate::map::place::Category;
use crate::map::streets::{BRIDGES, Kind};

const SUGGESTIONS: usize = 6;

pub(super) async fn home(viewer: Viewer) -> Markup {
    let panel = html! {
        p { "Find a place, see what is nearby, and plan a trip on foot, by bike or by car." }
        h2 { "Categories" }
        (category_links(&Params::default()))
        h2 { "Districts" }
        div.chips { @for district in &DISTRICTS { a href=(district.path()) { (district.name) } } }
        h2 { (format!("Crossing the {RIVER}")) }
        @for (_, name, kind) in BRIDGES {
            p { (name) @if kind == Kind::Footpath { ": walkers only" } @else { ": cars, bikes and walkers" } }
        }
        p { (MOTORWAY) ": cars only" }
    };
    viewer.page(&format!("Explore {CITY}"), &Overlay::default(), panel)
}

pub(super) async fn base_map(State(live): State<Live<Map>>) -> impl IntoResponse {
    let image = drawing::base_map(&live.lock().city.streets);
    ([(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, "max-age=3600")], image.into_string())
}

pub(super) async fn district(viewer: Viewer, Path(name): Path<String>) -> Result<Markup, NotFound> {
    let district = DISTRICTS.iter().find(|district| slug(district.name) == name).ok_or(NotFound)?;
    let places = viewer.site.city.places.iter().filter(|place| place.district == district);
    let overlay = places.fold(Overlay::default(), |overlay, place| overlay.marker(place, "●"));
    let panel = html! {
        p.muted { "District of " (CITY) }
        p { (district.about) }
        p { "Population: " (district.population) }
        h2 { "Places in this district" }
        (category_links(&Params::default().with("district", name)))
    };
    Ok(viewer.page(district.name, &overlay, panel))
}

fn category_links(filters: &Params) -> Markup {
    html! {
        div.chips {
            @for category in Category::VARIANTS {
                a href={ "/search" (filters.with("category", category).query()) } { (category.plural()) }
            }
        }
    }
}

pub(super) async fn search(viewer: Viewer, Query(params): Query<Params>) -> Markup {
    let query = params.text("q");
    let category: Option<Category> = params.parse("category");
    let district = DISTRICTS.iter().find(|district| slug(district.name) == params.text("district"));
    let mut found = viewer.site.city.search(query);
    found.retain(|place| category.is_none_or(|category| place.category == category));
    found.retain(|place| district.is_none_or(|district| place.district == district));
    found.sort_by_key(|place| !place.sponsored);
    let page = Page::of(&found, PAGE_SIZE, &params);

    let mut title = category.map_or("Places", Category::plural).to_owned();
    title.extend(district.map(|district| format!(" in {}", district.name)));
    title.extend((!query.is_empty()).then(|| format!(" matching \"{query}\"")));
    let panel = html! {
        p.muted { (counted(found.len(), "place")) " found" }
        (filters(&params))
        ul.rows { @for (place, number) in page.items.iter().zip(1..) { (place_row(number, place, None, html! {})) } }
        (page.links())
    };
    viewer.page(&title, &Overlay::numbered(page.items.iter().map(|place| place.as_ref())), panel)
}

fn filters(params: &Params) -> Markup {
    let categories = or_blank("Any", Category::VARIANTS.iter().map(|category| (category, category.plural())));
    let districts = or_blank("Any", DISTRICTS.iter().map(|district| (slug(district.name), district.name)));
    html! {
        details {
            summary { "Filters" }
            form.row action="/search" {
                input type="hidden" name="q" value=(params.text("q"));
                (select("Category", "category", categories, params.text("category")))
                (select("District", "district", districts, params.text("district")))
                button { "Apply" }
            }
        }
    }
}

#[derive(Serialize)]
pub(super) struct Suggestion {
    label: String,
    path: String,
}

pub(super) async fn suggest(State(live): State<Live<Map>>, Query(params): Query<Params>) -> Json<Vec<Suggestion>> {
    let (site, query) = (live.lock(), params.text("q"));
    let found = if query.len() < 2 { Vec::new() } else { site.city.suggestions(query) };
    let best = found.iter().take(SUGGESTIONS);
    Json(best.map(|place| Suggestion { label: place.to_string(), path: place.path() }).collect())
}
