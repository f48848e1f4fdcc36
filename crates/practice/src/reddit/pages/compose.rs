//! Writing a post, and editing one's own.

use axum::Form;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::layout::page;
use super::listing::{flair_select, forum_select};
use super::posts::own_post;
use super::{Site, length_problem};
use crate::common::{NotFound, Params, STALE, Visit, field, is_stale, problems, textarea, version_field};
use crate::reddit::Board;
use crate::reddit::model::{ME, Post};

pub(super) async fn blank_form(State(live): Site, Query(params): Query<Params>) -> Markup {
    form_page(&mut live.lock(), None, &params, &[])
}

pub(super) async fn create(State(live): Site, Form(form): Form<Params>) -> Response {
    let mut site = live.lock();
    match read_post(&site, &form, None) {
        Ok(post) => {
            let path = site.publish(post);
            site.redirect(&path, "Your post has been published.")
        }
        Err(complaints) => form_page(&mut site, None, &form, &complaints).into_response(),
    }
}

pub(super) async fn edit_form(State(live): Site, Path(id): Path<u32>) -> Result<Markup, NotFound> {
    let mut site = live.lock();
    let form = editable(own_post(&site, id)?);
    Ok(form_page(&mut site, Some(id), &form, &[]))
}

pub(super) async fn edit(
    State(live): Site,
    Path(id): Path<u32>,
    Form(form): Form<Params>,
) -> Result<Response, NotFound> {
    let mut site = live.lock();
    let post = own_post(&site, id)?;
    if is_stale(&form, editable(post)) {
        return Ok(site.refuse(&format!("/post/{id}/edit"), STALE));
    }
    let path = post.path();
    Ok(match read_post(&site, &form.with("forum", &post.forum), Some(id)) {
        Ok(edited) => {
            site.change_post(id, |post| {
                post.title = edited.title;
                post.flair = edited.flair;
                post.body = edited.body;
            });
            site.redirect(&path, "Your post has been updated.")
        }
        Err(complaints) => form_page(&mut site, Some(id), &form, &complaints).into_response(),
    })
}

fn editable(post: &Post) -> Params {
    Params::default().with("title", &post.title).with("flair", post.flair).with("body", &post.body)
}

fn read_post(board: &Board, form: &Params, replaces: Option<u32>) -> Result<Post, Vec<String>> {
    let (forum, title, body) = (form.text("forum"), form.text("title"), form.text("body"));
    let flair = form.parse("flair");
    let is_twin =
        |post: &Post| post.author == ME && post.forum == forum && post.title == title && Some(post.id) != replaces;
    let checks = [
        board.forum(forum).is_none().then(|| "Choose a forum.".to_owned()),
        length_problem("Title", title, 150),
        board.posts().any(is_twin).then(|| "You already have a post with this title in this forum.".to_owned()),
        flair.is_none().then(|| "Choose a flair.".to_owned()),
        length_problem("Text", body, 5000),
    ];
    let complaints: Vec<String> = checks.into_iter().flatten().collect();
    flair.filter(|_| complaints.is_empty()).map(|flair| Post::new(forum, title, flair, body)).ok_or(complaints)
}

fn form_page(site: &mut Visit<Board>, id: Option<u32>, form: &Params, complaints: &[String]) -> Markup {
    let saved = id.and_then(|id| site.post(id));
    let (title, button) = if saved.is_some() { ("Edit post", "Save changes") } else { ("Submit a post", "Publish") };
    let content = html! {
        form.card method="post" {
            h1 { (title) }
            (problems(complaints))
            @if let Some(post) = saved {
                (version_field(editable(post)))
            } @else {
                (forum_select(site, "Choose a forum", form))
            }
            (field("Title", "text", "title", form.text("title")))
            (flair_select("Choose a flair", form))
            (textarea("Text", "body", form.text("body")))
            button.primary { (button) }
        }
    };
    page(site, title, content)
}
