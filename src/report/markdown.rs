//! The tables, in Markdown that also reads well in a terminal.

use comfy_table::Table;
use comfy_table::presets::ASCII_MARKDOWN;

use super::{Rate, Report, causes, notes, paired, published, trials};
use crate::score::Rules;

/// What [`escaped`] puts a backslash before.
pub(super) const ESCAPED: &str = "\\`*[]<>|&";

pub(super) fn overview(report: &Report) -> String {
    let mut parts = vec![notes::setting(report)];
    parts.push(section("Success by site, in percent (solved/episodes)", &by_site(report)));
    parts.push(section("Success by tier", &by_tier(report, None, None)));
    if report.manifest.published {
        let site = published::TIERED_SITE;
        parts.push(section(
            &format!("Success by tier on {site}"),
            &by_tier(report, Some(site), Some(&published::BY_TIER)),
        ));
        parts.push(published::CREDIT.to_owned());
    }
    parts.extend(paired::overview(report));
    let caveats: Vec<String> = notes::caveats(report).iter().map(|caveat| format!("- {caveat}")).collect();
    parts.extend((!caveats.is_empty()).then(|| caveats.join("\n")));
    parts.join("\n\n") + "\n"
}

/// The overview, and the detail behind it.
pub(super) fn summary(report: &Report) -> String {
    let mut parts = vec!["# Results".to_owned(), overview(report).trim_end().to_owned()];
    parts.push(section("Success by site and tier", &by_site_and_tier(report)));
    parts.extend(paired::detail(report).into_iter().chain(trials::pass_rates(report)));
    parts.push(section("Causes of failure, in percent of the failures", &causes::by_agent_and_tier(report)));
    parts.push(section("Effort, as the mean of an episode", &effort(report)));
    if report.rows.iter().any(|row| row.rules_disagree()) {
        parts.push(section("Where the scoring rules disagree", &disagreements(report)));
    }
    parts.join("\n\n") + "\n"
}

fn by_site(report: &Report) -> Table {
    let sites = report.sites();
    let columns: Vec<String> = sites.iter().copied().chain(["all", "95% interval"]).map(escaped).collect();
    let mut table = table(["agent".to_owned()].iter().chain(&columns));
    for agent in &report.manifest.agents {
        let cells = sites.iter().map(|site| report.rate(agent, Some(site), None).to_string());
        let all = report.rate(agent, None, None);
        table.add_row([agent.clone()].into_iter().chain(cells).chain([all.to_string(), interval(&all)]));
    }
    if report.manifest.published {
        table.add_rows(published::BY_SITE.rows_under(&columns));
    }
    table
}

fn by_tier(report: &Report, site: Option<&str>, paper: Option<&published::Table>) -> Table {
    let tiers = report.tiers();
    let columns: Vec<String> = tiers.iter().map(ToString::to_string).collect();
    let mut table = table(["agent".to_owned()].iter().chain(&columns));
    for agent in &report.manifest.agents {
        let cells = tiers.iter().map(|tier| report.rate(agent, site, Some(*tier)).to_string());
        table.add_row([agent.clone()].into_iter().chain(cells));
    }
    table.add_rows(paper.into_iter().flat_map(|paper| paper.rows_under(&columns)));
    table
}

fn by_site_and_tier(report: &Report) -> Table {
    let mut table = table(["site", "tier", "agent", "success", "95% interval"]);
    for site in report.sites().into_iter().map(Some).chain([None]) {
        for tier in report.tiers().into_iter().map(Some).chain([None]) {
            for agent in &report.manifest.agents {
                let rate = report.rate(agent, site, tier);
                let tier = tier.map_or("all".to_owned(), |tier| tier.to_string());
                table.add_row_if(
                    |_, _| rate.episodes > 0,
                    [escaped(site.unwrap_or("all")), tier, agent.clone(), rate.to_string(), interval(&rate)],
                );
            }
        }
    }
    table
}

fn effort(report: &Report) -> Table {
    let mut table = table(["agent", "steps", "model calls", "prompt tokens", "completion tokens"]);
    for agent in &report.manifest.agents {
        let played: Vec<_> =
            report.rows.iter().map(|row| &row.record).filter(|r| r.id.agent == *agent && !r.is_error()).collect();
        let figures = played
            .iter()
            .map(|r| [r.steps.into(), r.model_calls.into(), r.usage.prompt_tokens, r.usage.completion_tokens]);
        let totals =
            figures.fold([0.0; 4], |totals, figures: [u64; 4]| std::array::from_fn(|i| totals[i] + figures[i] as f64));
        let means =
            totals.map(
                |total| if played.is_empty() { "-".to_owned() } else { format!("{:.1}", total / played.len() as f64) },
            );
        table.add_row([agent.clone()].into_iter().chain(means));
    }
    table
}

fn disagreements(report: &Report) -> Table {
    let mut table = table(["task", "agent", "trial", "reference", "strict"]);
    for record in report.rows.iter().filter(|row| row.rules_disagree()).map(|row| &row.record) {
        let verdicts = [Rules::Reference, Rules::Strict].map(|rules| record.under(rules));
        let id = [record.id.task_id.to_string(), record.id.agent.clone(), record.id.trial.to_string()];
        table.add_row(id.into_iter().chain(verdicts.map(|(status, reason)| format!("{status}: {}", escaped(reason)))));
    }
    table
}

pub(super) fn interval(rate: &Rate) -> String {
    rate.interval().map_or("-".to_owned(), |(low, high)| format!("{low:.1} to {high:.1}"))
}

pub(super) fn table(header: impl IntoIterator<Item = impl ToString>) -> Table {
    let mut table = Table::new();
    table.load_style(ASCII_MARKDOWN).set_header(header.into_iter().map(|cell| cell.to_string()));
    table
}

pub(super) fn section(title: &str, table: &Table) -> String {
    format!("## {title}\n\n{table}")
}

/// Keeps text from a task, a page or a model from becoming markup.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        _ if ESCAPED.contains(c) => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
