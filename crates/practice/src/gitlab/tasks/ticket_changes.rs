//! Tasks that open, change, close or merge issues and merge requests.

use coact_task::Tier::{Easy, Hard, Medium};
use jiff::ToSpan;

use super::{
    Tasks, filter_by_label, find_ticket, foreign, mine, on_ticket, one_open_ticket_each, open_issues_labelled, within,
};
use crate::common::{TODAY, long_date};
use crate::gitlab::model::{ME, Project, Role, UserId};
use crate::gitlab::ticket::{Kind, LABELS, Status, Ticket};
use crate::suite::{Then, button, choose, click, fill, link, see};

pub(super) fn add(suite: &mut Tasks) {
    close_issue(suite);
    comment(suite);
    assign(suite);
    merge(suite);
    open_issue(suite);
    open_merge_request(suite);
    close_labelled(suite);
}

/// A developer other than the visitor.
fn colleague(project: &Project) -> UserId {
    let developer = project.members.iter().find(|&(&user, &role)| user != ME && role == Role::Developer);
    *developer.expect("every generated project has developers").0
}

fn closed(issue: &Ticket) -> Ticket {
    Ticket { status: Status::Closed, ..issue.clone() }
}

fn close_issue(suite: &mut Tasks) {
    let cases = one_open_ticket_each(mine(suite.site, Role::Reporter).step_by(2), Kind::Issue, |_| true);
    suite.template(Easy, "Close issue {{issue}} of {{project}}.", cases.take(4), |task, (project, issue)| {
        task.with("issue", issue.reference())
            .with("project", &project.path)
            .starts_at(project.ticket_url(issue))
            .changes(|forge| forge.projects[project.id].save(closed(issue)))
            .solution([button("Close issue")])
            .near_miss([fill("textbox", "Add a comment", "Closed"), button("Comment")])
    });
}

fn comment(suite: &mut Tasks) {
    let issues = one_open_ticket_each(foreign(suite.site), Kind::Issue, |_| true).take(2);
    let requests = one_open_ticket_each(mine(suite.site, Role::Guest).skip(6), Kind::MergeRequest, |_| true);
    let cases =
        issues.chain(requests).zip(["Is there any news on this?", "I can help with testing", "Looks good to me"]);
    let intent = "Post the comment \"{{text}}\" on the {{kind}} \"{{title}}\" in {{project}}.";
    suite.template(Medium, intent, cases, |task, ((project, ticket), text)| {
        let write = on_ticket(project, ticket, [fill("textbox", "Add a comment", text)]);
        task.with("text", text)
            .with("kind", ticket.kind.noun())
            .with("title", &ticket.title)
            .with("project", &project.path)
            .changes(|forge| forge.projects[project.id].save(ticket.clone().with_comment(text)))
            .solution(write.clone())
            .solution([button("Comment")])
            .near_miss(write)
    });
}

fn assign(suite: &mut Tasks) {
    let users = &suite.site.users;
    let cases = one_open_ticket_each(mine(suite.site, Role::Reporter).skip(4), Kind::Issue, |it| it.handler.is_none());
    let intent = "Assign the issue \"{{title}}\" in {{project}} to {{person}}.";
    suite.template(Medium, intent, cases.take(3), |task, (project, issue)| {
        let assignee = colleague(project);
        let assign_to = |user: UserId| {
            on_ticket(project, issue, [link("Edit"), choose("Assignee", &users[user].name), button("Save changes")])
        };
        task.with("title", &issue.title)
            .with("project", &project.path)
            .with("person", &users[assignee].name)
            .changes(|forge| forge.projects[project.id].save(Ticket { handler: Some(assignee), ..issue.clone() }))
            .solution(assign_to(assignee))
            .near_miss(assign_to(ME))
    });
}

fn merge(suite: &mut Tasks) {
    let maintained = || mine(suite.site, Role::Maintainer);
    let ready = one_open_ticket_each(maintained().skip(3), Kind::MergeRequest, |request| !request.conflicts);
    let blocked = one_open_ticket_each(maintained(), Kind::MergeRequest, |request| request.conflicts);
    let cases: Vec<_> = ready.take(3).chain(blocked.take(1)).collect();
    let intent = "Merge the merge request \"{{title}}\" in {{project}}.";
    suite.template(Medium, intent, cases, |task, (project, request)| {
        let task = task.with("title", &request.title).with("project", &project.path);
        if request.conflicts {
            return task.impossible().solution(on_ticket(project, request, [see("Merging is blocked")]));
        }
        task.changes(|forge| forge.projects[project.id].merge(request.clone()))
            .solution(on_ticket(project, request, [button("Merge"), button("OK")]))
            .near_miss(on_ticket(project, request, [button("Merge"), button("Cancel")]))
    });
}

