//! Each agent's success against what an episode of it costs.

use maud::html;

use super::Chart;
use super::drawing::{Anchor, PERCENT_TICKS, WIDTH, at, colour, grid_line, label, legend, line, shortened};
use crate::report::Report;
use crate::store::Record;

const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - 36.0;
const PLOT_HEIGHT: f64 = 170.0;
const MAX_STEPS: f64 = 5.0;
const RADIUS: f64 = 5.0;
/// How much wider a point is than one that would hide it.
const RING: f64 = 3.0;

struct Point {
    /// Of its agent.
    place: usize,
    mean: f64,
    percent: f64,
    interval: (f64, f64),
}

/// Nothing if an episode's tokens are unknown, no agent has spent any, or the rates have no intervals.
pub(super) fn against_success(report: &Report) -> Option<Chart> {
    if report.manifest.stopped_after().is_some() {
        return None;
    }
    let played = || report.rows.iter().map(|row| &row.record).filter(|record| !record.is_error());
    played().try_for_each(|record| record.effort().tokens().map(drop))?;
    let tokens = |record: &Record| record.effort().tokens().unwrap_or_default() as f64;
    let cost = |record: &Record| record.effort().cost;
    // A model with no price must not look free beside the others.
    let in_dollars = played().any(|r| cost(r) > Some(0.0)) && played().all(|r| cost(r).is_some() || tokens(r) == 0.0);
    let spent = |record: &Record| if in_dollars { cost(record).unwrap_or_default() } else { tokens(record) };
    let point = |(place, agent): (usize, &String)| {
        let costs: Vec<f64> = played().filter(|record| record.id.agent == *agent).map(spent).collect();
        let mean = Some(costs.iter().sum::<f64>() / costs.len() as f64).filter(|mean| mean.is_finite())?;
        let rate = report.rate(agent, None, None);
        Some(Point { place, mean, percent: rate.percent()?, interval: rate.interval()? })
    };
    let points: Vec<_> = report.manifest.agents.keys().enumerate().filter_map(point).collect();
    points.iter().find(|point| point.mean > 0.0)?;

    let most = points.iter().map(|point| point.mean).fold(if in_dollars { 1e-4 } else { MAX_STEPS }, f64::max);
    let step = round_step(most);
    let steps = (most / step).ceil();
    let decimals = (-step.log10().floor()).max(2.0) as usize;
    let figure = |value: f64| match value {
        _ if in_dollars => format!("${value:.decimals$}"),
        _ if step >= 1000.0 && value > 0.0 => format!("{:.0}k", value / 1000.0),
        _ => format!("{value:.0}"),
    };
    let (legend, top) = legend(points.iter().map(|Point { place, mean, percent, .. }| {
        let mean = if in_dollars { format!("${mean:.*}", decimals + 1) } else { format!("{mean:.0}") };
        (*place, format!("{}: {percent:.1}% at {mean}", shortened(report.manifest.agent_names()[*place])))
    }));
    let bottom = top + 4.0 + PLOT_HEIGHT;
    let x = |cost: f64| LEFT + (RIGHT - LEFT) * cost / (step * steps);
    let y = |percent: f64| bottom - PLOT_HEIGHT * percent / 100.0;
    let radii = radii(points.iter().map(|point| (x(point.mean), y(point.percent))));
    let mut widest_first: Vec<(&Point, f64)> = points.iter().zip(radii).collect();
    widest_first.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let unit = if in_dollars { "US dollars" } else { "tokens" };
    let body = html! {
        (legend)
        @for tick in PERCENT_TICKS {
            (grid_line((LEFT, y(tick)), (RIGHT, y(tick))))
            (label(LEFT - 10.0, y(tick), Anchor::End, &format!("{tick}%")))
        }
        @for tick in (0..=steps as u32).map(|place| step * f64::from(place)) {
            (grid_line((x(tick), y(100.0)), (x(tick), bottom)))
            (label(x(tick), bottom + 15.0, Anchor::Middle, &figure(tick)))
        }
        (label((LEFT + RIGHT) / 2.0, bottom + 34.0, Anchor::Middle, &format!("{unit}, as the mean of an episode")))
        @for &(&Point { place, mean, interval: (low, high), .. }, radius) in &widest_first {
            g stroke-width="1.5" {
                (line((x(mean), y(low)), (x(mean), y(high)), colour(place), 1.0))
                @for end in [low, high] { (line((x(mean) - radius, y(end)), (x(mean) + radius, y(end)), colour(place), 1.0)) }
            }
        }
        @for (point, radius) in widest_first {
            circle cx=(at(x(point.mean))) cy=(at(y(point.percent))) r=(radius) fill=(colour(point.place)) {}
        }
    };
    let title = format!("Success against {}, with 95% intervals", if in_dollars { "cost" } else { "tokens" });
    Some(Chart { title, height: bottom + 42.0, body })
}

/// Points at the same place become rings around each other, so that none is moved or hidden.
fn radii(centres: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
    let mut discs: Vec<(f64, f64, f64)> = Vec::new();
    for (x, y) in centres {
        let near = discs.iter().filter(|(other_x, other_y, _)| (x - other_x).hypot(y - other_y) < RADIUS);
        discs.push((x, y, near.map(|(.., radius)| radius + RING).fold(RADIUS, f64::max)));
    }
    discs.into_iter().map(|(.., radius)| radius).collect()
}

/// The least of 1, 2, 5, 10, 20… that reaches `most` in a few steps.
fn round_step(most: f64) -> f64 {
    let power = 10_f64.powf((most / MAX_STEPS).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| step * MAX_STEPS >= most).unwrap_or(10.0 * power)
}
