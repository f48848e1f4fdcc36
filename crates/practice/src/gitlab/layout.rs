//! The header, the project sidebar and small pieces that several pages show.

use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::Forge;
use super::model::{ME, ProjectId, User};
use crate::Site;
use crate::common::{Visit, document};

/// The sidebar's links: text and page.
const SECTIONS: [(&str, &str); 6] = [
    ("Issues", "issues"),
    ("Merge requests", "merge_requests"),
    ("Commits", "commits"),
    ("Contributors", "contributors"),
    ("Members", "members"),
    ("Forks", "forks"),
];

pub(super) fn page(visit: &mut Visit<Forge>, title: &str, content: Markup) -> Response {
    let body = html! { (header(visit)) main { (visit.take_flash()) (content) } };
    document(&format!("{title} · {}", Forge::BRAND), body).into_response()
}

pub(super) fn project_page(visit: &mut Visit<Forge>, id: ProjectId, title: &str, content: Markup) -> Response {
    let flash = visit.take_flash();
    let project = &visit.projects[id];
    let body = html! {
        (header(visit))
        .workspace {
            nav.sidebar {
                a.project href=(project.url()) { (avatar(&project.name)) (project.path) }
                @for (text, page) in SECTIONS { a href=(project.url_of(page)) { (text) } }
            }
            main { (flash) (content) }
        }
    };
    document(&format!("{title} · {}", project.path), body).into_response()
}

fn header(forge: &Forge) -> Markup {
    html! {
        header.topbar {
            a.brand href="/" {
                svg aria-hidden="true" viewBox="0 0 24 24" {
                    path d="M6 7v10M18 10c0 5-12 2-12 7" {}
                    @for (x, y) in [(6, 4), (6, 20), (18, 7)] { circle cx=(x) cy=(y) r="2.5" {} }
                }
                (Forge::BRAND)
            }
            form.grow action="/explore" {
                input type="search" name="q" aria-label="Search projects" placeholder="Search projects"
                    autocomplete="off";
            }
            a href="/explore" { "Explore" }
            a href="/dashboard/issues" { "My issues" }
            a href="/dashboard/merge_requests" { "My reviews" }
            .menu {
                button type="button" aria-haspopup="true" { "Account" }
                div {
                    a href=(forge.users[ME].url()) { "My profile" }
                    a href="/profile" { "Edit profile" }
                    a href="/starred" { "Starred projects" }
                    a href="/logout" { "Sign out" }
                }
            }
        }
    }
}

/// A tile with the name's initial, in a colour that follows from the name.
pub(super) fn avatar(name: &str) -> Markup {
    let hue = name.bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte)) % 360);
    html! { span.avatar aria-hidden="true" style={ "--hue:" (hue) } { (name.chars().next().unwrap_or('?')) } }
}

pub(super) fn user_link(user: &User) -> Markup {
    html! { a href=(user.url()) { (user.name) } }
}
