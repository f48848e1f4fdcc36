//! Tasks that star, fork or create projects, or change their files, their members or the visitor's profile.

use coact_task::Step;
use coact_task::Tier::{Easy, Hard, Medium};

use super::{Tasks, foreign, lookalike, mine, search, within};
use crate::common::counted;
use crate::gitlab::Forge;
use crate::gitlab::catalogue::FEATURED;
use crate::gitlab::generate::FIRST_OUTSIDER;
use crate::gitlab::model::{ME, Project, Role, UserId, Visibility};
use crate::suite::{Then, button, choose, click, fill, hover, link, see};

pub(super) fn add(suite: &mut Tasks) {
    star(suite);
    star_most_popular(suite);
    fork(suite);
    fork_and_add_file(suite);
    create(suite);
    set_version(suite);
    invite(suite);
    change_role(suite);
    remove_member(suite);
    set_status(suite);
}

/// From any page.
fn find_and_star(project: &Project) -> [Step; 3] {
    [search(project), link(&project.path), button("Star")]
}

/// Projects that can be forked under their own name, since the visitor has none of that name.
fn forkable(forge: &Forge) -> impl Iterator<Item = &Project> {
    foreign(forge).filter(|project| mine(forge, Role::Owner).all(|own| own.name != project.name))
}

/// A member with this role whom the visitor may manage.
fn member_with(project: &Project, role: Role) -> UserId {
    let member = project.members.iter().find(|&(&user, &held)| held == role && project.may_manage(user));
    *member.expect("every generated project has a member of each role").0
}

fn star(suite: &mut Tasks) {
    let forge = suite.site;
    let cases = foreign(forge).filter(|project| !project.starred).step_by(3).take(4);
    suite.template(Easy, "Star the project {{project}}.", cases, |task, project| {
        task.with("project", &project.path)
            .starts_at(project.url())
            .changes(|forge| forge.projects[project.id].starred = true)
            .solution([button("Star")])
            .near_miss(find_and_star(lookalike(forge, project)))
    });
}

fn star_most_popular(suite: &mut Tasks) {
    let forge = suite.site;
    let intent = "Make sure that I have starred the {{count}} {{language}} projects with the most stars on the site.";
    suite.template(Hard, intent, [("Rust", 3), ("Python", 2), ("Go", 3)], |task, (language, count)| {
        let mut top = forge.ranked(|project| project.language == Some(language));
        top.truncate(count);
        let missing = || top.iter().copied().filter(|project| !project.starred);
        task.with("count", count)
            .with("language", language)
            .changes(|forge| missing().for_each(|project| forge.projects[project.id].starred = true))
            .solution([link("Explore"), choose("Language", language), button("Apply")])
            .solution(top.iter().flat_map(|project| [see(&project.path), see(counted(project.stars(), "star"))]))
            .solution(missing().flat_map(find_and_star))
            .near_miss(missing().take(count - 1).chain([&forge.projects[FEATURED]]).flat_map(find_and_star))
    });
}

fn fork(suite: &mut Tasks) {
    let forge = suite.site;
    let steps = |project| within(project, [link("Fork"), button("Fork project")]);
    let cases = forkable(forge).step_by(4).take(3);
    suite.template(Medium, "Fork {{project}}, keeping its name.", cases, |task, project| {
        task.with("project", &project.path)
            .changes(|forge| _ = forge.fork(project.id, ME, &project.name))
            .solution(steps(project))
            .near_miss(steps(lookalike(forge, project)))
    });
}

fn fork_and_add_file(suite: &mut Tasks) {
    let additions = [
        ("store-trial", "NOTES.md", "Try a smaller page size", "Add my notes"),
        ("gateway-limits", "docs/plan.md", "Measure before changing anything", "Write down the plan"),
    ];
    let intent = "Fork {{project}} under the name \"{{name}}\". In the fork, add the file {{file}} with the content \
                  \"{{content}}\" and the commit message \"{{message}}\".";
    let cases = forkable(suite.site).skip(2).step_by(4).zip(additions);
    suite.template(Hard, intent, cases, |task, (project, (name, file, content, message))| {
        let all_but_commit = [
            link("Fork"),
            fill("textbox", "Project name", name),
            button("Fork project"),
            link("New file"),
            fill("textbox", "File path", file),
            fill("textbox", "Content", content),
            fill("textbox", "Commit message", message),
        ];
        task.with("project", &project.path)
            .with("name", name)
            .with("file", file)
            .with("content", content)
            .with("message", message)
            .changes(|forge| forge.fork(project.id, ME, name).commit_file(file, content, message))
            .solution(within(project, all_but_commit.clone()))
            .solution([button("Commit changes")])
            .near_miss(within(project, all_but_commit))
    });
}

