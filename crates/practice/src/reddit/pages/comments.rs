//! One comment's page, and replying to, editing, deleting and voting on it.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::{Form, Json};
use maud::{Markup, html};
use serde_json::Value;

use super::layout::{cast, page};
use super::{Site, length_problem, threads};
use crate::common::{NotFound, Params, STALE, Visit, is_stale, problems, textarea, version_field};
use crate::reddit::Board;
use crate::reddit::model::{Comment, ME, Post, Sort};

const LOCKED: &str = "The moderator has locked this post. Nobody can comment on it.";

/// The ids of a post and of one of its comments.
type Ids = (u32, usize);

/// Why `body` cannot go under `parent`, or under the post itself.
pub(super) fn problem(post: &Post, parent: Option<usize>, body: &str) -> Option<String> {
    if post.locked {
        return Some(LOCKED.to_owned());
    }
    if post.live_comments().any(|other| other.author == ME && other.parent == parent && other.body == body) {
        return Some("You have already posted this comment.".to_owned());
    }
    length_problem("A comment", body, 2000)
}

pub(super) fn form(post: &Post, label: &str, button: &str, draft: &str, problem: Option<String>) -> Markup {
    form_around(post, textarea(label, "body", draft), button, problem)
}

fn form_around(post: &Post, fields: Markup, button: &str, problem: Option<String>) -> Markup {
    html! {
        @if post.locked {
            p.card.write { (LOCKED) }
        } @else {
            form.card.write method="post" {
                (problems(problem.as_slice()))
                (fields)
                button.primary { (button) }
            }
        }
    }
}

pub(super) async fn show(State(live): Site, Path(ids): Path<Ids>) -> Result<Markup, NotFound> {
    thread_page(&mut live.lock(), ids, "", None)
}

pub(super) async fn reply(
    State(live): Site,
    Path(ids): Path<Ids>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let (post, parent) = find(&site, ids)?;
    let body = form.text("body");
    if let Some(problem) = problem(post, Some(parent.id), body) {
        return Ok(thread_page(&mut site, ids, body, Some(problem))?.into_response());
    }
    let back = post.comment_path(parent);
    site.change_post(ids.0, |post| post.add_comment(Some(ids.1), body));
    Ok(site.redirect(&back, "Your reply has been posted."))
}

fn thread_page(site: &mut Visit<Board>, ids: Ids, draft: &str, problem: Option<String>) -> Result<Markup, NotFound> {
    let (post, comment) = find(site, ids)?;
    let title = format!("Comment by {}", comment.author);
    let content = html! {
        h1 { (title) }
        p { "From the post " a href=(post.path()) { (post.title) } }
        (threads::nested(post, &[comment], Sort::Top))
        (form(post, &format!("Your reply to {}", comment.author), "Post reply", draft, problem))
    };
    Ok(page(site, &title, content))
}

pub(super) async fn edit_form(State(live): Site, Path(ids): Path<Ids>) -> Result<Markup, NotFound> {
    let mut site = live.lock();
    let (post, comment) = find_own(&site, ids)?;
    let content = editor(post, comment, &comment.body, None);
    Ok(page(&mut site, "Edit comment", content))
}

pub(super) async fn edit(
    State(live): Site,
    Path(ids): Path<Ids>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let (post, comment) = find_own(&site, ids)?;
    if is_stale(&form, &comment.body) {
        let editor = format!("{}/edit", post.comment_path(comment));
        return Ok(site.refuse(&editor, STALE));
    }
    let body = form.text("body");
    if let Some(problem) = problem(post, comment.parent, body).filter(|_| body != comment.body) {
        let content = editor(post, comment, body, Some(problem));
        return Ok(page(&mut site, "Edit comment", content).into_response());
    }
    let back = post.comment_path(comment);
    site.change_comment(ids.0, ids.1, |comment| comment.body = body.to_owned());
    Ok(site.redirect(&back, "Your comment has been updated."))
}

fn editor(post: &Post, comment: &Comment, draft: &str, problem: Option<String>) -> Markup {
    let fields = html! { (version_field(&comment.body)) (textarea("Your comment", "body", draft)) };
    html! {
        h1 { "Edit comment" }
        p { "From the post " a href=(post.path()) { (post.title) } }
        (form_around(post, fields, "Save changes", problem))
    }
}

pub(super) async fn delete(State(live): Site, Path(ids): Path<Ids>) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let back = find_own(&site, ids)?.0.path();
    site.change_comment(ids.0, ids.1, |comment| comment.deleted = true);
    Ok(site.redirect(&back, "Your comment has been deleted."))
}

pub(super) async fn vote(
    State(live): Site,
    Path((post, id)): Path<Ids>,
    Form(form): Form<Params>,
) -> Result<Json<Value>, NotFound> {
    live.lock().change_comment(post, id, |comment| cast(&mut comment.score, form.parse("vote"))).ok_or(NotFound)
}

fn find(board: &Board, (post, id): Ids) -> Result<(&Post, &Comment), NotFound> {
    let post = board.post(post).ok_or(NotFound)?;
    Ok((post, post.comment(id).ok_or(NotFound)?))
}

fn find_own(board: &Board, ids: Ids) -> Result<(&Post, &Comment), NotFound> {
    find(board, ids).ok().filter(|(_, comment)| comment.author == ME).ok_or(NotFound)
}
