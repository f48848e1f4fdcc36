//! The control that plays a task's reference solution, through the observation and actions of any agent.

use std::collections::{BTreeSet, VecDeque};

use async_trait::async_trait;
use coact_browser::{Action, Direction, Element, Observation};
use coact_env::site::ListedSite;
use coact_env::{Ending, StopReason};
use coact_model::Caller;
use coact_task::{Addresses, Step, Target, expand};
use serde_json::json;

use super::contract::{Agent, Asked, Decision, Situation};
use super::event::Event;

const PAUSE_SECONDS: f64 = 0.25;
const MAX_NEAREST: usize = 5;
const MAX_NAME_CHARS: usize = 80;

pub(super) struct Oracle {
    steps: VecDeque<Step>,
    /// How many it has played.
    played: usize,
    /// The roles and names that it has seen while it looked for the next step's element.
    seen: BTreeSet<(String, String)>,
    /// The long lists that it has opened meanwhile.
    opened: BTreeSet<String>,
    aliases: Addresses,
    search: Option<Search>,
    events: Vec<Event>,
}

/// Scrolling for an element that is not in view: down to the end, then up.
struct Search {
    direction: Direction,
    last_view: String,
    /// The text that the element follows has gone off the top of the window.
    anchor_passed: bool,
}

impl Oracle {
    pub(super) fn new(solution: &[Step], sites: &[ListedSite]) -> Self {
        Self {
            steps: solution.iter().cloned().collect(),
            played: 0,
            seen: BTreeSet::new(),
            opened: BTreeSet::new(),
            aliases: sites.iter().map(|site| (site.name.clone(), site.address.clone())).collect(),
            search: None,
            events: Vec::new(),
        }
    }

    fn next(&mut self, page: &Observation) -> Result<Action, String> {
        loop {
            let Some(step) = self.steps.front().cloned() else { return Ok(Action::Stop { answer: String::new() }) };
            let Some(action) = self.action_for(&step, page) else { return self.search_for(&step, page) };
            self.steps.pop_front();
            self.played += 1;
            self.search = None;
            self.seen.clear();
            self.opened.clear();
            if let Some(action) = action {
                return action.map_err(|problem| format!("step {}: {problem}", self.played));
            }
        }
    }

    /// `None` while what the step needs is out of view. A step that only looks has no action.
    fn action_for(&self, step: &Step, page: &Observation) -> Option<Option<Result<Action, String>>> {
        let aliased = |text: &str| expand(text, &self.aliases);
        Some(Some(Ok(match step {
            Step::See { text } => {
                let (text, titles) = (aliased(text), page.tab_list());
                return (titles.contains(&text) || page.elements.iter().any(|e| shows(e, &text))).then_some(None);
            }
            Step::WaitFor(target) => return self.find(target, page).map(|_| None),
            Step::Act { action, on } => {
                let put =
                    |text: String, target| Some(text.replacen("[?]", &format!("[{}]", self.find(target, page)?), 1));
                return Some(Some(page.actions.read(&on.iter().try_fold(aliased(action), put)?)));
            }
            Step::Click(target) => Action::Click { id: self.find(target, page)? },
            Step::Hover(target) => Action::Hover { id: self.find(target, page)? },
            Step::Type { target, text, enter } => {
                Action::Type { id: self.find(target, page)?, text: aliased(text), enter: *enter }
            }
            Step::Press { keys } => Action::Press { keys: keys.clone() },
            Step::ScrollUp => Action::Scroll { direction: Direction::Up },
            Step::ScrollDown => Action::Scroll { direction: Direction::Down },
            Step::Goto { url } => Action::Goto { url: aliased(url) },
            Step::GoBack => Action::GoBack,
            Step::TabFocus { index } => Action::TabFocus { index: *index },
            Step::CloseTab => Action::CloseTab,
            Step::Stop { answer } => Action::Stop { answer: aliased(answer) },
        })))
    }

    fn find(&self, target: &Target, page: &Observation) -> Option<u32> {
        let passed = self.search.as_ref().is_some_and(|search| search.anchor_passed);
        let start = match &target.after {
            Some(text) => page.elements.iter().position(|element| shows(element, text)).or(passed.then_some(0))?,
            None => 0,
        };
        let with_role = |role| matches(role, &target.name, page, start).nth(target.nth.map_or(0, |nth| nth.get() - 1));
        // The compact form gives a cell's text in place of its name.
        let role = target.role.trim();
        with_role(role).or_else(|| with_role("StaticText").filter(|_| role.eq_ignore_ascii_case("cell")))
    }

