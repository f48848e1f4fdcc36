//! The directory, one forum's posts and handbook, subscribing, and founding a forum.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::layout::{forum_link, page, user_link, with_sidebar};
use super::listing::{chosen_sort, filter, flair_select, list, sort_tabs};
use super::{Site, length_problem};
use crate::common::{NotFound, Params, Visit, counted, field, problems, textarea};
use crate::reddit::Board;
use crate::reddit::model::{Flair, Forum, Sort};

pub(super) async fn directory(State(live): Site) -> Markup {
    let mut site = live.lock();
    let content = html! {
        .toolbar { h1 { (counted(site.forums.len(), "forum")) } a href="/forums/new" { "Create a forum" } }
        @for forum in &site.forums {
            .forum {
                (forum_link(&forum.name))
                span { (forum.description) }
                span.muted { (counted(forum.subscribers(), "subscriber")) }
                (subscription_button(forum, true))
            }
        }
    };
    page(&mut site, "Forums", content)
}

pub(super) async fn show(
    State(live): Site,
    Path(name): Path<String>,
    Query(params): Query<Params>,
) -> Result<Markup, NotFound> {
    let mut site = live.lock();
    let forum = site.forum(&name).ok_or(NotFound)?;
    let sort = chosen_sort(&params, Sort::Hot);
    let flair: Option<Flair> = params.parse("flair");
    let mut posts = site.posts_in(&name, sort);
    posts.retain(|post| flair.is_none_or(|flair| post.flair == flair));
    posts.sort_by_key(|post| !post.pinned);
    let title = forum.to_string();
    let feed = html! {
        h1 { (title) }
        .toolbar { (sort_tabs(&params, sort)) (filter(&params, flair_select("Any flair", &params))) }
        (list(&posts, &params, false))
    };
    let content = with_sidebar(feed, sidebar(forum));
    Ok(page(&mut site, &title, content))
}

pub(super) fn sidebar(forum: &Forum) -> Markup {
    html! {
        h2 { (format!("About {forum}")) }
        p { (forum.description) }
        p.muted { (counted(forum.subscribers(), "subscriber")) }
        p { "Moderator: " (user_link(&forum.moderator)) }
        (subscription_button(forum, false))
        a href=(format!("/submit?forum={}", forum.name)) { "New post" }
        a href=(format!("/{forum}/handbook")) target="_blank" { "Handbook (opens in a new tab)" }
    }
}

fn subscription_button(forum: &Forum, in_directory: bool) -> Markup {
    let (text, preposition) = if forum.subscribed { ("Unsubscribe", "from") } else { ("Subscribe", "to") };
    html! {
        form method="post" action=(format!("/{forum}/subscription")) {
            input type="hidden" name="subscribed" value=(!forum.subscribed);
            input type="hidden" name="in_directory" value=(in_directory);
            button.primary[!forum.subscribed] aria-label=(format!("{text} {preposition} {forum}")) { (text) }
        }
    }
}

pub(super) async fn subscribe(
    State(live): Site,
    Path(name): Path<String>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let forum = site.forum(&name).ok_or(NotFound)?;
    let (path, subscribed): (_, bool) = (forum.path(), form.parse("subscribed").ok_or(NotFound)?);
    let back = if form.parse("in_directory") == Some(true) { "/forums" } else { &path };
    if !subscribed && !forum.subscribed {
        return Ok(site.refuse(back, format!("You are not subscribed to f/{name}.")));
    }
    site.set_subscribed(&name, subscribed);
    let done = if subscribed { "subscribed to" } else { "unsubscribed from" };
    Ok(site.redirect(back, format!("You have {done} f/{name}.")))
}

pub(super) async fn handbook(State(live): Site, Path(name): Path<String>) -> Result<Markup, NotFound> {
    let mut site = live.lock();
    let forum = site.forum(&name).ok_or(NotFound)?;
    let title = format!("Handbook of {forum}");
    let content = html! {
        .card {
            h1 { (title) }
            h2 { "Posting" }
            p { "Stay on topic, search before you ask, and give each post the flair that fits it." }
            p { (format!("Please make at most {} posts a week, and 2 a day.", forum.weekly_post_limit)) }
            h2 { "Commenting" }
            p { "Be kind. Downvote what adds nothing, not what you disagree with. Report spam instead of replying." }
            @if let Some(greeting) = forum.greeting {
                h2 { "New members" }
                p { "Introduce yourself with a comment on the pinned post that says just this:" }
                blockquote { (greeting) }
            }
            (forum_link(&name))
        }
    };
    Ok(page(&mut site, &title, content))
}

pub(super) async fn blank_form(State(live): Site) -> Markup {
    form_page(&mut live.lock(), &Params::default(), &[])
}

pub(super) async fn create(State(live): Site, Form(form): Form<Params>) -> Response {
    let mut site = live.lock();
    let name = form.text("name").to_lowercase();
    let name = name.strip_prefix("f/").unwrap_or(&name);
    let mut complaints = Vec::new();
    if !(3..=24).contains(&name.len()) || !name.chars().all(|c| c.is_ascii_alphanumeric()) {
        complaints.push("Name must be 3 to 24 letters or digits, without spaces.".to_owned());
    } else if site.forum(name).is_some() {
        complaints.push(format!("There is already a forum called f/{name}."));
    }
    complaints.extend(length_problem("Description", form.text("description"), 200));
    if !complaints.is_empty() {
        return form_page(&mut site, &form, &complaints).into_response();
    }
    site.found_forum(name, form.text("description"));
    site.redirect(&format!("/f/{name}"), "Your forum has been created.")
}

fn form_page(site: &mut Visit<Board>, form: &Params, complaints: &[String]) -> Markup {
    let content = html! {
        form.card method="post" {
            h1 { "Create a forum" }
            (problems(complaints))
            (field("Name", "text", "name", form.text("name")))
            (textarea("Description", "description", form.text("description")))
            button.primary { "Create forum" }
        }
    };
    page(site, "Create a forum", content)
}
