//! Tasks that vote, subscribe, save and report.

use coact_task::Step;
use coact_task::Tier::{Easy, Hard, Medium};

use super::Suite;
use super::cases::{forums, leader, long_threads, pinned, posts, regulars, spread};
use super::steps::{loads, open_forum, open_from_menu, open_post, open_profile, open_sorted, reveal};
use crate::common::counted;
use crate::reddit::Board;
use crate::reddit::model::Vote::{Downvote, Upvote};
use crate::reddit::model::{Post, Reason, Sort, Vote};
use crate::suite::{Then, button, click, link, see};

pub(super) fn add(suite: &mut Suite) {
    single_votes(suite);
    many_votes(suite);
    subscriptions(suite);
    saved_posts(suite);
    reports(suite);
}

fn single_votes(suite: &mut Suite) {
    let site = suite.site;
    let cases = posts(site, 5, 4, |post| post.score.mine.is_none()).into_iter().zip([Upvote, Downvote].repeat(2));
    suite.template(Easy, "{{vote}} the post \"{{title}}\" in {{forum}}.", cases, |task, (post, vote)| {
        task.about_post(post)
            .with("vote", vote)
            .starts_at(post.path())
            .changes(|site| set_votes(site, &[post], vote))
            .solution([button(vote)])
            .near_miss([button(vote), button(vote)])
    });

    let unvoted = forums(site, 0, 9).into_iter().filter(|forum| leader(site, forum, Sort::New).score.mine.is_none());
    suite.template(Medium, "Upvote the newest post in {{forum}}.", spread(unvoted, 0, 3), |task, forum| {
        let newest = leader(site, forum, Sort::New);
        task.with("forum", forum)
            .changes(|site| set_votes(site, &[newest], Upvote))
            .solution(open_sorted(forum, Sort::New).then(vote_in_list(&[newest], Upvote)))
            .near_miss(open_sorted(forum, Sort::New).then(vote_in_list(&[pinned(site, forum)], Upvote)))
    });

    let intent = "Upvote the comment that says \"{{text}}\" on the post \"{{title}}\" in {{forum}}.";
    suite.template(Hard, intent, long_threads(site, 1, 2), |task, post| {
        let loads = loads(post);
        let comment = loads[loads.len() - 1][0];
        let upvote = button(format!("Upvote comment by {}", comment.author));
        task.about_post(post)
            .with("text", &comment.body)
            .changes(|site| _ = site.change_comment(post.id, comment.id, |comment| comment.score.mine = Some(Upvote)))
            .solution(open_post(site, post).then(reveal(post, comment)).then([see(&comment.body), upvote]))
            .near_miss(open_post(site, post).then([button(Upvote)]))
    });
}

fn many_votes(suite: &mut Suite) {
    let site = suite.site;
    let intent = "Make sure that I have upvoted each of the {{count}} posts with the most points in {{forum}}.";
    suite.template(Hard, intent, forums(site, 2, 3).into_iter().zip([3, 4, 5]), |task, (forum, count)| {
        let best = &site.posts_in(&forum.name, Sort::Top)[..count];
        let first_rows = [&[pinned(site, forum)], &best[..count - 1]].concat();
        task.with("forum", forum)
            .with("count", count)
            .changes(|site| set_votes(site, best, Upvote))
            .solution(open_sorted(forum, Sort::Top).then(vote_in_list(best, Upvote)))
            .near_miss(open_sorted(forum, Sort::Top).then(vote_in_list(&first_rows, Upvote)))
    });

    let intent = "Downvote every post by {{name}}, but none of their comments.";
    suite.template(Hard, intent, regulars(site, 2, 3), |task, user| {
        let posts = site.posts_by(&user.name);
        task.with("name", &user.name)
            .changes(|site| set_votes(site, &posts, Downvote))
            .solution(open_profile(&user.name).then(vote_in_list(&posts, Downvote)))
            .near_miss(open_profile(&user.name).then(vote_in_list(&posts[1..], Downvote)))
    });
}

