//! The grid of tasks by agents, and its filters.

use maud::{Markup, html};

use crate::report::{Report, Row, causes, charts};
use crate::store::{Cause, Status};

const STATUSES: [Status; 4] = [Status::Success, Status::Failure, Status::Error, Status::Unscored];

pub(super) fn render(report: &Report) -> Markup {
    let agents = &report.manifest.agent_names();
    let causes = causes::present(report);
    html! {
        section #tasks {
            h2 { "Tasks" }
            p #unknown .problem role="alert" hidden {}
            div.filters {
                input name="search" type="search" aria-label="Search" placeholder="Search by text, id, site or cause";
                (choice("site", "Site", report.sites()))
                (choice("tier", "Tier", report.tiers()))
                (choice("status", "Status", STATUSES))
                (choice("cause", "Cause", &causes))
                (choice("of", "Status of", agents))
                label { input name="differ" type="checkbox"; " Agents differ" }
                (agent_choice(report))
                output #count .quiet {}
            }
            @for cause in &causes { p.quiet data-meaning=(cause) hidden { (cause.in_words()) ": " (cause.meaning()) "." } }
            noscript { p { "The filters and trajectories need JavaScript." } }
            div.card {
                table #grid {
                    thead {
                        tr {
                            th { "task" }
                            @for (place, agent) in agents.iter().enumerate() {
                                th data-agent=(agent) style={ "--agent:" (charts::colour(place)) } { span.agent { (agent) } }
                            }
                            th { "intent" } th { "site" } th { "tier" }
                        }
                    }
                    tbody { @for episodes in report.by_task() { (line(report, episodes)) } }
                }
            }
        }
    }
}

/// The agents to show and compare. The viewer has the same boxes.
pub(super) fn agent_choice(report: &Report) -> Markup {
    html! {
        div.agents role="group" aria-label="Agents to show" hidden[report.manifest.agents.len() < 2] {
            @for (place, agent) in report.manifest.agents.keys().enumerate() {
                label style={ "accent-color:" (charts::colour(place)) } {
                    input name="agent" type="checkbox" value=(agent) checked; " " (agent)
                }
            }
        }
    }
}

fn choice(name: &str, label: &str, options: impl IntoIterator<Item = impl ToString>) -> Markup {
    html! {
        label {
            (label) " "
            select name=(name) {
                option value="" { "any" }
                @for option in options { option value=(option.to_string()) { (if name == "cause" { option.to_string().replace('_', " ") } else { option.to_string() }) } }
            }
        }
    }
}

fn line(report: &Report, episodes: &[Row]) -> Markup {
    let task = &episodes[0].task;
    html! {
        tr data-task=(task.task_id) data-site=(task.site) data-tier=(task.tier) {
            td { button.link aria-label={ "Task " (task.task_id) } { (task.task_id) } }
            @for trials in episodes.chunk_by(|a, b| a.record.id.agent == b.record.id.agent) {
                td data-agent=(trials[0].record.id.agent) { @for row in trials { (mark(row, trials.len() == 1)) } }
            }
            td.prose { (report.intent(&task.task_id).unwrap_or_default()) }
            td { (task.site) }
            td { (task.tier) }
        }
    }
}

fn mark(row: &Row, has_room: bool) -> Markup {
    let sign = match row.status {
        Status::Success => "✓",
        Status::Failure => "✗",
        Status::Error => "!",
        Status::Unscored => "?",
    };
    let word = row.cause().map_or(row.status.to_string(), Cause::in_words);
    let trial = row.record.id.trial;
    html! {
        span.mark.(row.status) data-trial=(trial) data-word=(word) data-cause=[row.cause()]
            title=[(!has_room).then(|| format!("Trial {trial}: {word}"))] {
            (sign) @if has_room { " " (word) }
        }
    }
}
