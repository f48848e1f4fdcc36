//! Members' profiles, and editing one's own.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::layout::{page, tab, with_sidebar};
use super::listing::sorted_list;
use super::{PAGE_SIZE, Site, length_problem, threads};
use crate::common::{
    NotFound, Page, Params, STALE, Visit, field, is_stale, long_date, problems, textarea, version_field,
};
use crate::reddit::Board;
use crate::reddit::model::{ME, Sort, user_path};

pub(super) async fn posts(
    State(live): Site,
    Path(name): Path<String>,
    Query(params): Query<Params>,
) -> Result<Markup, NotFound> {
    let mut site = live.lock();
    let list = sorted_list(site.posts_by(&name), &params, Sort::New);
    profile(&mut site, &name, false, list)
}

pub(super) async fn comments(
    State(live): Site,
    Path(name): Path<String>,
    Query(params): Query<Params>,
) -> Result<Markup, NotFound> {
    let mut site = live.lock();
    let comments = site.comments_by(&name);
    let page = Page::of(&comments, PAGE_SIZE, &params);
    let list = html! {
        @if comments.is_empty() { p.card { "No comments yet." } }
        @for (post, comment) in page.items {
            .comment { a.title href=(post.path()) { (post.title) } (threads::contents(post, comment)) }
        }
        (page.links())
    };
    profile(&mut site, &name, true, list)
}

fn profile(site: &mut Visit<Board>, name: &str, on_comments: bool, list: Markup) -> Result<Markup, NotFound> {
    let user = site.user(name).ok_or(NotFound)?;
    let path = user_path(name);
    let activity = html! {
        .toolbar {
            h1 { (name) }
            nav.tabs { (tab("Posts", &path, !on_comments)) (tab("Comments", &format!("{path}/comments"), on_comments)) }
        }
        (list)
    };
    let sidebar = html! {
        h2 { (format!("About {name}")) }
        @if !user.bio.is_empty() { p.text { (user.bio) } }
        @if !user.location.is_empty() { p { (format!("Lives in {}", user.location)) } }
        p.muted { (format!("Joined on {}", long_date(user.joined))) }
        @if name == ME { a href="/settings" { "Edit profile" } }
    };
    Ok(page(site, name, with_sidebar(activity, sidebar)))
}

pub(super) async fn settings(State(live): Site) -> Markup {
    let mut site = live.lock();
    let form = saved_settings(&site);
    settings_page(&mut site, &form, &[])
}

pub(super) async fn save_settings(State(live): Site, Form(form): Form<Params>) -> Response {
    let mut site = live.lock();
    if is_stale(&form, saved_settings(&site)) {
        return site.refuse("/settings", STALE);
    }
    let complaints: Vec<String> = [("Biography", form.text("bio"), 300), ("Location", form.text("location"), 60)]
        .into_iter()
        .filter(|(_, text, _)| !text.is_empty())
        .filter_map(|(label, text, limit)| length_problem(label, text, limit))
        .collect();
    if !complaints.is_empty() {
        return settings_page(&mut site, &form, &complaints).into_response();
    }
    site.me.bio = form.text("bio").to_owned();
    site.me.location = form.text("location").to_owned();
    site.wants_digest = form.parse("digest").unwrap_or(false);
    site.redirect(&user_path(ME), "Your profile has been updated.")
}

fn saved_settings(Board { me, wants_digest, .. }: &Board) -> Params {
    Params::default().with("bio", &me.bio).with("location", &me.location).with("digest", wants_digest)
}

fn settings_page(site: &mut Visit<Board>, form: &Params, complaints: &[String]) -> Markup {
    let content = html! {
        form.card method="post" {
            h1 { "Edit profile" }
            (problems(complaints))
            (version_field(saved_settings(site)))
            (textarea("Biography", "bio", form.text("bio")))
            (field("Location", "text", "location", form.text("location")))
            label.choice {
                input type="checkbox" name="digest" value="true" checked[form.parse("digest") == Some(true)];
                "Send me the weekly digest"
            }
            button.primary { "Save changes" }
        }
    };
    page(site, "Edit profile", content)
}