fn create(suite: &mut Tasks) {
    let cases = [
        ("garden-diary", "What was sown and when", Visibility::Private, true),
        ("chess-clock", "A timer for two players", Visibility::Public, false),
        ("knot-guide", "Forty knots in pictures", Visibility::Public, true),
    ];
    let intent = "Create a {{visibility}} project named \"{{name}}\" with the description \"{{about}}\", {{readme}}.";
    suite.template(Medium, intent, cases, |task, (name, about, visibility, readme)| {
        let create_as = |visibility: Visibility| {
            let form = [
                link("New project"),
                fill("textbox", "Project name", name),
                fill("textbox", "Description", about),
                click("radio", visibility.label()),
            ];
            form.then(readme.then(|| click("checkbox", "Add a README"))).then([button("Create project")])
        };
        task.with("visibility", visibility)
            .with("name", name)
            .with("about", about)
            .with("readme", if readme { "and have the site add a README" } else { "without a README" })
            .changes(|forge| {
                let project = forge.create(ME, name, about, visibility);
                if readme {
                    project.add_readme();
                }
            })
            .solution(create_as(visibility))
            .near_miss(create_as(Visibility::Public))
    });
}

fn set_version(suite: &mut Tasks) {
    let forge = suite.site;
    let cases = mine(forge, Role::Developer).skip(5).zip(["3.0.0", "3.2.1", "4.0.0-beta"]);
    let intent = "In {{project}}, replace the content of the file VERSION with \"{{version}}\", using the commit \
                  message \"{{message}}\".";
    suite.template(Medium, intent, cases, |task, (project, version)| {
        let message = format!("Release {version}");
        let edit = [
            link("VERSION"),
            link("Edit"),
            fill("textbox", "Content", version),
            fill("textbox", "Commit message", &message),
            button("Commit changes"),
        ];
        task.with("project", &project.path)
            .with("version", version)
            .with("message", &message)
            .changes(|forge| forge.projects[project.id].commit_file("VERSION", version, &message))
            .solution(within(project, edit.clone()))
            .near_miss(within(lookalike(forge, project), edit))
    });
}

fn invite(suite: &mut Tasks) {
    let forge = suite.site;
    let forbidden = mine(forge, Role::Developer).filter(|project| !project.grants(Role::Maintainer));
    let projects = mine(forge, Role::Maintainer).step_by(2).chain(forbidden.take(1));
    let cases = projects.zip(FIRST_OUTSIDER..).zip([Role::Developer, Role::Guest, Role::Maintainer, Role::Reporter]);
    let intent = "Invite @{{username}} to {{project}} as a {{role}}.";
    suite.template(Medium, intent, cases, |task, ((project, invitee), role)| {
        let user = &forge.users[invitee];
        let task = task.with("username", &user.username).with("project", &project.path).with("role", role);
        if !project.grants(Role::Maintainer) {
            let refusal = [link("Members"), see("Only maintainers and the owner can invite")];
            return task.impossible().solution(within(project, refusal));
        }
        let invite = |username: &str| {
            let steps = [
                link("Members"),
                button("Invite member"),
                fill("textbox", "Username", &user.name),
                button(format!("{} @{username}", user.name)),
                choose("Role to grant", role),
                button("Invite"),
            ];
            within(project, steps)
        };
        task.changes(|forge| _ = forge.projects[project.id].members.insert(invitee, role))
            .solution(invite(&user.username))
            .near_miss(invite(&format!("{}-2", user.username)))
    });
}

fn change_role(suite: &mut Tasks) {
    let users = &suite.site.users;
    let moves = [(Role::Reporter, Role::Developer), (Role::Maintainer, Role::Reporter)];
    let cases = mine(suite.site, Role::Maintainer).skip(1).step_by(4).zip(moves);
    let intent = "Change the role of {{person}} in {{project}} to {{role}}.";
    suite.template(Medium, intent, cases, |task, (project, (old, new))| {
        let member = member_with(project, old);
        let make = |role| within(project, [link("Members"), choose(&format!("Role of {}", users[member].name), role)]);
        task.with("person", &users[member].name)
            .with("project", &project.path)
            .with("role", new)
            .changes(|forge| _ = forge.projects[project.id].members.insert(member, new))
            .solution(make(new))
            .near_miss(make(Role::Maintainer))
    });
}

fn remove_member(suite: &mut Tasks) {
    let users = &suite.site.users;
    let cases = mine(suite.site, Role::Maintainer).step_by(4).zip([Role::Guest, Role::Reporter]);
    let intent = "Remove the member who has the {{role}} role from {{project}}.";
    suite.template(Medium, intent, cases, |task, (project, role)| {
        let member = member_with(project, role);
        let remove = |user: UserId| {
            within(project, [link("Members"), button(format!("Remove {}", users[user].name)), button("OK")])
        };
        task.with("role", role)
            .with("project", &project.path)
            .changes(|forge| _ = forge.projects[project.id].members.remove(&member))
            .solution(remove(member))
            .near_miss(remove(member_with(project, Role::Developer)))
    });
}

fn set_status(suite: &mut Tasks) {
    let intent = "Set the status on my profile to \"{{status}}\".";
    suite.template(Medium, intent, ["Out sailing", "Preparing a release"], |task, status| {
        let type_into = |field| {
            [hover("button", "Account"), link("Edit profile"), fill("textbox", field, status), button("Update profile")]
        };
        task.with("status", status)
            .changes(|forge| forge.users[ME].status = status.to_owned())
            .solution(type_into("Status"))
            .near_miss(type_into("Location"))
    });
}
