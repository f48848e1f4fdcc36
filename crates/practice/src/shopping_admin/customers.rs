//! The customer grid, a customer's page, and the form that adds or edits one.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Form, Router};
use maud::{Markup, html};

use super::grid::{Column, Filter, Grid, Value};
use super::layout::{self, choice, detail, text_field};
use super::model::{Customer, GROUPS, Store, one_of};
use super::orders;
use crate::common::{
    Live, NotFound, Params, STALE, TODAY, Visit, complaints, is_email, is_stale, long_date, problems, version_field,
};

static GRID: Grid<Customer> = Grid {
    title: "Customers",
    path: "/customers",
    add: Some("Add customer"),
    rows: |store| &store.customers,
    id: |customer| customer.id,
    search_hint: "Name, email, phone or city",
    keywords: |_, Customer { name, email, phone, city, .. }| format!("{name} {email} {phone} {city}"),
    columns: &[
        Column::new("Name", |_, customer| Value::Text(customer.name.clone())),
        Column::new("Email", |_, customer| Value::Text(customer.email.clone())),
        Column::new("City", |_, customer| Value::Text(customer.city.clone())),
        Column::filtered("Group", Filter::OneOf(&GROUPS), |_, customer| Value::Text(customer.group.to_owned())),
        Column::filtered("Joined", Filter::DateRange, |_, customer| Value::Day(customer.since)),
    ],
};

pub(super) fn routes() -> Router<Live<Store>> {
    Router::new()
        .route("/customers", GRID.route())
        .route("/customers/new", get(blank).post(create))
        .route("/customers/{id}", get(show))
        .route("/customers/{id}/edit", get(edit).post(update))
}

fn find(store: &Store, id: usize) -> Result<&Customer, NotFound> {
    store.customers.iter().find(|customer| customer.id == id).ok_or(NotFound)
}

async fn show(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let mut visit = live.lock();
    let customer = find(&visit, id)?.clone();
    let orders = visit.orders_of(&customer);
    let content = html! {
        div.cards {
            div.card {
                (detail("Email", &customer.email))
                (detail("Phone", &customer.phone))
                (detail("City", &customer.city))
            }
            div.card { (detail("Group", customer.group)) (detail("Joined", long_date(customer.since))) }
        }
        h2 { "Order history" }
        @if orders.is_empty() { p { "No orders yet." } } @else { (orders::GRID.excerpt(&visit, &orders)) }
    };
    let edit = html! { a.action href={ "/customers/" (id) "/edit" } { "Edit customer" } };
    Ok(layout::page_with_actions(&mut visit, &customer.name, edit, content))
}

async fn blank(State(live): State<Live<Store>>) -> Markup {
    editor(&mut live.lock(), None, &Params::default(), &[])
}

async fn create(State(live): State<Live<Store>>, Form(form): Form<Params>) -> Response {
    let mut visit = live.lock();
    let id = visit.customers.len() + 1;
    match read(&visit, id, &form) {
        Ok(customer) => {
            visit.customers.push(customer);
            visit.redirect(&format!("/customers/{id}"), "The customer was added.")
        }
        Err(complaints) => editor(&mut visit, None, &form, &complaints).into_response(),
    }
}

async fn edit(State(live): State<Live<Store>>, Path(id): Path<usize>) -> Result<Markup, NotFound> {
    let mut visit = live.lock();
    let customer = find(&visit, id)?;
    let form = Params::default()
        .with("name", &customer.name)
        .with("email", &customer.email)
        .with("phone", &customer.phone)
        .with("city", &customer.city)
        .with("group", customer.group);
    Ok(editor(&mut visit, Some(id), &form, &[]))
}

async fn update(
    State(live): State<Live<Store>>,
    Path(id): Path<usize>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut visit = live.lock();
    let edited = read(&visit, id, &form);
    let customer = visit.customers.iter_mut().find(|customer| customer.id == id).ok_or(NotFound)?;
    Ok(match edited {
        _ if is_stale(&form, &customer) => visit.refuse(&format!("/customers/{id}/edit"), STALE),
        Ok(edited) => {
            *customer = Customer { since: customer.since, ..edited };
            visit.redirect(&format!("/customers/{id}"), "The customer was saved.")
        }
        Err(complaints) => editor(&mut visit, Some(id), &form, &complaints).into_response(),
    })
}

fn read(store: &Store, id: usize, form: &Params) -> Result<Customer, Vec<&'static str>> {
    let [name, email, phone, city] = ["name", "email", "phone", "city"].map(|name| form.text(name).to_owned());
    let group = one_of(&GROUPS, form.text("group"));
    let taken = store.customers.iter().any(|other| other.id != id && other.email.eq_ignore_ascii_case(&email));
    let complaints = complaints([
        (name.is_empty(), "Enter a name."),
        (!is_email(&email), "Enter an email address such as name@post.example."),
        (taken, "Another customer has that email address."),
        (!phone.is_empty() && !is_phone_number(&phone), "Enter a phone number such as 555-0100, or none."),
        (group.is_none(), "Choose a group."),
    ]);
    match group {
        Some(group) if complaints.is_empty() => Ok(Customer { id, name, email, phone, city, group, since: TODAY }),
        _ => Err(complaints),
    }
}

fn is_phone_number(text: &str) -> bool {
    (7..=15).contains(&text.chars().filter(char::is_ascii_digit).count())
        && text.chars().all(|c| c.is_ascii_digit() || "+-(). ".contains(c))
}

fn editor(visit: &mut Visit<Store>, id: Option<usize>, form: &Params, complaints: &[&str]) -> Markup {
    let saved = id.and_then(|id| find(visit, id).ok());
    let title = if saved.is_some() { "Edit customer" } else { "New customer" };
    let content = html! {
        (problems(complaints))
        form.card.editor method="post" {
            @if let Some(customer) = saved { (version_field(customer)) }
            (text_field("Name", "name", form))
            (text_field("Email", "email", form))
            (text_field("Phone", "phone", form))
            (text_field("City", "city", form))
            (choice("Group", "group", &GROUPS, form))
            div.wide { button.primary { "Save customer" } }
        }
    };
    layout::page(visit, title, content)
}
