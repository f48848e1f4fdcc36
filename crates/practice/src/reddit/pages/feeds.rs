//! Lists that cross forums: the front page, all posts, saved posts and search.

use axum::extract::{Query, State};
use maud::{Markup, html};

use super::Site;
use super::layout::{forum_link, page, page_with_query, user_link, with_sidebar};
use super::listing::{chosen_sort, filter, forum_select, list, sort_tabs, sorted_list};
use crate::common::{Params, counted, matches_search};
use crate::reddit::model::{Post, Sort};

pub(super) async fn home(State(live): Site, Query(params): Query<Params>) -> Markup {
    let mut site = live.lock();
    let mine: Vec<_> = site.forums.iter().filter(|forum| forum.subscribed).collect();
    let posts = site.posts().filter(|post| mine.iter().any(|forum| forum.name == post.forum));
    let feed = html! { h1 { "Posts from your forums" } (sorted_list(posts, &params, Sort::Hot)) };
    let sidebar = html! {
        h2 { "Your subscriptions" }
        @for forum in &mine { (forum_link(&forum.name)) }
        @if mine.is_empty() { p { "Subscribe to a forum to fill this page." } }
    };
    page(&mut site, "Home", with_sidebar(feed, sidebar))
}

pub(super) async fn all(State(live): Site, Query(params): Query<Params>) -> Markup {
    let mut site = live.lock();
    let content = html! { h1 { "Posts from every forum" } (sorted_list(site.posts(), &params, Sort::Hot)) };
    page(&mut site, "All posts", content)
}

pub(super) async fn saved(State(live): Site, Query(params): Query<Params>) -> Markup {
    let mut site = live.lock();
    let posts = site.posts().filter(|post| post.saved);
    let content = html! { h1 { "Saved posts" } (sorted_list(posts, &params, Sort::New)) };
    page(&mut site, "Saved posts", content)
}

pub(super) async fn search(State(live): Site, Query(params): Query<Params>) -> Markup {
    let mut site = live.lock();
    let query = params.text("q");
    let matches = |text: &str| !query.is_empty() && matches_search(text, query);
    let in_forum = |post: &&Post| ["", post.forum.as_str()].contains(&params.text("forum"));
    let is_hit = |post: &&Post| matches(&format!("{} f/{} {}", post.title, post.forum, post.body));
    let sort = chosen_sort(&params, Sort::New);
    let posts = sort.apply(site.posts().filter(in_forum).filter(is_hit));
    let forums: Vec<_> = site.forums.iter().filter(|forum| matches(&forum.to_string())).collect();
    let users: Vec<_> = site.users().filter(|user| matches(&user.name)).collect();

    let results = html! {
        h1 { (format!("Search found {}", counted(posts.len(), "post"))) }
        .toolbar { (sort_tabs(&params, sort)) (filter(&params, forum_select(&site, "All forums", &params))) }
        (list(&posts, &params, true))
    };
    let sidebar = html! {
        h2 { (if forums.is_empty() { "No matching forums" } else { "Matching forums" }) }
        @for forum in forums { (forum_link(&forum.name)) }
        h2 { (if users.is_empty() { "No matching members" } else { "Matching members" }) }
        @for user in users { (user_link(&user.name)) }
    };
    page_with_query(&mut site, "Search", query, with_sidebar(results, sidebar))
}
