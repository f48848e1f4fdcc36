//! What an agent's episodes took, on average.

use serde::Serialize;

use super::Report;
use super::blocks::Table;
use crate::store::Effort;

/// Over the episodes that ended without an error. A figure is missing if no episode has it.
#[derive(Serialize)]
pub(super) struct MeanEffort {
    pub(super) steps: Option<f64>,
    model_calls: Option<f64>,
    prompt_tokens: Option<f64>,
    completion_tokens: Option<f64>,
    /// In US dollars. It is missing if any episode's is, as one that called no model costs nothing at any price.
    pub(super) cost: Option<f64>,
}

impl MeanEffort {
    pub(super) fn of(report: &Report, agent: &str) -> Self {
        let played = report.rows_of(agent).filter(|row| !row.record.is_error());
        let efforts: Vec<Effort> = played.map(|row| row.record.effort()).collect();
        let mean = |known: Vec<f64>| (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64);
        let of_count =
            |count: fn(&Effort) -> Option<u64>| mean(efforts.iter().filter_map(count).map(|n| n as f64).collect());
        Self {
            steps: of_count(|effort| effort.steps),
            model_calls: of_count(|effort| effort.model_calls),
            prompt_tokens: of_count(|effort| effort.prompt_tokens),
            completion_tokens: of_count(|effort| effort.completion_tokens),
            cost: efforts.iter().map(|effort| effort.cost).collect::<Option<_>>().and_then(mean),
        }
    }

    pub(super) fn tokens(&self) -> Option<f64> {
        Some(self.prompt_tokens? + self.completion_tokens?)
    }
}

pub(super) fn by_agent(report: &Report) -> Table {
    let means = Vec::from_iter(report.manifest.agents.keys().map(|agent| (agent, MeanEffort::of(report, agent))));
    let has_cost = means.iter().any(|(_, mean)| mean.cost.is_some_and(|cost| cost > 0.0));
    let columns = ["agent", "steps", "model calls", "prompt tokens", "completion tokens"];
    let mut table =
        Table::new("Effort, as the mean of an episode", columns.into_iter().chain(has_cost.then_some("US dollars")));
    for (agent, mean) in means {
        let counts =
            [mean.steps, mean.model_calls, mean.prompt_tokens, mean.completion_tokens].map(|own| figure(own, 1));
        table.add_row([agent.clone()].into_iter().chain(counts).chain(has_cost.then(|| figure(mean.cost, 4))));
    }
    table
}

pub(super) fn figure(known: Option<f64>, decimals: usize) -> String {
    known.map_or("-".to_owned(), |figure| format!("{figure:.decimals$}"))
}