fn subscriptions(suite: &mut Suite) {
    let site = suite.site;
    let names = ["breadbaking", "cyclingtrips", "woodworking", "birdwatching"];
    suite.template(Easy, "Subscribe to f/{{name}}.", names, |task, name| {
        let task = task.with("name", name).starts_at("/forums");
        let Some(forum) = site.forum(name) else {
            let whole_list = site.forums.iter().map(see);
            return task.impossible().solution(vec![see(counted(site.forums.len(), "forum"))].then(whole_list));
        };
        task.changes(|site| site.set_subscribed(name, true))
            .solution([button(format!("Subscribe to {forum}"))])
            .near_miss([link(forum)])
    });

    let subscribed = spread(site.forums.iter().filter(|forum| forum.subscribed), 1, 2);
    suite.template(Medium, "Stop showing posts from {{forum}} on my front page.", subscribed, |task, forum| {
        task.with("forum", forum)
            .changes(|site| site.set_subscribed(&forum.name, false))
            .solution(open_forum(forum).then([button(format!("Unsubscribe from {forum}"))]))
            .near_miss([link("Forums"), button("Subscribe to*")])
    });

    let best_posts = regulars(site, 0, 12).into_iter().map(|user| Sort::Top.apply(site.posts_by(&user.name))[0]);
    let is_new = |post: &&Post| !post.saved && site.forum(&post.forum).is_some_and(|forum| !forum.subscribed);
    let intent = "Find the post by {{name}} that has the most points. Save it, and subscribe to its forum.";
    suite.template(Hard, intent, spread(best_posts.filter(is_new), 1, 3), |task, post| {
        let save = open_profile(&post.author).then([link(Sort::Top.label()), link(&post.title), button("Save")]);
        task.with("name", &post.author)
            .changes(|site| {
                site.change_post(post.id, |post| post.saved = true);
                site.set_subscribed(&post.forum, true);
            })
            .solution(save.clone().then([button(format!("Subscribe to f/{}", post.forum))]))
            .near_miss(save)
    });
}

fn saved_posts(suite: &mut Suite) {
    let site = suite.site;
    let intent = "Save the post \"{{title}}\" in {{forum}} for later.";
    suite.template(Easy, intent, posts(site, 17, 3, |post| !post.saved), |task, post| {
        task.about_post(post)
            .starts_at(post.path())
            .changes(|site| _ = site.change_post(post.id, |post| post.saved = true))
            .solution([button("Save")])
            .near_miss([button(Upvote)])
    });

    let saved = Sort::Top.apply(site.posts().filter(|post| post.saved));
    let unsave = |post: &Post| open_from_menu("Saved posts").then([link(&post.title), button("Unsave")]);
    let cases = [("most", saved[0]), ("fewest", saved[saved.len() - 1])];
    let intent = "Of my saved posts, unsave the one with the {{extreme}} points.";
    suite.template(Medium, intent, cases, |task, (extreme, post)| {
        task.with("extreme", extreme)
            .changes(|site| _ = site.change_post(post.id, |post| post.saved = false))
            .solution(unsave(post))
            .near_miss(unsave(saved[1]))
    });
}

fn reports(suite: &mut Suite) {
    let site = suite.site;
    let cases = posts(site, 31, 3, |_| true).into_iter().zip([Reason::Spam, Reason::OffTopic, Reason::Misleading]);
    let intent = "Report the post \"{{title}}\" in {{forum}} with the reason \"{{reason}}\".";
    suite.template(Medium, intent, cases, |task, (post, reason)| {
        let report =
            |reason| open_post(site, post).then([button("Report"), click("radio", reason), button("Send report")]);
        task.about_post(post)
            .with("reason", reason)
            .changes(|site| _ = site.change_post(post.id, |post| post.report = Some(reason)))
            .solution(report(reason))
            .near_miss(report(Reason::Duplicate))
    });
}

fn set_votes(site: &mut Board, posts: &[&Post], vote: Vote) {
    for post in posts {
        site.change_post(post.id, |post| post.score.mine = Some(vote));
    }
}

/// Passes over posts that have the vote already, since a second click would take it back.
fn vote_in_list(posts: &[&Post], vote: Vote) -> Vec<Step> {
    posts.iter().filter(|post| post.score.mine != Some(vote)).map(|post| button(vote).after(&post.title)).collect()
}
