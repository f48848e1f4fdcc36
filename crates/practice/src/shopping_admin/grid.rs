//! A searchable, filterable, sortable and paged table, described by its columns.

use std::fmt;

use axum::extract::{Query, State};
use axum::routing::{MethodRouter, get};
use jiff::civil::Date;
use maud::{Markup, html};

use super::{Store, layout};
use crate::common::{
    Live, Money, Page, Params, counted, field, long_date, matches_search, or_blank, parse_date, problems, select, slug,
};

const PAGE_SIZE: usize = 12;

pub(super) struct Grid<T: 'static> {
    pub(super) title: &'static str,
    pub(super) path: &'static str,
    /// The label of the link to `{path}/new`, if records can be added.
    pub(super) add: Option<&'static str>,
    /// Oldest first. The grid shows the newest first until it is sorted.
    pub(super) rows: fn(&Store) -> &[T],
    /// The first cell links to `{path}/{id}`.
    pub(super) id: fn(&T) -> usize,
    pub(super) search_hint: &'static str,
    /// The text in which every word of a search must occur.
    pub(super) keywords: fn(&Store, &T) -> String,
    pub(super) columns: &'static [Column<T>],
}

pub(super) struct Column<T> {
    heading: &'static str,
    value: fn(&Store, &T) -> Value,
    filter: Option<Filter>,
}

#[derive(Clone, Copy)]
pub(super) enum Filter {
    OneOf(&'static [&'static str]),
    DateRange,
    CountRange,
}

/// A cell's content, which sorts by its meaning and not by its text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value {
    Id(usize),
    Text(String),
    Status(String),
    Count(u32),
    Amount(Money),
    Day(Date),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "#{id}"),
            Self::Text(text) | Self::Status(text) => text.fmt(f),
            Self::Count(count) => count.fmt(f),
            Self::Amount(amount) => amount.fmt(f),
            Self::Day(date) => long_date(*date).fmt(f),
        }
    }
}

impl<T> Column<T> {
    pub(super) const fn new(heading: &'static str, value: fn(&Store, &T) -> Value) -> Self {
        Self { heading, value, filter: None }
    }

    pub(super) const fn filtered(heading: &'static str, filter: Filter, value: fn(&Store, &T) -> Value) -> Self {
        Self { heading, value, filter: Some(filter) }
    }

    /// Its name in a query string.
    fn key(&self) -> String {
        slug(self.heading)
    }

    /// The label and parameter of each end of a range filter.
    fn ends(&self) -> [(String, String); 2] {
        ["from", "to"].map(|end| (format!("{} {end}", self.heading), format!("{}_{end}", self.key())))
    }

    fn controls(&self, params: &Params) -> Markup {
        let range =
            |kind| html! { @for (label, name) in self.ends() { (field(&label, kind, &name, params.text(&name))) } };
        match self.filter {
            None => html! {},
            Some(Filter::DateRange) => range("date"),
            Some(Filter::CountRange) => range("number"),
            Some(Filter::OneOf(choices)) => {
                let options = or_blank("Any", choices.iter().map(|choice| (choice, choice)));
                select(self.heading, &self.key(), options, params.text(&self.key()))
            }
        }
    }

    /// Keeps the rows that pass this column's filter, or says why the filter cannot be used.
    fn narrow(&self, store: &Store, rows: &mut Vec<&T>, params: &Params) -> Result<(), String> {
        let read: fn(&str) -> Option<Value> = match self.filter {
            None => return Ok(()),
            Some(Filter::DateRange) => |text| parse_date(text).map(Value::Day),
            Some(Filter::CountRange) => |text| text.parse().ok().map(Value::Count),
            Some(Filter::OneOf(choices)) => {
                match params.text(&self.key()) {
                    "" => {}
                    chosen if choices.contains(&chosen) => {
                        rows.retain(|row| (self.value)(store, row).to_string() == chosen);
                    }
                    _ => return Err(not_valid(self.heading)),
                }
                return Ok(());
            }
        };
        let [low, high] = self.ends().map(|(label, name)| match params.text(&name) {
            "" => Ok(None),
            text => read(text).map(Some).ok_or_else(|| not_valid(&label)),
        });
        let (low, high) = (low?, high?);
        rows.retain(|row| {
            let value = (self.value)(store, row);
            low.as_ref().is_none_or(|low| *low <= value) && high.as_ref().is_none_or(|high| value <= *high)
        });
        Ok(())
    }

