//! Questions about projects, files, tickets and history.

use std::collections::BTreeSet;

use coact_task::Step;
use coact_task::Tier::{Easy, Hard, Medium};

use super::{
    Tasks, filter_by_label, foreign, lookalike, mine, on_ticket, one_open_ticket_each, open_issues_labelled, search,
    within,
};
use crate::Site;
use crate::common::{counted, long_date};
use crate::gitlab::Forge;
use crate::gitlab::model::{ME, Project, Role, User};
use crate::gitlab::ticket::Kind;
use crate::suite::{Then, button, choose, click, link, see, stop, submit};

pub(super) fn add(suite: &mut Tasks) {
    stars(suite);
    clone_address(suite);
    member_role(suite);
    assignee(suite);
    last_commenter(suite);
    labelled_issues(suite);
    setting(suite);
    copyright_holder(suite);
    top_contributor(suite);
    monthly_commits(suite);
}

fn stars(suite: &mut Tasks) {
    let forge = suite.site;
    let real = foreign(forge).step_by(3).take(5).map(|project| (project.path.clone(), Some(project)));
    // Both the owner and the name exist, but not together.
    let invented = foreign(forge).last().map(|project| (format!("{}/{}", forge.users[3].username, project.name), None));
    let intent = "How many stars does the project {{project}} have? Answer with the number alone.";
    suite.template(Easy, intent, real.chain(invented), |task, (path, project)| {
        let task = task.with("project", &path);
        let Some(project) = project else {
            return task
                .impossible()
                .solution([submit("searchbox", "Search projects", path), see("No projects found")]);
        };
        task.answer_is(project.stars())
            .solution([search(project), see(path), see(counted(project.stars(), "star"))])
            .near_miss([search(project), stop(lookalike(forge, project).stars())])
    });
}

fn clone_address(suite: &mut Tasks) {
    let forge = suite.site;
    let intent = "What is the SSH address for cloning {{project}}?";
    suite.template(Easy, intent, foreign(forge).skip(1).step_by(4), |task, project| {
        task.with("project", &project.path)
            .starts_at(project.url())
            .answer_includes([project.clone_address()])
            .solution([click("DisclosureTriangle", "Clone with SSH"), see(project.clone_address())])
            .near_miss([stop(lookalike(forge, project).clone_address())])
    });
}

fn member_role(suite: &mut Tasks) {
    let forge = suite.site;
    let cases = foreign(forge).skip(6).zip(Role::GRANTABLE).filter_map(|(project, role)| {
        project.members.iter().find(|(_, held)| **held == role).map(|(&user, _)| (project, &forge.users[user], role))
    });
    let intent = "Which role does {{person}} have in {{project}}? Answer with the role alone.";
    suite.template(Easy, intent, cases, |task, (project, user, role)| {
        task.with("person", &user.name)
            .with("project", &project.path)
            .starts_at(project.url())
            .answer_is(role)
            .solution([link("Members"), see(format!("@{} · {role}", user.username))])
            .near_miss([link("Members"), stop(Role::Owner)])
    });
}

fn assignee(suite: &mut Tasks) {
    let forge = suite.site;
    let cases = mine(forge, Role::Guest).step_by(2).filter_map(|project| {
        let mut first_page = project.open_tickets(Kind::Issue).rev().take(8).skip(2);
        first_page.find_map(|issue| {
            Some((project, issue, issue.handler.filter(|&user| ![ME, issue.author].contains(&user))?))
        })
    });
    let intent = "Who is assigned to issue {{issue}} of {{project}}? Give their name, not their username.";
    suite.template(Easy, intent, cases.take(4), |task, (project, issue, assignee)| {
        let (assignee, author) = (&forge.users[assignee].name, &forge.users[issue.author].name);
        let row =
            format!("{} · opened {} by {author} · Assignee: {assignee}", issue.reference(), long_date(issue.opened));
        task.with("issue", issue.reference())
            .with("project", &project.path)
            .starts_at(project.url())
            .answer_includes([assignee])
            .solution([link("Issues"), see(row)])
            .near_miss([link("Issues"), stop(author)])
    });
}

