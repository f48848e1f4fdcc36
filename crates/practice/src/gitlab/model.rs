//! People, projects and repositories.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::civil::Date;

use super::Forge;
use super::ticket::{Kind, Status, Ticket};
pub(super) use super::user_id::{ME, UserId};
use crate::common::TODAY;

/// An index into the forge's projects, which are never deleted.
pub(super) type ProjectId = usize;

#[derive(Clone)]
pub(super) struct User {
    pub(super) name: String,
    pub(super) username: String,
    pub(super) location: String,
    pub(super) status: String,
}

impl User {
    pub(super) fn url(&self) -> String {
        format!("/users/{}", self.username)
    }
}

/// Each role may do all that those before it may: reporters edit issues, developers commit, and
/// maintainers merge and manage members.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(super) enum Role {
    Guest,
    Reporter,
    Developer,
    Maintainer,
    Owner,
}

impl Role {
    pub(super) const GRANTABLE: [Self; 4] = [Self::Guest, Self::Reporter, Self::Developer, Self::Maintainer];
}

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Visibility {
    #[default]
    Public,
    Private,
}

impl Visibility {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Public => "Public",
            Self::Private => "Private",
        }
    }
}

#[derive(Clone)]
pub(super) struct Commit {
    pub(super) hash: String,
    pub(super) message: String,
    pub(super) author: UserId,
    pub(super) date: Date,
}

#[derive(Clone, Default)]
pub(super) struct Project {
    pub(super) id: ProjectId,
    pub(super) owner: UserId,
    pub(super) name: String,
    /// `owner/name`, which alone is unique.
    pub(super) path: String,
    pub(super) description: String,
    pub(super) language: Option<&'static str>,
    pub(super) visibility: Visibility,
    pub(super) stars_from_others: usize,
    pub(super) starred: bool,
    pub(super) forked_from: Option<ProjectId>,
    pub(super) members: BTreeMap<UserId, Role>,
    pub(super) issues: Arc<Vec<Ticket>>,
    pub(super) merge_requests: Arc<Vec<Ticket>>,
    /// Branches that have no merge request yet.
    pub(super) spare_branches: Vec<String>,
    /// Newest first.
    pub(super) commits: Arc<Vec<Commit>>,
    pub(super) files: Arc<BTreeMap<String, String>>,
}

impl Project {
    pub(super) fn url(&self) -> String {
        format!("/{}", self.path)
    }

    /// The address of one of its pages, such as `members`.
    pub(super) fn url_of(&self, page: &str) -> String {
        format!("/{}/{page}", self.path)
    }

    pub(super) fn ticket_url(&self, ticket: &Ticket) -> String {
        format!("/{}/{}/{}", self.path, ticket.kind.segment(), ticket.number)
    }

    pub(super) fn clone_address(&self) -> String {
        format!("git@patchwharf.example:{}.git", self.path)
    }

    pub(super) fn stars(&self) -> usize {
        self.stars_from_others + usize::from(self.starred)
    }

    /// Whether the visitor has at least this role.
    pub(super) fn grants(&self, role: Role) -> bool {
        self.members.get(&ME).is_some_and(|mine| *mine >= role)
    }

    pub(super) fn may_edit(&self, ticket: &Ticket) -> bool {
        ticket.author == ME || self.grants(Role::Reporter)
    }

    /// Whether the visitor may remove this member or change their role.
    pub(super) fn may_manage(&self, member: UserId) -> bool {
        self.grants(Role::Maintainer) && member != ME && member != self.owner
    }

    /// Oldest first.
    pub(super) fn tickets(&self, kind: Kind) -> &[Ticket] {
        match kind {
            Kind::Issue => &self.issues,
            Kind::MergeRequest => &self.merge_requests,
        }
    }

