//! Questions whose answer stands on one page.

use coact_task::Tier::{Easy, Medium};

use super::Suite;
use super::cases::{forums, leader, pinned, posts, spread, twin};
use super::steps::{open_forum, open_handbook, open_post, open_profile, open_sorted, search};
use crate::common::{Money, counted, persona, slug};
use crate::reddit::model::{Flair, Post, Sort};
use crate::suite::{Then, choose, link, see, stop};

pub(super) fn add(suite: &mut Suite) {
    about_forums(suite);
    about_leading_posts(suite);
    about_named_posts(suite);
    about_members(suite);
}

fn about_forums(suite: &mut Suite) {
    let site = suite.site;
    let intent = "How many subscribers does {{forum}} have? Answer with the number alone.";
    suite.template(Easy, intent, forums(site, 1, 4), |task, forum| {
        task.with("forum", forum)
            .answer_is(forum.subscribers())
            .solution([link("Forums"), see(counted(forum.subscribers(), "subscriber"))])
            .near_miss([link("Forums"), stop(forum.subscribers() + 1)])
    });

    suite.template(Easy, "Who is the moderator of {{forum}}?", forums(site, 2, 3), |task, forum| {
        task.with("forum", forum)
            .starts_at(forum.path())
            .answer_includes([&forum.moderator])
            .solution([see("Moderator:"), see(&forum.moderator)])
            .near_miss([stop(&leader(site, forum, Sort::Hot).author)])
    });

    let intent = "At most how many posts a week should a member make in {{forum}}? Answer with the number alone.";
    suite.template(Medium, intent, forums(site, 0, 3), |task, forum| {
        let limit = forum.weekly_post_limit;
        task.with("forum", forum)
            .answer_is(limit)
            .solution(open_forum(forum).then([open_handbook(), see(format!("at most {limit} posts a week"))]))
            .near_miss(open_forum(forum).then([open_handbook(), stop(limit + 1)]))
    });
}

fn about_leading_posts(suite: &mut Suite) {
    let site = suite.site;
    let intent = "What is the title of the post with the most points in {{forum}}?";
    suite.template(Medium, intent, forums(site, 0, 4), |task, forum| {
        let best = leader(site, forum, Sort::Top);
        task.with("forum", forum)
            .answer_includes([best.title.trim_end_matches('?')])
            .solution(open_sorted(forum, Sort::Top).then([see(&best.title), see(best.score)]))
            .near_miss(open_sorted(forum, Sort::Top).then([stop(&pinned(site, forum).title)]))
    });

    suite.template(Medium, "Who wrote the newest post in {{forum}}?", forums(site, 1, 4), |task, forum| {
        let newest = leader(site, forum, Sort::New);
        task.with("forum", forum)
            .answer_includes([&newest.author])
            .solution(open_sorted(forum, Sort::New).then([see(&newest.title), see(&newest.author)]))
            .near_miss(open_sorted(forum, Sort::New).then([stop(&pinned(site, forum).author)]))
    });
}

fn about_named_posts(suite: &mut Suite) {
    let site = suite.site;
    let stories = posts(site, 0, 4, |post| post.flair == Flair::Story && amounts(post).len() == 2);
    suite.template(Easy, "How much money did the author of \"{{title}}\" spend?", stories, |task, post| {
        let [budget, spent] = amounts(post)[..] else { unreachable!("the cases have two amounts") };
        task.about_post(post)
            .starts_at(post.path())
            .answer_includes([spent.plain()])
            .solution([see(spent)])
            .near_miss([stop(budget)])
    });

    // Search lists a repost above its original.
    let mut cases = posts(site, 0, 4, |post| twin(site, post).is_some_and(|repost| repost.id > post.id));
    let unwritten = Post::new("gardening", "A short guide to grafting roses", Flair::Guide, "");
    cases.push(&unwritten);
    let intent = "How many points does the post \"{{title}}\" in {{forum}} have? Answer with the number alone.";
    suite.template(Medium, intent, cases, |task, post| {
        let task = task.about_post(post);
        let Some(repost) = twin(site, post) else {
            return task.impossible().solution([search(&post.title), see("No posts found.")]);
        };
        task.answer_is(post.score.points())
            .solution([search(&post.title), choose("Forum", format!("f/{}", post.forum)), see(post.score)])
            .near_miss(open_post(site, repost).then([stop(repost.score.points())]))
    });
}

fn about_members(suite: &mut Suite) {
    let site = suite.site;
    let members = spread(site.others.iter(), 7, 3).into_iter().map(|user| user.name.clone());
    let stranger = slug(&persona(site.users().count() + 30));
    suite.template(Medium, "Where does the member {{name}} live?", members.chain([stranger]), |task, name| {
        let task = task.with("name", &name);
        let Some(user) = site.user(&name) else {
            return task.impossible().solution([search(&name), see("No matching members")]);
        };
        let elsewhere = site.users().find(|other| other.location != user.location).expect("there are several towns");
        task.answer_includes([&user.location])
            .solution(open_profile(&name).then([see(format!("Lives in {}", user.location))]))
            .near_miss(open_profile(&elsewhere.name).then([stop(&elsewhere.location)]))
    });
}

fn amounts(post: &Post) -> Vec<Money> {
    let prices = post.body.split(' ').filter(|word| word.starts_with('$'));
    prices.filter_map(|word| Money::parse(word.trim_end_matches(['.', ',']))).collect()
}
