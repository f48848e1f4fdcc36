//! What every page has: the header, and a panel beside the map.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use maud::{Markup, html};

use crate::Site;
use crate::common::{Live, document, login};
use crate::map::Map;
use crate::map::drawing::Overlay;
use crate::map::place::Place;

/// The site as one request finds it. It is a copy, so changes go through the lock.
pub(super) struct Viewer {
    pub(super) site: Map,
    pub(super) signed_in: bool,
    flash: Markup,
}

impl FromRequestParts<Live<Map>> for Viewer {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, live: &Live<Map>) -> Result<Self, Infallible> {
        let signed_in = login::is_signed_in::<Map>(&parts.headers);
        let mut visit = live.lock();
        Ok(Self { site: Map::clone(&visit), signed_in, flash: visit.take_flash() })
    }
}

impl Viewer {
    pub(super) fn page(&self, title: &str, overlay: &Overlay, panel: Markup) -> Markup {
        self.page_under(html! {}, title, overlay, panel)
    }

    /// A page with a bar across its full width.
    pub(super) fn page_under(&self, bar: Markup, title: &str, overlay: &Overlay, panel: Markup) -> Markup {
        let body = html! {
            (self.header())
            main {
                (bar)
                div.split {
                    div.panel { (self.flash) h1 { (title) } (panel) }
                    div.map {
                        (overlay.draw())
                        div.zoom {
                            button aria-label="Zoom in" data-zoom="0.625" { span aria-hidden="true" { "+" } }
                            button aria-label="Zoom out" data-zoom="1.6" { span aria-hidden="true" { "−" } }
                        }
                    }
                }
            }
        };
        document(&format!("{title} · {}", Map::BRAND), body)
    }

    fn header(&self) -> Markup {
        html! {
            header.topbar {
                a.brand href="/" { (Map::BRAND) }
                form action="/search" {
                    (suggesting(html! {
                        input type="search" name="q" aria-label="Search places" placeholder="Search places"
                            autocomplete="off";
                    }))
                    button { "Search" }
                }
                nav {
                    a href="/directions" { "Directions" }
                    a href="/saved" { "Saved places" }
                    a href="/notes" { "Map notes" }
                    @if self.signed_in { a href="/logout" { "Sign out" } } @else { a href="/login" { "Sign in" } }
                }
            }
        }
    }
}

/// Gives a field suggestions of places as the visitor types.
pub(super) fn suggesting(field: Markup) -> Markup {
    html! { div.suggest { (field) div.suggestions {} } }
}

/// A list's row, numbered like its marker, with any further line and controls.
pub(super) fn place_row(number: usize, place: &Place, line: Option<String>, controls: Markup) -> Markup {
    html! {
        li {
            span.number aria-hidden="true" { (number) }
            div.grow {
                a href=(place.path()) { (place) }
                @if place.sponsored { span.tag { "Sponsored" } }
                @if place.closed_down { span.tag.closed { "Permanently closed" } }
                p.muted { (place.summary()) }
                @if let Some(line) = line { p.muted { (line) } }
            }
            (controls)
        }
    }
}

/// The complaint about a text that is too long, if it is.
pub(super) fn too_long(what: &str, text: &str, limit: usize) -> Option<String> {
    (text.chars().count() > limit).then(|| format!("{what} can have at most {limit} characters."))
}
