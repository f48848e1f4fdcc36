//! The product grid, and the form that adds or edits a product.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Form, Router};
use maud::{Markup, html};
use strum::VariantNames;

use super::grid::{Column, Filter, Grid, Value};
use super::layout::{self, choice, text_field};
use super::model::{CATEGORIES, Product, ProductStatus, Store, one_of};
use crate::common::{
    Live, Money, NotFound, Params, STALE, Visit, complaints, field, is_stale, problems, textarea, version_field,
};

static GRID: Grid<Product> = Grid {
    title: "Products",
    path: "/products",
    add: Some("Add product"),
    rows: |store| &store.products,
    id: |product| product.id,
    search_hint: "Name or SKU",
    keywords: |_, product| format!("{} {}", product.name, product.sku),
    columns: &[
        Column::new("Name", |_, product| Value::Text(product.name.clone())),
        Column::new("SKU", |_, product| Value::Text(product.sku.clone())),
        Column::filtered("Category", Filter::OneOf(&CATEGORIES), |_, product| Value::Text(product.category.to_owned())),
        Column::new("Price", |_, product| Value::Amount(product.price)),
        Column::filtered("Stock", Filter::CountRange, |_, product| Value::Count(product.stock)),
        Column::filtered("Status", Filter::OneOf(ProductStatus::VARIANTS), |_, product| {
            Value::Status(product.status.to_string())
        }),
    ],
};

pub(super) fn routes() -> Router<Live<Store>> {
    Router::new()
        .route("/products", GRID.route())
        .route("/products/new", get(blank).post(create))
        .route("/products/{id}", get(edit).post(update))
}

async fn blank(State(live): State<Live<Store>>) -> Markup {
    editor(&mut live.lock(), None, &Params::default(), &[])
}

async fn create(State(live): State<Live<Store>>, Form(form): Form<Params>) -> Response {
    let mut visit = live.lock();
    let id = visit.products.len() + 1;
    match read(&visit, id, &form) {
        Ok(product) => {
            visit.products.push(product);
            visit.redirect(&format!("/products/{id}"), "The product was added.")
        }
        Err(complaints) => editor(&mut visit, None, &form, &complaints).into_response(),
    }
}

async fn edit(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let mut visit = live.lock();
    let product = visit.products.iter().find(|product| product.id == id).ok_or(NotFound)?;
    let form = Params::default()
        .with("name", &product.name)
        .with("sku", &product.sku)
        .with("category", product.category)
        .with("price", product.price.plain())
        .with("stock", product.stock)
        .with("status", product.status)
        .with("description", &product.description);
    Ok(editor(&mut visit, Some(id), &form, &[]))
}

async fn update(
    State(live): State<Live<Store>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let edited = read(&visit, id, &form);
    let product = visit.products.iter_mut().find(|product| product.id == id).ok_or(NotFound)?;
    Ok(match edited {
        _ if is_stale(&form, &product) => visit.refuse(&format!("/products/{id}"), STALE),
        Ok(edited) => {
            *product = edited;
            visit.redirect(&format!("/products/{id}"), "The product was saved.")
        }
        Err(complaints) => editor(&mut visit, Some(id), &form, &complaints).into_response(),
    })
}

fn read(store: &Store, id: usize, form: &Params) -> Result<Product, Vec<&'static str>> {
    let [name, sku, description] = ["name", "sku", "description"].map(|name| form.text(name).to_owned());
    let category = one_of(&CATEGORIES, form.text("category"));
    let price = Money::parse(form.text("price")).filter(|price| price.0 > 0);
    let (stock, status) = (form.parse::<u32>("stock"), form.parse::<ProductStatus>("status"));
    let taken = store.products.iter().any(|other| other.id != id && other.sku.eq_ignore_ascii_case(&sku));
    let complaints = complaints([
        (name.is_empty(), "Enter a name."),
        (sku.is_empty(), "Enter a SKU."),
        (taken, "Another product has that SKU."),
        (price.is_none(), "Enter a price above zero, such as 19.95."),
        (stock.is_none(), "Enter the stock as a whole number, zero or more."),
        (category.is_none(), "Choose a category."),
        (status.is_none(), "Choose a status."),
    ]);
    match (category, price, stock, status) {
        (Some(category), Some(price), Some(stock), Some(status)) if complaints.is_empty() => {
            Ok(Product { id, sku, name, category, price, stock, status, description })
        }
        _ => Err(complaints),
    }
}

fn editor(visit: &mut Visit<Store>, id: Option<usize>, form: &Params, complaints: &[&str]) -> Markup {
    let saved = visit.products.iter().find(|product| Some(product.id) == id);
    let title = saved.map_or("New product", |product| &product.name).to_owned();
    let content = html! {
        (problems(complaints))
        form.card.editor method="post" novalidate {
            @if let Some(product) = saved { (version_field(product)) }
            (text_field("Name", "name", form))
            (text_field("SKU", "sku", form))
            (text_field("Price", "price", form))
            (field("Stock", "number", "stock", form.text("stock")))
            (choice("Category", "category", &CATEGORIES, form))
            (choice("Status", "status", ProductStatus::VARIANTS, form))
            div.wide { (textarea("Description", "description", form.text("description"))) }
            div.wide { button.primary { "Save product" } }
        }
    };
    layout::page(visit, &title, content)
}
