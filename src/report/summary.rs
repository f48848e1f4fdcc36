//! The tables of a run, built once for every format.

use coact_env::score::Rules;

use super::blocks::{Block, Prose, Table};
use super::{Rate, Report, causes, effort, imported, notes, paired, published, trials};

pub(super) struct Summary {
    /// Which tasks these are, and how they were run and scored.
    pub(super) setting: Prose,
    pub(super) overview: Vec<Block>,
    pub(super) caveats: Vec<Prose>,
    pub(super) detail: Vec<Block>,
}

impl Summary {
    pub(super) fn of(report: &Report) -> Self {
        let (has_sites, has_tiers) = (report.sites().len() > 1, report.has_several_tiers());
        let mut overview = vec![Block::Table(by_site(report))];
        overview.extend(has_tiers.then(|| Block::Table(by_tier(report, "Success by tier", None, None))));
        if report.manifest.published {
            let site = published::TIERED_SITE;
            let title = format!("Success by tier on {site}");
            overview.push(Block::Table(by_tier(report, &title, Some(site), Some(&published::BY_TIER))));
            overview.push(Block::Paragraph(Prose::text(published::CREDIT)));
        }
        let pairings = paired::pairings(report);
        overview.extend(paired::overview(&pairings).map(Block::Table));

        let mut detail = Vec::from_iter(has_sites.then(|| Block::Table(by_site_and_tier(report))));
        detail.extend(paired::detail(&pairings).into_iter().flatten());
        let is_played = report.manifest.imported.is_none();
        let disagreements = if is_played { disagreements(report) } else { imported::disagreements(report) };
        let disagreements = Some(disagreements).filter(|table| !table.rows.is_empty());
        let causes = is_played.then(|| causes::by_agent_and_tier(report));
        detail.extend(trials::pass_rates(report).into_iter().chain(causes).map(Block::Table));
        detail.extend(causes::meanings(report).map(|meanings| Block::Paragraph(Prose::text(meanings))));
        detail.extend([effort::by_agent(report)].into_iter().chain(disagreements).map(Block::Table));
        Self { setting: notes::setting(report), overview, caveats: notes::caveats(report), detail }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.overview.iter().chain(&self.detail)
    }
}

fn by_site(report: &Report) -> Table {
    let mut sites = report.sites();
    // One site's rate is that of all.
    let pooled = sites.pop_if(|_| report.sites().len() == 1 && !report.manifest.published).unwrap_or("all");
    let other = report.rows.iter().any(|row| row.rules_disagree()).then(|| report.manifest.scoring.other());
    let mut columns: Vec<String> = sites.iter().copied().chain([pooled, "95% interval"]).map(String::from).collect();
    columns.extend(other.map(|rules| format!("by the {rules} rules")));
    let mut table =
        Table::new("Success by site, in percent (solved/episodes)", ["agent".to_owned()].iter().chain(&columns));
    for agent in report.manifest.agents.keys() {
        let cells = sites.iter().map(|site| report.rate(agent, Some(site), None).to_string());
        let all = report.rate(agent, None, None);
        let beside = other.map(|rules| {
            let rows = report.rows_of(agent).filter(|row| !row.is_unplayed());
            Rate::of(rows.map(|row| (&row.task, row.record.under(rules).0)), report.manifest.trials).to_string()
        });
        table.add_row(
            [agent.clone()].into_iter().chain(cells).chain([all.to_string(), all.interval_text()]).chain(beside),
        );
    }
    if report.manifest.published {
        table.rows.extend(published::BY_SITE.rows_under(&columns));
    }
    table
}

fn by_tier(report: &Report, title: &str, site: Option<&str>, paper: Option<&published::Table>) -> Table {
    let tiers = report.tiers();
    let columns: Vec<String> = tiers.iter().map(ToString::to_string).collect();
    // With several sites, the table by site and tier has them.
    let has_intervals = site.is_none() && report.sites().len() == 1;
    let title = if has_intervals { &format!("{title}, with 95% intervals") } else { title };
    let mut table = Table::new(title, ["agent".to_owned()].iter().chain(&columns));
    for agent in report.manifest.agents.keys() {
        let rates = tiers.iter().map(|tier| report.rate(agent, site, Some(*tier)));
        let cells = rates.map(|rate| if has_intervals { rate.with_interval() } else { rate.to_string() });
        table.add_row([agent.clone()].into_iter().chain(cells));
    }
    table.rows.extend(paper.into_iter().flat_map(|paper| paper.rows_under(&columns)));
    table
}

fn by_site_and_tier(report: &Report) -> Table {
    let mut table = Table::new("Success by site and tier", ["site", "tier", "agent", "success", "95% interval"]);
    for site in report.sites().into_iter().map(Some).chain([None]) {
        for tier in report.tiers_and_all() {
            for agent in report.manifest.agents.keys() {
                let rate = report.rate(agent, site, tier);
                let tier = tier.map_or("all".to_owned(), |tier| tier.to_string());
                if rate.planned() > 0 {
                    table.add_row([site.unwrap_or("all"), &tier, agent, &rate.to_string(), &rate.interval_text()]);
                }
            }
        }
    }
    table
}

fn disagreements(report: &Report) -> Table {
    let mut table = Table::new("Where the scoring rules disagree", ["task", "agent", "trial", "reference", "strict"]);
    for record in report.rows.iter().filter(|row| row.rules_disagree()).map(|row| &row.record) {
        let verdicts = [Rules::Reference, Rules::Strict].map(|rules| record.under(rules));
        let id = [record.id.task_id.to_string(), record.id.agent.clone(), record.id.trial.to_string()];
        table.add_row(id.into_iter().chain(verdicts.map(|(status, reason)| format!("{status}: {reason}"))));
    }
    table
}
