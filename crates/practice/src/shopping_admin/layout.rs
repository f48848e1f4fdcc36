//! The sidebar and the pieces that several pages share.

use std::fmt::Display;

use maud::{Markup, html};

use super::Store;
use crate::Site;
use crate::common::{self, Params, Visit, document, slug};

pub(super) fn page(visit: &mut Visit<Store>, title: &str, content: Markup) -> Markup {
    page_with_actions(visit, title, html! {}, content)
}

/// A page with buttons beside its heading.
pub(super) fn page_with_actions(visit: &mut Visit<Store>, title: &str, actions: Markup, content: Markup) -> Markup {
    let body = html! {
        (sidebar())
        main.office {
            div.heading { h1 { (title) } (actions) }
            (visit.take_flash())
            (content)
        }
    };
    document(&format!("{title} - {}", Store::BRAND), body)
}

fn sidebar() -> Markup {
    html! {
        nav.sidebar {
            div.logo aria-hidden="true" {
                svg viewBox="0 0 40 28" { path d="M0 28 14 2l8 14 5-8 13 20z" {} }
                "Fernhollow"
            }
            a href="/" { "Dashboard" }
            a href="/orders" { "Orders" }
            a href="/customers" { "Customers" }
            a href="/products" { "Products" }
            a href="/reviews" { "Reviews" }
            div.menu {
                button aria-haspopup="true" { "Reports" }
                div.flyout {
                    a href="/reports/sales" { "Sales" }
                    a href="/reports/best-sellers" { "Best sellers" }
                }
            }
            a.last href="/logout" { "Sign out" }
        }
    }
}

/// A line such as "Phone: 555-0100".
pub(super) fn detail(label: &str, value: impl Display) -> Markup {
    html! { p.detail { (format!("{label}: {value}")) } }
}

pub(super) fn badge(status: &str) -> Markup {
    html! { span.badge.(slug(status)) { (status) } }
}

/// A labelled text box that shows its value in `form`.
pub(super) fn text_field(label: &str, name: &str, form: &Params) -> Markup {
    common::field(label, "text", name, form.text(name))
}

/// A `<select>` whose values are its texts.
pub(super) fn choice(label: &str, name: &str, choices: &[&str], form: &Params) -> Markup {
    common::select(label, name, choices.iter().map(|choice| (choice, choice)), form.text(name))
}
