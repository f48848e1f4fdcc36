//! The route planner, and a route's page and printable sheet.

use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use strum::VariantArray;

use super::PAGE_SIZE;
use super::layout::{Viewer, suggesting};
use crate::common::{NotFound, Params, document, field, problems, select};
use crate::map::city::City;
use crate::map::drawing::Overlay;
use crate::map::place::Place;
use crate::map::routing::{Mode, Route};

/// A route has one address, however its ends were typed.
pub(in crate::map) fn route_path(from: &Place, to: &Place, mode: Mode) -> String {
    format!("/route/{}/{}/{mode}", from.id, to.id)
}

pub(in crate::map) fn print_path(from: &Place, to: &Place, mode: Mode) -> String {
    format!("/print/{}/{}/{mode}", from.id, to.id)
}

pub(super) async fn plan(viewer: Viewer, Query(params): Query<Params>) -> Response {
    let (city, mode) = (&viewer.site.city, params.parse("mode").unwrap_or(Mode::Car));
    // Only the form sends a mode; a link from a place leaves one end blank on purpose.
    let submitted = !params.text("mode").is_empty();
    let (mut complaints, mut choices) = (Vec::new(), Vec::new());
    if submitted && params.parse::<Mode>("mode").is_none() {
        complaints.push(format!("There is no way to travel by \"{}\". Choose one of the list.", params.text("mode")));
    }
    let ends = [("from", "start"), ("to", "destination")].map(|(name, noun)| {
        let text = params.text(name);
        let (named, candidates) = (city.named(text), city.candidates(text));
        match text {
            "" if submitted => complaints.push(format!("Enter a {noun}.")),
            "" => {}
            _ if candidates.is_empty() => complaints.push(format!("No place matches \"{text}\".")),
            _ if named.is_none() => choices.push((name, noun, candidates)),
            _ => {}
        }
        named
    });
    if let [Some(from), Some(to)] = ends {
        if from.id == to.id {
            complaints.push("The start and the destination are the same place.".to_owned());
        } else if complaints.is_empty() {
            return Redirect::to(&route_path(from, to, mode)).into_response();
        }
    }
    let panel = html! {
        (problems(&complaints))
        p.muted { "Enter two places by name or address. For a branch of a chain, add its district." }
        @for (name, noun, candidates) in &choices {
            h2 { "Which " (noun) " do you mean?" }
            ul.rows {
                @for place in candidates.iter().take(PAGE_SIZE) {
                    li { a href=(params.with(name, place).query()) { (place) } span.muted { (place.address()) } }
                }
            }
            @if candidates.len() > PAGE_SIZE { p.muted { "More places match. Type more of the name." } }
        }
    };
    let form = planner(params.text("from"), params.text("to"), mode);
    viewer.page_under(form, "Plan a trip", &Overlay::default(), panel).into_response()
}

fn planner(from: &str, to: &str, mode: Mode) -> Markup {
    let modes = Mode::VARIANTS.iter().map(|mode| (mode.to_string(), mode.title()));
    // In one row, so that one field's suggestions never cover the next field.
    html! {
        form.planner.row action="/directions" {
            (suggesting(field("From", "text", "from", from)))
            (suggesting(field("To", "text", "to", to)))
            (select("Travel by", "mode", modes, &mode.to_string()))
            button.primary { "Get directions" }
        }
    }
}

type TripPath = Path<(usize, usize, String)>;

struct Trip<'a> {
    from: &'a Place,
    to: &'a Place,
    mode: Mode,
    route: Route,
}

impl<'a> Trip<'a> {
    fn at(city: &'a City, Path((from, to, mode)): TripPath) -> Option<Self> {
        let (from, to, mode) = (city.place(from)?, city.place(to)?, mode.parse().ok()?);
        let route = city.route(from, to, mode).filter(|_| from.id != to.id)?;
        Some(Self { from, to, mode, route })
    }

    fn title(&self) -> String {
        format!("{} to {} {}", self.from.name, self.to.name, self.mode.phrase())
    }

    fn steps(&self) -> Markup {
        let mut steps = self.route.steps();
        steps.push(format!("Arrive at {}, {}", self.to.name, self.to.address()));
        html! { ul.rows { @for (index, step) in steps.iter().enumerate() { li { (index + 1) ". " (step) } } } }
    }
}

pub(super) async fn show(viewer: Viewer, path: TripPath) -> Result<Markup, NotFound> {
    let trip = Trip::at(&viewer.site.city, path).ok_or(NotFound)?;
    let Trip { from, to, mode, .. } = trip;
    let panel = html! {
        p.total { (trip.route.summary()) }
        @for place in [from, to] { @if place.closed_down { p.problem { (place.name) " is permanently closed." } } }
        div.actions {
            a href=(route_path(to, from, mode)) { "Reverse" }
            a href=(print_path(from, to, mode)) target="_blank" { "Printable version" }
            a href=(to.path()) { "Destination details" }
        }
        (trip.steps())
    };
    let form = planner(&from.to_string(), &to.to_string(), mode);
    Ok(viewer.page_under(form, &trip.title(), &Overlay::trip(from, to, trip.route.points()), panel))
}

pub(super) async fn print(viewer: Viewer, path: TripPath) -> Result<Markup, NotFound> {
    let trip = Trip::at(&viewer.site.city, path).ok_or(NotFound)?;
    let body = html! {
        main.sheet {
            h1 { (trip.title()) }
            p { "From " (trip.from) " to " (trip.to) }
            p.total { (trip.route.summary()) }
            (trip.steps())
        }
    };
    Ok(document("Printable directions", body))
}