    pub(super) fn open_tickets(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Ticket> {
        self.tickets(kind).iter().filter(|ticket| ticket.status == Status::Open)
    }

    /// Replaces the ticket of the same number, or adds a new one.
    pub(super) fn save(&mut self, ticket: Ticket) {
        self.spare_branches.retain(|branch| Some(branch) != ticket.branch.as_ref());
        let tickets = Arc::make_mut(match ticket.kind {
            Kind::Issue => &mut self.issues,
            Kind::MergeRequest => &mut self.merge_requests,
        });
        match tickets.iter_mut().find(|old| old.number == ticket.number) {
            Some(old) => *old = ticket,
            None => tickets.push(ticket),
        }
    }

    /// The visitor's next ticket, blank and not yet saved.
    pub(super) fn draft(&self, kind: Kind) -> Ticket {
        Ticket::blank(kind, self.tickets(kind).len() + 1)
    }

    pub(super) fn merge(&mut self, request: Ticket) {
        self.commit(&format!("Merge branch {} into main", request.branch.as_deref().unwrap_or_default()), ME, TODAY);
        self.save(Ticket { status: Status::Merged, ..request });
    }

    pub(super) fn commit(&mut self, message: &str, author: UserId, date: Date) {
        // An odd factor scrambles the serial number without collisions.
        let serial = (self.id << 16 | self.commits.len()) as u32;
        let hash = format!("{:08x}", (!serial).wrapping_mul(0x9e37_79b1));
        Arc::make_mut(&mut self.commits).insert(0, Commit { hash, message: message.to_owned(), author, date });
    }

    pub(super) fn commit_file(&mut self, path: &str, content: &str, message: &str) {
        Arc::make_mut(&mut self.files).insert(path.to_owned(), content.to_owned());
        self.commit(message, ME, TODAY);
    }

    pub(super) fn add_readme(&mut self) {
        self.commit_file("README.md", &format!("# {}\n\n{}", self.name, self.description), "Initial commit");
    }

    /// Each author's number of commits, the busiest first.
    pub(super) fn contributors(&self) -> Vec<(UserId, usize)> {
        let mut counts = BTreeMap::new();
        for commit in self.commits.iter() {
            *counts.entry(commit.author).or_insert(0) += 1;
        }
        let mut ranking: Vec<_> = counts.into_iter().collect();
        ranking.sort_by_key(|&(_, commits)| Reverse(commits));
        ranking
    }
}

impl Forge {
    pub(super) fn user_named(&self, username: &str) -> Option<UserId> {
        self.users.iter().position(|user| user.username.eq_ignore_ascii_case(username))
    }

    pub(super) fn forks_of(&self, project: &Project) -> impl Iterator<Item = &Project> {
        self.projects.iter().filter(|fork| fork.forked_from == Some(project.id))
    }

    /// The projects that pass `keep`, the most starred first.
    pub(super) fn ranked(&self, keep: impl Fn(&Project) -> bool) -> Vec<&Project> {
        let mut projects: Vec<&Project> = self.projects.iter().filter(|project| keep(project)).collect();
        projects.sort_by_key(|project| Reverse(project.stars()));
        projects
    }

    pub(super) fn create(&mut self, owner: UserId, name: &str, about: &str, visibility: Visibility) -> &mut Project {
        let id = self.projects.len();
        self.projects.push(Project {
            id,
            owner,
            name: name.to_owned(),
            path: format!("{}/{name}", self.users[owner].username),
            description: about.to_owned(),
            visibility,
            members: BTreeMap::from([(owner, Role::Owner)]),
            ..Project::default()
        });
        &mut self.projects[id]
    }

    pub(super) fn fork(&mut self, parent: ProjectId, owner: UserId, name: &str) -> &mut Project {
        let parent = self.projects[parent].clone();
        let fork = self.create(owner, name, &parent.description, parent.visibility);
        fork.forked_from = Some(parent.id);
        fork.language = parent.language;
        fork.commits = parent.commits;
        fork.files = parent.files;
        fork
    }
}
