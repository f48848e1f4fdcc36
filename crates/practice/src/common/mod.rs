//! What the practice sites share: state, login, page furniture and data generation.

mod data;
mod html;
pub(super) mod login;
mod paging;
mod query;
mod search;
mod version;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::response::{IntoResponse, Redirect, Response};
pub(super) use coact_base::words::counted;
pub(super) use data::{Money, TODAY, days_ago, long_date, persona, pick, rng, slug};
pub(super) use html::{NotFound, document, field, filter_select, or_blank, problems, select, textarea};
pub(super) use login::Account;
use maud::{Markup, html};
pub(super) use paging::Page;
pub(super) use query::{Params, complaints, is_email, parse_date};
pub(super) use search::{matches_search, matches_unfinished, words};
pub(super) use version::{STALE, is_stale, version_field};

pub(super) const BASE_STYLE: &str = include_str!("base.css");
pub(super) const BASE_SCRIPT: &str = concat!(include_str!("base.js"), include_str!("unsaved.js"));

/// One episode's copy of a site.
pub(super) struct Live<S>(Arc<Mutex<Visit<S>>>);

/// A site's state, and the message that its next page shows.
pub(super) struct Visit<S> {
    state: S,
    flash: Markup,
}

impl<S> Live<S> {
    pub(super) fn new(state: S) -> Self {
        Self(Arc::new(Mutex::new(Visit { state, flash: html! {} })))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Visit<S>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S> Clone for Live<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<S> Visit<S> {
    /// Ends the handling of a form that was accepted: goes to `path` and shows `message` there.
    pub(super) fn redirect(&mut self, path: &str, message: impl AsRef<str>) -> Response {
        self.flash = html! { p.notice role="status" { (message.as_ref()) } };
        Redirect::to(path).into_response()
    }

    /// The same for a request that changed nothing.
    pub(super) fn refuse(&mut self, path: &str, complaint: impl AsRef<str>) -> Response {
        self.flash = problems(&[complaint]);
        Redirect::to(path).into_response()
    }

    /// The message that the last form left, which is shown once. The page's script can add to it.
    pub(super) fn take_flash(&mut self) -> Markup {
        html! { #messages { (std::mem::take(&mut self.flash)) } }
    }
}

impl<S> Deref for Visit<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.state
    }
}

impl<S> DerefMut for Visit<S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.state
    }
}
