//! Lists of posts, with their sorting, filters and paging.

use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::layout::{forum_link, tab, user_link, votes};
use crate::common::{Page, Params, counted, filter_select, long_date, or_blank, select};
use crate::reddit::Board;
use crate::reddit::model::{Flair, Post, Sort};

pub(in crate::reddit) const PAGE_SIZE: usize = 10;

/// The order that the address asks for.
pub(super) fn chosen_sort(params: &Params, default: Sort) -> Sort {
    params.parse("sort").unwrap_or(default)
}

pub(super) fn sort_tabs(params: &Params, current: Sort) -> Markup {
    let href = |sort: Sort| params.with("sort", sort.key()).with("page", "").query();
    html! { nav.tabs { @for sort in Sort::iter() { (tab(sort.label(), &href(sort), sort == current)) } } }
}

/// A form that reloads the list as soon as `control` changes, and keeps the search and the order.
pub(super) fn filter(params: &Params, control: Markup) -> Markup {
    html! {
        form.filter data-submits {
            @for name in ["q", "sort"] {
                @if !params.text(name).is_empty() { input type="hidden" name=(name) value=(params.text(name)); }
            }
            (control)
        }
    }
}

/// `blank` is the text of the option that chooses no flair.
pub(super) fn flair_select(blank: &str, params: &Params) -> Markup {
    let flairs = Flair::iter().map(|flair| (flair, flair));
    select("Flair", "flair", or_blank(blank, flairs), params.text("flair"))
}

/// `blank` is the text of the option that chooses no forum.
pub(super) fn forum_select(board: &Board, blank: &str, params: &Params) -> Markup {
    let forums = board.forums.iter().map(|forum| (&forum.name, forum));
    filter_select("Forum", "forum", or_blank(blank, forums), params.text("forum"))
}

/// Sort tabs above one page of `posts`.
pub(super) fn sorted_list<'a>(posts: impl IntoIterator<Item = &'a Post>, params: &Params, default: Sort) -> Markup {
    let sort = chosen_sort(params, default);
    html! { (sort_tabs(params, sort)) (list(&sort.apply(posts), params, true)) }
}

pub(super) fn list(posts: &[&Post], params: &Params, show_forum: bool) -> Markup {
    let page = Page::of(posts, PAGE_SIZE, params);
    html! {
        @if posts.is_empty() { p.card { "No posts found." } }
        // The title comes before the arrows, so that a reader of the tree knows whose they are.
        @for post in page.items {
            .post {
                a.title href=(post.path()) { (post.title) }
                (votes(post.score, &post.action("vote"), ""))
                (byline(post, show_forum))
            }
        }
        (page.links())
    }
}

pub(super) fn byline(post: &Post, show_forum: bool) -> Markup {
    let details = format!("{} · {} · {}", long_date(post.date), counted(post.comment_count(), "comment"), post.flair);
    html! {
        .byline {
            @if post.pinned { span.badge { "Pinned" } }
            @if post.locked { span.badge { "Locked" } }
            @if show_forum { (forum_link(&post.forum)) }
            (user_link(&post.author))
            span { (details) }
        }
    }
}
