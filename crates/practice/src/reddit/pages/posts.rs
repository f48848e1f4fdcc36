//! One post's page, and what can be done there.

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::{Form, Json};
use maud::{Markup, html};
use serde_json::Value;
use strum::IntoEnumIterator;

use super::layout::{cast, delete_button, page, tab, votes, with_sidebar};
use super::listing::{byline, chosen_sort};
use super::{Site, comments, forums, threads};
use crate::common::{NotFound, Params, STALE, Visit, is_stale, version_field};
use crate::reddit::Board;
use crate::reddit::model::{ME, Post, Reason, Sort};

pub(super) async fn show(
    State(live): Site,
    Path((forum, id)): Path<(String, u32)>,
    Query(params): Query<Params>,
) -> Result<Markup, NotFound> {
    post_page(&mut live.lock(), &forum, id, chosen_sort(&params, Sort::Top), "", None)
}

pub(super) async fn comment(
    State(live): Site,
    Path((forum, id)): Path<(String, u32)>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let post = site.post(id).filter(|post| post.forum == forum).ok_or(NotFound)?;
    let body = form.text("body");
    if let Some(problem) = comments::problem(post, None, body) {
        return Ok(post_page(&mut site, &forum, id, Sort::Top, body, Some(problem))?.into_response());
    }
    // Sorted by points, a new comment could be out of sight.
    let back = format!("{}?sort={}", post.path(), Sort::New.key());
    site.change_post(id, |post| post.add_comment(None, body));
    Ok(site.redirect(&back, "Your comment has been posted."))
}

fn post_page(
    site: &mut Visit<Board>,
    forum: &str,
    id: u32,
    sort: Sort,
    draft: &str,
    problem: Option<String>,
) -> Result<Markup, NotFound> {
    let post = site.post(id).filter(|post| post.forum == forum).ok_or(NotFound)?;
    let discussion = html! {
        .card {
            h1 { (post.title) }
            (byline(post, true))
            p.text { (post.body) }
            .actions { (votes(post.score, &post.action("vote"), "")) (actions(post)) }
        }
        (comments::form(post, "Your comment", "Post comment", draft, problem))
        @if post.comment_count() > 0 {
            nav.tabs {
                (tab("Top comments", "?sort=top", sort != Sort::New))
                (tab("New comments", "?sort=new", sort == Sort::New))
            }
        }
        (threads::batch(post, sort, 0))
    };
    let content = with_sidebar(discussion, forums::sidebar(site.forum(forum).ok_or(NotFound)?));
    let title = post.title.clone();
    Ok(page(site, &title, content))
}

fn actions(post: &Post) -> Markup {
    html! {
        form method="post" action=(post.action("save")) {
            button.plain name="saved" value=(!post.saved) { (if post.saved { "Unsave" } else { "Save" }) }
        }
        @if post.author == ME {
            a href=(post.action("edit")) { "Edit post" }
            (delete_button(&post.action("delete"), "post"))
        } @else {
            @if let Some(reason) = post.report { span.muted { (format!("You reported this as: {reason}")) } }
            button.plain type="button" data-opens="report" { "Report" }
            dialog #report aria-label="Report this post" {
                form method="post" action=(post.action("report")) {
                    h2 { "What is wrong with this post?" }
                    (version_field(post.report))
                    @for reason in Reason::iter() {
                        label.choice { input type="radio" name="reason" value=(reason) required; (reason) }
                    }
                    .row {
                        button.primary { "Send report" }
                        button formmethod="dialog" formnovalidate { "Cancel" }
                    }
                }
            }
        }
    }
}

pub(super) async fn vote(
    State(live): Site,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Json<Value>, NotFound> {
    live.lock().change_post(id, |post| cast(&mut post.score, form.parse("vote"))).ok_or(NotFound)
}

pub(super) async fn save(
    State(live): Site,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let post = site.post(id).ok_or(NotFound)?;
    let (path, saved) = (post.path(), form.parse::<bool>("saved").ok_or(NotFound)?);
    if !saved && !post.saved {
        return Ok(site.refuse(&path, "This post is not among your saved posts."));
    }
    site.change_post(id, |post| post.saved = saved);
    Ok(site.redirect(&path, if saved { "Added to your saved posts." } else { "Removed from your saved posts." }))
}

pub(super) async fn report(
    State(live): Site,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let post = site.post(id).filter(|post| post.author != ME).ok_or(NotFound)?;
    let path = post.path();
    if is_stale(&form, post.report) {
        return Ok(site.refuse(&path, STALE));
    }
    let reason = form.parse("reason").ok_or(NotFound)?;
    site.change_post(id, |post| post.report = Some(reason));
    Ok(site.redirect(&path, "Thank you. The moderator will look at your report."))
}

pub(super) async fn delete(State(live): Site, Path(id): Path<u32>) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let back = format!("/f/{}", own_post(&site, id)?.forum);
    site.delete_post(id);
    Ok(site.redirect(&back, "Your post has been deleted."))
}

pub(super) fn own_post(board: &Board, id: u32) -> Result<&Post, NotFound> {
    board.post(id).filter(|post| post.author == ME).ok_or(NotFound)
}