fn last_commenter(suite: &mut Tasks) {
    let forge = suite.site;
    let discussed = one_open_ticket_each(
        foreign(forge),
        Kind::Issue,
        |issue| matches!(issue.comments.as_slice(), [first, _, .., last] if first.author != last.author),
    );
    let silent = one_open_ticket_each(foreign(forge).skip(5), Kind::Issue, |issue| issue.comments.is_empty());
    let intent = "Who wrote the latest comment on the issue \"{{issue}}\" in {{project}}? Give their name.";
    suite.template(Medium, intent, discussed.take(3).chain(silent.take(1)), |task, (project, issue)| {
        let task = task.with("issue", &issue.title).with("project", &project.path);
        let [first, .., last] = issue.comments.as_slice() else {
            return task.impossible().solution(on_ticket(project, issue, [see("No comments yet")]));
        };
        let name = &forge.users[last.author].name;
        task.answer_includes([name])
            .solution(on_ticket(project, issue, [see(format!("{name} commented on {}", long_date(last.date)))]))
            .near_miss(on_ticket(project, issue, [stop(&forge.users[first.author].name)]))
    });
}

fn labelled_issues(suite: &mut Tasks) {
    let forge = suite.site;
    let count_in = |project: &Project, label: &str| {
        let count = open_issues_labelled(project, label).len();
        (count, within(project, filter_by_label(label).then([see(counted(count, "open issue"))])))
    };

    let cases = mine(forge, Role::Guest).skip(4).zip(["bug", "feature", "performance"]);
    let intent = "How many open issues in {{project}} have the label \"{{label}}\"? Answer with the number alone.";
    suite.template(Medium, intent, cases, |task, (project, label)| {
        let (count, steps) = count_in(project, label);
        task.with("project", &project.path)
            .with("label", label)
            .answer_is(count)
            .solution(steps)
            .near_miss(within(project, [link("Issues"), stop(project.open_tickets(Kind::Issue).count())]))
    });

    let intent = "Across all the projects that I own, how many open issues have the label \"{{label}}\"? \
                  Answer with the number alone.";
    suite.template(Hard, intent, ["bug", "documentation", "urgent"], |task, label| {
        let (counts, visits): (Vec<usize>, Vec<Vec<Step>>) =
            mine(forge, Role::Owner).map(|project| count_in(project, label)).unzip();
        let total: usize = counts.iter().sum();
        task.with("label", label)
            .answer_is(total)
            .solution(visits.join(&link(Forge::BRAND)))
            .near_miss([stop(total + 1)])
    });
}

fn setting(suite: &mut Tasks) {
    let cases = foreign(suite.site).step_by(4).zip(["port", "workers", "timeout_seconds"]);
    let intent =
        "What is {{key}} set to in the file config/settings.toml of {{project}}? Answer with the number alone.";
    suite.template(Medium, intent, cases, |task, (project, key)| {
        let value_in = |file: &str| {
            let mut settings =
                project.files[&format!("config/{file}")].lines().filter_map(|line| line.split_once(" = "));
            settings.find(|(name, _)| *name == key).expect("both files set every key").1
        };
        let (real, example) = ("settings.toml", "settings.example.toml");
        task.with("key", key)
            .with("project", &project.path)
            .answer_is(value_in(real))
            .solution(within(project, [link("config"), link(real), see(format!("{key} = {}", value_in(real)))]))
            .near_miss(within(project, [link("config"), link(example), stop(value_in(example))]))
    });
}

