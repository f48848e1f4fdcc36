//! Chooses the forums, posts and members that tasks are about.

use crate::reddit::Board;
use crate::reddit::model::{Forum, ME, Post, Sort, User};

/// `count` of the items, evenly spaced from `offset` on.
pub(super) fn spread<T: Copy>(items: impl IntoIterator<Item = T>, offset: usize, count: usize) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    assert!(items.len() >= count, "the generated data has too few cases for a template");
    (0..count).map(|index| items[(offset + index * items.len() / count) % items.len()]).collect()
}

/// Forums that have a pinned post and a greeting.
pub(super) fn forums(site: &Board, offset: usize, count: usize) -> Vec<&Forum> {
    spread(site.forums.iter().filter(|forum| forum.greeting.is_some()), offset, count)
}

/// Ordinary posts by other members, among those that are `wanted`.
pub(super) fn posts(site: &Board, offset: usize, count: usize, wanted: impl Fn(&Post) -> bool) -> Vec<&Post> {
    spread(site.posts().filter(|post| !post.pinned && post.author != ME && wanted(post)), offset, count)
}

/// Posts whose comments take several loads.
pub(super) fn long_threads(site: &Board, offset: usize, count: usize) -> Vec<&Post> {
    posts(site, offset, count, |post| post.comment_count() > 15)
}

/// Members whose posts are several, yet fit on one page.
pub(super) fn regulars(site: &Board, offset: usize, count: usize) -> Vec<&User> {
    let is_regular = |user: &&User| (4..=7).contains(&site.posts().filter(|post| post.author == user.name).count());
    spread(site.others.iter().filter(is_regular), offset, count)
}

/// The post that truly leads the forum in this order, whatever is pinned above it.
pub(super) fn leader<'a>(site: &'a Board, forum: &Forum, sort: Sort) -> &'a Post {
    site.posts_in(&forum.name, sort)[0]
}

pub(super) fn pinned<'a>(site: &'a Board, forum: &Forum) -> &'a Post {
    site.posts().find(|post| post.pinned && post.forum == forum.name).expect("the forum has a pinned post")
}

/// The post of the same title in another forum.
pub(super) fn twin<'a>(site: &'a Board, post: &Post) -> Option<&'a Post> {
    site.posts().find(|other| other.title == post.title && other.id != post.id)
}
