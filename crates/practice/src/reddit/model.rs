//! Forums, posts, comments and their authors.

use std::cmp::Reverse;
use std::fmt;

use jiff::civil::Date;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use crate::common::{TODAY, counted};

/// The member who is signed in.
pub(super) const ME: &str = "teal-heron";

#[derive(Clone)]
pub(super) struct User {
    pub(super) name: String,
    pub(super) bio: String,
    pub(super) location: String,
    pub(super) joined: Date,
}

pub(super) fn user_path(name: &str) -> String {
    format!("/user/{name}")
}

#[derive(Clone)]
pub(super) struct Forum {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) moderator: String,
    pub(super) other_subscribers: u32,
    pub(super) subscribed: bool,
    pub(super) weekly_post_limit: u32,
    /// What the handbook asks newcomers to write under the pinned post.
    pub(super) greeting: Option<&'static str>,
}

impl Forum {
    pub(super) fn path(&self) -> String {
        format!("/{self}")
    }

    pub(super) fn subscribers(&self) -> u32 {
        self.other_subscribers + u32::from(self.subscribed)
    }
}

impl fmt::Display for Forum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f/{}", self.name)
    }
}

#[derive(Clone, Copy, PartialEq, Display, EnumIter, EnumString)]
pub(super) enum Flair {
    Question,
    Guide,
    Story,
    Discussion,
}

/// Why a post was reported.
#[derive(Debug, Clone, Copy, PartialEq, Display, EnumIter, EnumString)]
pub(super) enum Reason {
    Spam,
    #[strum(serialize = "Off topic")]
    OffTopic,
    Duplicate,
    Misleading,
}

#[derive(Clone, Copy, PartialEq, Display, EnumString)]
pub(super) enum Vote {
    Upvote,
    Downvote,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    /// Lists are ordered by this alone, so that voting never moves a row between pages.
    pub(super) others: i32,
    pub(super) mine: Option<Vote>,
}

impl Score {
    pub(super) fn points(self) -> i32 {
        match self.mine {
            Some(Vote::Upvote) => self.others + 1,
            Some(Vote::Downvote) => self.others - 1,
            None => self.others,
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.points(), "point"))
    }
}

#[derive(Clone, Copy, PartialEq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Sort {
    Hot,
    New,
    Top,
    Comments,
}

impl Sort {
    pub(super) fn key(self) -> &'static str {
        self.into()
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Hot => "Hot",
            Self::New => "New",
            Self::Top => "Top",
            Self::Comments => "Most commented",
        }
    }

    pub(super) fn apply<'a>(self, posts: impl IntoIterator<Item = &'a Post>) -> Vec<&'a Post> {
        let mut posts: Vec<&Post> = posts.into_iter().collect();
        // Ids rise with time, so they both give the newest and settle ties.
        posts.sort_by_cached_key(|post| Reverse((self.rank(post), post.id)));
        posts
    }

    fn rank(self, post: &Post) -> i64 {
        let points = i64::from(post.score.others);
        match self {
            Self::Hot => points * 1000 / (i64::from((TODAY - post.date).get_days()) + 7),
            Self::New => 0,
            Self::Top => points,
            Self::Comments => post.comment_count() as i64,
        }
    }
}

#[derive(Clone)]
pub(super) struct Comment {
    /// Its index among the post's comments.
    pub(super) id: usize,
    pub(super) parent: Option<usize>,
    pub(super) author: String,
    pub(super) body: String,
    pub(super) date: Date,
    pub(super) score: Score,
    /// A deleted comment keeps its place, so that its replies keep theirs.
    pub(super) deleted: bool,
}

#[derive(Clone)]
pub(super) struct Post {
    pub(super) id: u32,
    pub(super) forum: String,
    pub(super) author: String,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) flair: Flair,
    pub(super) date: Date,
    pub(super) score: Score,
    pub(super) pinned: bool,
    pub(super) locked: bool,
    pub(super) saved: bool,
    pub(super) report: Option<Reason>,
    pub(super) comments: Vec<Comment>,
}

impl Post {
    /// A post that the signed-in member writes today. The board gives it its id.
    pub(super) fn new(forum: &str, title: &str, flair: Flair, body: &str) -> Self {
        Self {
            id: 0,
            forum: forum.to_owned(),
            author: ME.to_owned(),
            title: title.to_owned(),
            body: body.to_owned(),
            flair,
            date: TODAY,
            score: Score::default(),
            pinned: false,
            locked: false,
            saved: false,
            report: None,
            comments: Vec::new(),
        }
    }

    pub(super) fn path(&self) -> String {
        format!("/f/{}/{}", self.forum, self.id)
    }

    /// Where one of its forms or scripts sends a request.
    pub(super) fn action(&self, verb: &str) -> String {
        format!("/post/{}/{verb}", self.id)
    }

    pub(super) fn comment_path(&self, comment: &Comment) -> String {
        self.action(&format!("comment/{}", comment.id))
    }

    pub(super) fn live_comments(&self) -> impl Iterator<Item = &Comment> {
        self.comments.iter().filter(|comment| !comment.deleted)
    }

    pub(super) fn comment_count(&self) -> usize {
        self.live_comments().count()
    }

    pub(super) fn comment(&self, id: usize) -> Option<&Comment> {
        self.comments.get(id).filter(|comment| !comment.deleted)
    }

    pub(super) fn parent_of(&self, comment: &Comment) -> Option<&Comment> {
        self.comments.get(comment.parent?)
    }

    /// Adds a comment by the signed-in member.
    pub(super) fn add_comment(&mut self, parent: Option<usize>, body: &str) {
        self.comments.push(Comment {
            id: self.comments.len(),
            parent,
            author: ME.to_owned(),
            body: body.to_owned(),
            date: TODAY,
            score: Score::default(),
            deleted: false,
        });
    }

    /// The comments directly under `parent`, or under the post: newest first for `Sort::New`, else best first.
    pub(super) fn replies(&self, parent: Option<usize>, sort: Sort) -> Vec<&Comment> {
        let has_replies = |id| !self.replies(Some(id), sort).is_empty();
        let shown = |comment: &&Comment| comment.parent == parent && (!comment.deleted || has_replies(comment.id));
        let mut replies: Vec<&Comment> = self.comments.iter().filter(shown).collect();
        match sort {
            Sort::New => replies.sort_by_key(|comment| Reverse((comment.date, comment.id))),
            _ => replies.sort_by_key(|comment| Reverse(comment.score.others)),
        }
        replies
    }

    /// Each of `roots` and everything under it, in reading order, with its depth.
    pub(super) fn threads<'a>(&'a self, roots: &[&'a Comment], sort: Sort) -> Vec<(usize, &'a Comment)> {
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (0, root)).collect();
        let mut ordered = Vec::new();
        while let Some((depth, comment)) = waiting.pop() {
            ordered.push((depth, comment));
            waiting.extend(self.replies(Some(comment.id), sort).into_iter().rev().map(|reply| (depth + 1, reply)));
        }
        ordered
    }
}