fn open_issue(suite: &mut Tasks) {
    let users = &suite.site.users;
    let wishes = [
        ("Backups are never deleted", ["bug", "urgent"], 9),
        ("Write a guide for new contributors", ["documentation", "help wanted"], 30),
        ("Compress old reports", ["feature", "performance"], 47),
    ];
    let intent = "Open an issue in {{project}} titled \"{{title}}\", without a description. Label it \"{{first}}\" and \
                  \"{{second}}\", assign it to {{person}} and make it due on {{date}}.";
    let cases = mine(suite.site, Role::Developer).step_by(3).zip(wishes);
    suite.template(Hard, intent, cases, |task, (project, (title, labels, days))| {
        let (assignee, due) = (colleague(project), TODAY.saturating_add(days.days()));
        let issue = Ticket {
            title: title.to_owned(),
            labels: labels.into(),
            handler: Some(assignee),
            due: Some(due),
            ..project.draft(Kind::Issue)
        };
        let create_with = |labels: &[&str]| {
            let form = [
                link("Issues"),
                link("New issue"),
                fill("textbox", "Title", title),
                choose("Assignee", &users[assignee].name),
                fill("Date", "Due date", due),
            ];
            let ticks = labels.iter().map(|label| click("checkbox", label));
            within(project, form.then(ticks).then([button("Create issue")]))
        };
        task.with("project", &project.path)
            .with("title", title)
            .with("first", labels[0])
            .with("second", labels[1])
            .with("person", &users[assignee].name)
            .with("date", long_date(due))
            .changes(|forge| forge.projects[project.id].save(issue))
            .solution(create_with(&labels))
            .near_miss(create_with(&labels[..1]))
    });
}

fn open_merge_request(suite: &mut Tasks) {
    let users = &suite.site.users;
    let proposals = [
        ("dark-theme", "Add a dark theme"),
        ("faster-tests", "Run the tests in parallel"),
        ("update-dependencies", "Update all dependencies"),
    ];
    let intent = "In {{project}}, open a merge request from the branch {{branch}} titled \"{{title}}\", with the \
                  project's owner as reviewer. Leave the other fields empty.";
    let cases = mine(suite.site, Role::Developer).filter(|project| project.owner != ME).zip(proposals);
    suite.template(Hard, intent, cases, |task, (project, (branch, title))| {
        let owner = &users[project.owner];
        let request = Ticket {
            title: title.to_owned(),
            branch: Some(branch.to_owned()),
            handler: Some(project.owner),
            ..project.draft(Kind::MergeRequest)
        };
        let create_from = |branch: &str| {
            let steps = [
                link("Members"),
                see(format!("@{} · Owner", owner.username)),
                link("Merge requests"),
                link("New merge request"),
                choose("Source branch", branch),
                fill("textbox", "Title", title),
                choose("Reviewer", &owner.name),
                button("Create merge request"),
            ];
            within(project, steps)
        };
        task.with("project", &project.path)
            .with("branch", branch)
            .with("title", title)
            .changes(|forge| forge.projects[project.id].save(request))
            .solution(create_from(branch))
            .near_miss(create_from("dark-theme-old"))
    });
}

fn close_labelled(suite: &mut Tasks) {
    let cases = mine(suite.site, Role::Reporter).skip(1).step_by(2).filter_map(|project| {
        let mut by_label = LABELS.into_iter().map(|label| (project, label, open_issues_labelled(project, label)));
        by_label.find(|(_, _, issues)| (2..=3).contains(&issues.len()))
    });
    let intent = "Close every open issue in {{project}} that has the label \"{{label}}\".";
    suite.template(Hard, intent, cases.take(3), |task, (project, label, issues)| {
        let close = |issue: &&Ticket| find_ticket(issue).then([button("Close issue")]);
        task.with("project", &project.path)
            .with("label", label)
            .changes(|forge| issues.iter().for_each(|issue| forge.projects[project.id].save(closed(issue))))
            .solution(within(project, filter_by_label(label)))
            .solution(issues.iter().map(|issue| see(&issue.title)))
            .solution(issues.iter().flat_map(close))
            .near_miss(within(project, issues.iter().skip(1).flat_map(close)))
    });
}
