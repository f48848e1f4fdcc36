//! Category pages and search results, with their filters, sorting and paging.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use strum::VariantArray;

use crate::common::{
    Live, Money, NotFound, Page, Params, counted, field, filter_select, or_blank, problems, select, slug,
};
use crate::shopping::Shop;
use crate::shopping::departments::{Category, categories, listing_path};
use crate::shopping::layout::{SignedIn, picture, storefront};
use crate::shopping::product::Product;

const PRODUCTS_PER_PAGE: usize = 12;
pub(in crate::shopping) const NO_PRODUCTS: &str = "No products match.";

/// Displays as its value in the query string.
#[derive(Clone, Copy, strum::Display, strum::EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(in crate::shopping) enum Sort {
    Featured,
    PriceAsc,
    PriceDesc,
    Rating,
}

impl Sort {
    pub(in crate::shopping) fn label(self) -> &'static str {
        match self {
            Self::Featured => "Featured",
            Self::PriceAsc => "Lowest price",
            Self::PriceDesc => "Highest price",
            Self::Rating => "Best rating",
        }
    }
}

pub(super) async fn search(
    State(live): State<Live<Shop>>,
    visitor: SignedIn,
    Query(params): Query<Params>,
) -> Response {
    let query = params.text("q");
    let title = if query.is_empty() { "All products".to_owned() } else { format!("Results for “{query}”") };
    listing(&live, visitor, &title, &[], &params, |product| product.matches(query))
}

pub(super) async fn category(
    State(live): State<Live<Shop>>,
    visitor: SignedIn,
    Path(wanted): Path<String>,
    Query(params): Query<Params>,
) -> Result<Response, NotFound> {
    let (name, subcategories) = categories()
        .flat_map(|(department, category)| [(department.name, &department.categories[..]), (category.name, &[][..])])
        .find(|(name, _)| slug(name) == wanted)
        .ok_or(NotFound)?;
    let belongs = |product: &Product| product.department.name == name || product.category.name == name;
    Ok(listing(&live, visitor, name, subcategories, &params, belongs))
}

fn listing(
    live: &Live<Shop>,
    visitor: SignedIn,
    title: &str,
    subcategories: &[Category],
    params: &Params,
    belongs: impl Fn(&Product) -> bool,
) -> Response {
    let max_price = Money::parse(params.text("max"));
    // One address for "50" and "50.00", so that a task can name the page.
    if let Some(plain) = max_price.map(Money::plain) {
        let shortest = plain.trim_end_matches(".00");
        if shortest != params.text("max") {
            return Redirect::to(&params.with("max", shortest).query()).into_response();
        }
    }
    let mut shop = live.lock();
    let mut products: Vec<&Product> = shop.products.iter().map(AsRef::as_ref).filter(|item| belongs(item)).collect();
    let brands = products.iter().map(|product| product.brand).collect();
    products.retain(|product| {
        ["", product.brand].contains(&params.text("brand"))
            && max_price.is_none_or(|max| product.price <= max)
            && (product.in_stock || params.text("stock").is_empty())
    });
    arrange(&mut products, params.parse("sort").unwrap_or(Sort::Featured));
    let pinned = products.first().filter(|product| product.sponsored).map(|product| product.id);
    let page = Page::of(&products, PRODUCTS_PER_PAGE, params);
    let content = html! {
        .heading { h1 { (title) } span.muted { (counted(products.len(), "product")) } }
        .listing {
            .card.filters {
                @for category in subcategories { a href=(listing_path(category.name)) { (category.name) } }
                (filters(brands, params))
            }
            div {
                @if max_price.is_none() && !params.text("max").is_empty() {
                    (problems(&["The maximum price must be an amount in dollars."]))
                }
                @if products.is_empty() { p.card { (NO_PRODUCTS) } }
                .tiles { @for product in page.items { (tile(product, pinned == Some(product.id))) } }
                (page.links())
            }
        }
    };
    storefront(&mut shop, visitor, title, content).into_response()
}

/// Sorts, then moves one sponsored product to the front.
fn arrange(products: &mut [&Product], sort: Sort) {
    match sort {
        Sort::Featured => {}
        Sort::PriceAsc => products.sort_by_key(|product| product.price),
        Sort::PriceDesc => products.sort_by_key(|product| Reverse(product.price)),
        Sort::Rating => products.sort_by_key(|product| Reverse(product.rating_tenths())),
    }
    if let Some(sponsored) = products.iter().position(|product| product.sponsored) {
        products[..=sponsored].rotate_right(1);
    }
}

fn filters(brands: BTreeSet<&str>, params: &Params) -> Markup {
    let sorts = Sort::VARIANTS.iter().map(|sort| (sort.to_string(), sort.label()));
    let brands = or_blank("All brands", brands.into_iter().map(|brand| (brand, brand)));
    html! {
        form novalidate role="none" {
            @if !params.text("q").is_empty() { input type="hidden" name="q" value=(params.text("q")); }
            div data-submits { (select("Sort by", "sort", sorts, params.text("sort"))) }
            (filter_select("Brand", "brand", brands, params.text("brand")))
            (field("Maximum price", "number", "max", params.text("max")))
            label.choice {
                input type="checkbox" name="stock" value="1" checked[!params.text("stock").is_empty()];
                "In stock only"
            }
            button.primary { "Apply filters" }
        }
    }
}

fn tile(product: &Product, pinned: bool) -> Markup {
    html! {
        .tile {
            (picture(product))
            @if pinned { span.badge { "Sponsored" } }
            a href=(product.path()) { (product.name) }
            span.muted { (product.summary()) }
        }
    }
}
