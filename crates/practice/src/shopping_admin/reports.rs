//! Reports over a range of dates. The page's script fetches the best sellers.

use axum::Router;
use axum::extract::{Query, State};
use axum::routing::get;
use maud::{Markup, html};
use strum::VariantNames;

use super::sales::{Dates, Period, Takings};
use super::{Store, layout};
use crate::common::{Live, Params, field, long_date, parse_date, problems};

const BEST_SELLERS_SHOWN: usize = 10;

pub(super) fn routes() -> Router<Live<Store>> {
    Router::new()
        .route("/reports/sales", get(sales))
        .route("/reports/best-sellers", get(best_sellers))
        .route("/reports/best-sellers/table", get(best_sellers_table))
}

async fn sales(State(live): State<Live<Store>>, Query(params): Query<Params>) -> Markup {
    let mut visit = live.lock();
    let period = params.parse("period").unwrap_or(Period::Month);
    let content = html! {
        form.row.filters {
            (date_fields(&params))
            (layout::choice("Group by", "period", Period::VARIANTS, &params))
            button.primary { "Show report" }
        }
        (report(&visit, &params, |dates| html! {
            tr { th { "Period" } th { "Orders" } th { "Units" } th { "Sales" } }
            @for (start, takings) in visit.takings_by(period, dates) {
                tr { td { (period.name(start)) } (cells(takings)) }
            }
            tr.total { td { "Total" } (cells(visit.takings(dates))) }
        }))
    };
    layout::page(&mut visit, "Sales report", content)
}

async fn best_sellers(State(live): State<Live<Store>>, Query(params): Query<Params>) -> Markup {
    let content = html! {
        form.row.filters data-fetches="/reports/best-sellers/table" {
            (date_fields(&params))
            button.primary { "Show report" }
        }
        div #report {}
    };
    layout::page(&mut live.lock(), "Best sellers report", content)
}

async fn best_sellers_table(State(live): State<Live<Store>>, Query(params): Query<Params>) -> Markup {
    let visit = live.lock();
    report(&visit, &params, |dates| {
        html! {
            tr { th { "Product" } th { "Orders" } th { "Units" } th { "Sales" } }
            @for (product, takings) in visit.best_sellers(dates).into_iter().take(BEST_SELLERS_SHOWN) {
                tr { td { a href={ "/products/" (product.id) } { (product.name) } } (cells(takings)) }
            }
        }
    })
}

fn date_fields(params: &Params) -> Markup {
    html! { (field("From", "date", "from", params.text("from"))) (field("To", "date", "to", params.text("to"))) }
}

fn cells(takings: Takings) -> Markup {
    html! { td { (takings.orders) } td { (takings.units) } td { (takings.amount) } }
}

/// A table of `rows` for the dates asked for, or the reason why there is none.
fn report(store: &Store, params: &Params, rows: impl Fn(&Dates) -> Markup) -> Markup {
    if params.text("from").is_empty() && params.text("to").is_empty() {
        return html! { p.muted { "Choose the first and last day of the report." } };
    }
    let dates = match (parse_date(params.text("from")), parse_date(params.text("to"))) {
        (Some(from), Some(to)) if from <= to => from..=to,
        (Some(_), Some(_)) => return problems(&["The first day must not be after the last."]),
        _ => return problems(&["Enter both dates, each with a four-digit year."]),
    };
    let (from, to) = (long_date(*dates.start()), long_date(*dates.end()));
    html! {
        p.muted.summary { (format!("{from} to {to}, without cancelled and refunded orders")) }
        @if store.takings(&dates).orders == 0 {
            p { "Nothing was sold on these days." }
        } @else {
            table { (rows(&dates)) }
        }
    }
}
