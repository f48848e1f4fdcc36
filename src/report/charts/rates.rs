//! Success rates as bars, with their intervals.

use maud::{Markup, html};

use super::Chart;
use super::drawing::{
    Anchor, MARGIN, PERCENT_TICKS, WIDTH, at, colour, grid_line, label, left_of, legend, line, shortened, width_of,
};
use crate::report::{Rate, Report};

const LONE_BAR_PITCH: f64 = 20.0;
const GROUPED_BAR_PITCH: f64 = 14.0;
const GROUP_GAP: f64 = 12.0;

/// A name, and the bars beside it.
type Group = (String, Vec<Bar>);

struct Bar {
    /// Of its agent.
    place: usize,
    rate: Rate,
}

pub(super) fn by_agent(report: &Report) -> Option<Chart> {
    let alone = |(bar, agent): (Bar, &String)| (agent.clone(), vec![bar]);
    let groups: Vec<Group> = bars(report, |agent| report.rate(agent, None, None))
        .into_iter()
        .zip(report.manifest.agents.keys())
        .map(alone)
        .collect();
    let (body, height) = plot(&groups, 0.0, LONE_BAR_PITCH);
    Some(Chart { title: title(report, "agent"), height, body })
}

pub(super) fn by_site(report: &Report) -> Option<Chart> {
    let group = |site: &str| (site.to_owned(), bars(report, |agent| report.rate(agent, Some(site), None)));
    grouped(report, "site", report.sites().into_iter().map(group))
}

pub(super) fn by_tier(report: &Report) -> Option<Chart> {
    let groups = report.tiers().into_iter();
    grouped(
        report,
        "tier",
        groups.map(|tier| (tier.to_string(), bars(report, |agent| report.rate(agent, None, Some(tier))))),
    )
}

fn bars(report: &Report, rate: impl Fn(&str) -> Rate) -> Vec<Bar> {
    report.manifest.agents.keys().enumerate().map(|(place, agent)| Bar { place, rate: rate(agent) }).collect()
}

/// Nothing for a single group, which would repeat the chart by agent.
fn grouped(report: &Report, kind: &str, groups: impl Iterator<Item = Group>) -> Option<Chart> {
    let groups: Vec<Group> = groups.filter(|(_, bars)| bars.iter().any(|bar| bar.rate.planned() > 0)).collect();
    (groups.len() > 1).then(|| {
        let (legend, top) = legend(report.manifest.agents.keys().map(|agent| shortened(agent)).enumerate());
        let (plot, height) = plot(&groups, top, GROUPED_BAR_PITCH);
        Chart { title: title(report, kind), height, body: html! { (legend) (plot) } }
    })
}

fn title(report: &Report, kind: &str) -> String {
    let beside =
        if report.manifest.stopped_after().is_some() { "until the run stopped early" } else { "with 95% intervals" };
    format!("Success by {kind}, {beside}")
}

/// The drawing, and where it ends.
fn plot(groups: &[Group], top: f64, bar_pitch: f64) -> (Markup, f64) {
    let left = left_of(groups.iter().map(|(name, _)| name.as_str()));
    let figures = groups.iter().flat_map(|(_, bars)| bars).map(|bar| width_of(&bar.figure()));
    let right = WIDTH - 2.0 * MARGIN - figures.fold(0.0, f64::max);
    let x = |percent: f64| left + (right - left) * percent / 100.0;
    let pitch = bar_pitch * groups.first().map_or(0, |(_, bars)| bars.len()) as f64 + GROUP_GAP;
    let bottom = top + pitch * groups.len() as f64;
    let plot = html! {
        @for tick in PERCENT_TICKS {
            (grid_line((x(tick), top), (x(tick), bottom)))
            (label(x(tick), bottom + 12.0, Anchor::Middle, &format!("{tick}%")))
        }
        @for (place, (name, bars)) in groups.iter().enumerate() {
            @let y = top + pitch * place as f64;
            (label(left - 8.0, y + pitch / 2.0, Anchor::End, &shortened(name)))
            @for (row, bar) in bars.iter().enumerate() {
                (bar.draw(y + GROUP_GAP / 2.0 + bar_pitch * (row as f64 + 0.5), bar_pitch - 3.0, x))
            }
        }
    };
    (plot, bottom + 20.0)
}

impl Bar {
    /// Errors lower the rate, so a chart that travels alone names them.
    fn figure(&self) -> String {
        let Rate { successes, episodes, errors, unplayed, .. } = self.rate;
        let errors = if errors > 0 { format!(", {errors} in error") } else { String::new() };
        let unplayed = if unplayed > 0 { format!(", {unplayed} not played") } else { String::new() };
        let figure = |percent| format!("{percent:.1}% ({successes}/{episodes}{errors}{unplayed})");
        self.rate.percent().map_or(self.rate.lack().to_owned(), figure)
    }

    fn draw(&self, y: f64, height: f64, x: impl Fn(f64) -> f64) -> Markup {
        html! {
            @if let Some(percent) = self.rate.percent() {
                // A sliver at 0, so that the colour still says whose interval it is.
                @let width = (x(percent) - x(0.0)).max(2.0);
                rect x=(at(x(0.0))) y=(at(y - height / 2.0)) width=(at(width)) height=(height) rx="1.5" fill=(colour(self.place)) {}
            }
            @if let Some((low, high)) = self.rate.interval() {
                (line((x(low), y), (x(high), y), "currentColor", 0.8))
                @for end in [low, high] { (line((x(end), y - height / 4.0), (x(end), y + height / 4.0), "currentColor", 0.8)) }
            }
            (label(WIDTH - MARGIN, y, Anchor::End, &self.figure()))
        }
    }
}