fn copyright_holder(suite: &mut Tasks) {
    let forge = suite.site;
    let licensed = foreign(forge).filter(|project| project.files.contains_key("LICENSE"));
    let unlicensed = foreign(forge).filter(|project| !project.files.contains_key("LICENSE"));
    let intent = "Who holds the copyright according to the LICENSE file of {{project}}?";
    suite.template(Medium, intent, licensed.take(3).chain(unlicensed.take(1)), |task, project| {
        let task = task.with("project", &project.path);
        let notice = project.files.get("LICENSE").and_then(|text| text.lines().next());
        let Some(holder) = notice.and_then(|notice| notice.splitn(3, ' ').last()) else {
            return task.impossible().solution(within(project, [see("Files on main"), see("VERSION")]));
        };
        task.answer_includes([holder])
            .solution(within(project, [link("LICENSE"), see(holder)]))
            .near_miss(within(project, [stop(&forge.users[project.owner].name)]))
    });
}

/// Projects in which someone else has made more commits than anyone, with that person and the runner-up.
pub(super) fn clear_leads(forge: &Forge) -> impl DoubleEndedIterator<Item = (&Project, &User, &User)> {
    forge.projects.iter().filter_map(|project| match *project.contributors() {
        [(first, most), (second, fewer), ..] if most > fewer && first != ME && project.forked_from.is_none() => {
            Some((project, &forge.users[first], &forge.users[second]))
        }
        _ => None,
    })
}

pub(super) fn read_contributors(forge: &Forge, project: &Project) -> Vec<Step> {
    let rows = project.contributors().into_iter();
    let rows = rows.flat_map(|(user, commits)| [see(&forge.users[user].name), see(counted(commits, "commit"))]);
    within(project, [link("Contributors")].then(rows))
}

fn top_contributor(suite: &mut Tasks) {
    let forge = suite.site;
    let intent = "Who has made the most commits to {{project}}? Give their name.";
    suite.template(Medium, intent, clear_leads(forge).take(3), |task, (project, first, second)| {
        task.with("project", &project.path)
            .answer_includes([&first.name])
            .solution(read_contributors(forge, project))
            .near_miss(within(project, [link("Contributors"), stop(&second.name)]))
    });

    let far_apart = clear_leads(forge).rev().filter(|(project, first, second)| {
        first.location != second.location && first.location != forge.users[project.owner].location
    });
    // A town for each case, so that one guess does not answer them all.
    let mut towns = BTreeSet::new();
    let far_apart = far_apart.filter(|(_, first, _)| towns.insert(&first.location));
    let intent = "Where does the person with the most commits to {{project}} live, according to their profile?";
    suite.template(Hard, intent, far_apart.take(3), |task, (project, first, second)| {
        task.with("project", &project.path)
            .answer_includes([&first.location])
            .solution(read_contributors(forge, project))
            .solution([link(&first.name), see(&first.location)])
            .near_miss(within(project, [link("Contributors"), link(&second.name), stop(&second.location)]))
    });
}

fn monthly_commits(suite: &mut Tasks) {
    let forge = suite.site;
    let cases = mine(forge, Role::Guest).step_by(2).zip([5, 4, 5, 4]).filter_map(|(project, month)| {
        let (author, _) = project.contributors().into_iter().find(|&(user, _)| user != ME)?;
        let commits: Vec<_> =
            project.commits.iter().filter(|commit| commit.author == author && commit.date.month() == month).collect();
        Some((project, &forge.users[author].name, commits.first()?.date, commits))
    });
    let intent = "How many commits did {{person}} make to {{project}} in {{month}}? Answer with the number alone.";
    suite.template(Hard, intent, cases, |task, (project, author, month, commits)| {
        let filter = within(project, [link("Commits"), choose("Author", author), button("Apply")]);
        task.with("person", author)
            .with("project", &project.path)
            .with("month", month.strftime("%B %Y"))
            .answer_is(commits.len())
            .solution(filter.clone())
            .solution(commits.iter().map(|commit| see(format!("{} · {}", long_date(commit.date), commit.hash))))
            .near_miss(filter)
            .near_miss([stop(commits.len() - 1)])
    });
}