    /// A heading that sorts upwards, or downwards if the grid is already sorted upwards by it.
    fn sort_link(&self, params: &Params) -> Markup {
        let order = (params.text("sort") == self.key()).then(|| direction(params));
        let next = if order == Some("ascending") { "desc" } else { "asc" };
        let href = params.with("sort", self.key()).with("dir", next).with("page", "").query();
        html! { th aria-sort=[order] { a href=(href) { (self.heading) } } }
    }
}

fn not_valid(label: &str) -> String {
    format!("The value of \"{label}\" is not valid, so that filter was ignored.")
}

fn direction(params: &Params) -> &'static str {
    if params.text("dir") == "desc" { "descending" } else { "ascending" }
}

/// As in "3 records found".
pub(super) fn found(count: usize) -> String {
    format!("{} found", counted(count, "record"))
}

impl<T> Grid<T> {
    pub(super) fn route(&'static self) -> MethodRouter<Live<Store>> {
        get(move |State(live): State<Live<Store>>, Query(params): Query<Params>| async move {
            let mut visit = live.lock();
            let add = html! { @if let Some(label) = self.add { a.action href={ (self.path) "/new" } { (label) } } };
            let content = self.content(&visit, &params);
            layout::page_with_actions(&mut visit, self.title, add, content)
        })
    }

    /// The rows that hold every word of `query`, newest first.
    fn search<'a>(&self, store: &'a Store, query: &str) -> Vec<&'a T> {
        let matches = |row: &&T| matches_search(&(self.keywords)(store, row), query);
        (self.rows)(store).iter().rev().filter(matches).collect()
    }

    /// Just these rows, without controls.
    pub(super) fn excerpt(&self, store: &Store, rows: &[&T]) -> Markup {
        self.table(store, rows, |column| html! { th { (column.heading) } })
    }

    fn content(&self, store: &Store, params: &Params) -> Markup {
        let mut rows = self.search(store, params.text("q"));
        let complaints: Vec<String> =
            self.columns.iter().filter_map(|column| column.narrow(store, &mut rows, params).err()).collect();
        let mut summary = found(rows.len());
        if let Some(column) = self.columns.iter().find(|column| column.key() == params.text("sort")) {
            rows.sort_by_cached_key(|row| (column.value)(store, row));
            if direction(params) == "descending" {
                rows.reverse();
            }
            summary += &format!(", sorted by {}, {}", column.heading, direction(params));
        }
        let page = Page::of(&rows, PAGE_SIZE, params);
        html! {
            (self.filters(params))
            (problems(&complaints))
            p.muted.summary { (summary) }
            (self.table(store, page.items, |column| column.sort_link(params)))
            (page.links())
        }
    }

    fn filters(&self, params: &Params) -> Markup {
        html! {
            form.row.filters action=(self.path) {
                label.field.grow {
                    span { "Search" }
                    input type="search" name="q" value=(params.text("q")) placeholder=(self.search_hint)
                        autocomplete="off";
                }
                @for column in self.columns { (column.controls(params)) }
                @for name in ["sort", "dir"] {
                    @if !params.text(name).is_empty() { input type="hidden" name=(name) value=(params.text(name)); }
                }
                button.primary { "Apply" }
                a.action href=(self.path) { "Reset" }
            }
        }
    }

    fn table(&self, store: &Store, rows: &[&T], heading: impl Fn(&Column<T>) -> Markup) -> Markup {
        html! {
            table {
                tr { @for column in self.columns { (heading(column)) } }
                @for row in rows {
                    tr {
                        @for (index, column) in self.columns.iter().enumerate() {
                            td {
                                @match (column.value)(store, row) {
                                    value if index == 0 => a href={ (self.path) "/" ((self.id)(row)) } { (value) },
                                    Value::Status(status) => (layout::badge(&status)),
                                    value => (value),
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