    fn search_for(&mut self, step: &Step, page: &Observation) -> Result<Action, String> {
        if matches!(step, Step::WaitFor(_)) {
            return Ok(Action::Wait { seconds: PAUSE_SECONDS });
        }
        let wants_option = step.targets().iter().any(|target| target.role.eq_ignore_ascii_case("option"));
        let is_new = |list: &&Element| list.has_more_options && self.opened.insert(list.to_string());
        if let Some(list) = page.elements.iter().filter(|_| wants_option).find(is_new) {
            return Ok(Action::Click { id: list.id });
        }
        let is_candidate = |element: &&Element| element.has_id() || matches!(step, Step::See { .. });
        let described = |element: &Element| (element.role.clone(), element.name_or_hint().to_owned());
        self.seen.extend(page.elements.iter().filter(is_candidate).map(described));
        let view = page.progress(&Action::Scroll { direction: Direction::Down });
        let direction = match &self.search {
            None => Direction::Down,
            Some(search) if search.last_view != view => search.direction,
            Some(search) if search.direction == Direction::Down => Direction::Up,
            Some(_) => return Err(self.explain_miss(step)),
        };
        let anchor = step.targets().first().and_then(|target| target.after.as_deref());
        let anchor_in_view = anchor.is_some_and(|text| page.elements.iter().any(|element| shows(element, text)));
        let anchor_passed = direction == Direction::Down && anchor_in_view;
        self.search = Some(Search { direction, last_view: view, anchor_passed });
        Ok(Action::Scroll { direction })
    }

    /// Names the elements that are most like the one that is missing, as the step is usually a near miss.
    fn explain_miss(&self, step: &Step) -> String {
        let is_missing = |target: &&Target| !self.seen.contains(&(target.role.clone(), target.name.clone()));
        let (role, name) = match (step, step.targets().iter().find(is_missing).or(step.targets().first())) {
            (_, Some(target)) => (target.role.as_str(), target.name.trim_end_matches('*')),
            (Step::See { text }, None) => ("", text.as_str()),
            _ => ("", ""),
        };
        let shortened = |name: &str| name.chars().take(MAX_NAME_CHARS).collect::<String>();
        let likeness = |(own_role, own_name): &(String, String)| {
            let [wanted, own] = [name, own_name].map(|text| shortened(text).to_lowercase());
            strsim::sorensen_dice(&wanted, &own) + if own_role.eq_ignore_ascii_case(role) { 0.3 } else { 0.0 }
        };
        let mut nearest = Vec::from_iter(self.seen.iter().map(|element| (likeness(element), element)));
        nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
        let named = nearest.iter().take(MAX_NEAREST).map(|(_, (role, name))| format!("{role} '{}'", shortened(name)));
        let (number, named) = (self.played + 1, Vec::from_iter(named).join(", "));
        format!("step {number}: nothing on the page fits {}\nnearest on the page: {named}", json!(step))
    }
}

/// The ids of the elements that a step with this role and name could mean, from the line `start` on.
pub(crate) fn matches(role: &str, name: &str, page: &Observation, start: usize) -> impl Iterator<Item = u32> {
    let is_named = move |own: &str| name.strip_suffix('*').map_or(own == name, |head| own.starts_with(head));
    let named = page.elements.iter().skip(start).filter(move |it| is_named(&it.name) || is_named(it.name_or_hint()));
    named.filter(move |element| element.role.eq_ignore_ascii_case(role)).filter_map(|element| page.id_for(element))
}

fn shows(element: &Element, text: &str) -> bool {
    element.name.contains(text) || element.value.contains(text)
}

#[async_trait]
impl Agent for Oracle {
    async fn step(&mut self, situation: &Situation<'_>, _: &mut Caller<'_>) -> Asked<Decision> {
        let next = match situation.previous.filter(|_| situation.problem.is_some()) {
            Some(complaint) => Err(format!("step {}: {complaint}", self.played)),
            None => self.next(situation.page),
        };
        Ok(next.map(Decision::from).unwrap_or_else(|problem| {
            self.events.push(Event::Stuck { problem });
            Decision::End(Ending::without_answer(StopReason::SolutionStuck))
        }))
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
