//! Holds a run against a baseline while it plays, and says which tasks are to be played again.

use std::collections::HashMap;

use coact_base::error::{Error, Result};
use coact_base::files::sha256;
use coact_env::benchmark;
use coact_env::score::Rules;
use coact_env::site::ResetPolicy;
use coact_task::Id;

use super::plan::{PlannedEpisode, RunPlan};
use crate::experiment::Differences;
use crate::stats::gate::{self, Contest, Next};
use crate::store::{Against, EpisodeId, Folder, Manifest, Mismatch, Record, TaskSet};

/// What a gate is there to judge a change of: the agent. All else must be as in the baseline.
const UNDER_TEST: &[&str] = &[
    Differences::CAST,
    "agents",
    "model",
    "prompts",
    "limits.max_exchanges",
    "limits.max_phases",
    "limits.phase_actions",
];

pub(crate) struct Referee {
    /// As `RUN:AGENT`.
    base: String,
    baseline: Manifest,
    /// In percentage points.
    margin: f64,
    scoring: Rules,
    trials: u32,
    /// In the order in which they are played.
    task_ids: Vec<Id>,
    places: HashMap<Id, usize>,
    tasks: Vec<Contest>,
    next: Next,
}

impl Referee {
    /// `base` is `RUN` or `RUN:AGENT`. Puts the plan's episodes in an order that the seed alone decides.
    pub(crate) fn new(plan: &mut RunPlan, base: &str, margin: f64) -> Result<Self> {
        check_plan(plan, margin)?;
        let (folder, named) = Folder::with_agent(base);
        let (manifest, run) = (folder.manifest()?, folder.path.display());
        let agent = named.unwrap_or(manifest.counterpart(&plan.agents[0].name).to_owned());
        manifest.require_agent(&agent, &run.to_string())?;
        if manifest.stopped_after().is_some() {
            return Err(Error::new(
                format!("{run} stopped early, so it is no baseline"),
                "resume it without --against",
            ));
        }
        let suite = benchmark::suite_of(&plan.tasks);
        let other_suite = manifest.suite.as_ref().zip(suite).and_then(|(then, now)| then.difference(&now));
        let other_tasks = (manifest.tasks_sha256 != coact_task::hash(&plan.tasks)).then(|| {
            let mismatch =
                Mismatch::between(&TaskSet::of_run(&folder, &manifest), &TaskSet::new("this run", &plan.tasks));
            format!("other tasks ({})", mismatch.describe().unwrap_or("see its tasks.json".to_owned()))
        });
        if let Some(cause) = other_suite.or(other_tasks) {
            let hint = "run both with the same version of coact, --tasks, --sites, --task-ids, --sample and --seed";
            return Err(Error::new(format!("{run} and this run have {cause}"), hint));
        }

        plan.baseline = Some(folder.path.clone());
        let scoring = manifest.scoring_against(plan.config.run.scoring);
        let mut task_ids = Vec::from_iter(plan.tasks.iter().map(|task| task.task_id.clone()));
        task_ids.sort_by_cached_key(|id| sha256(format!("{}:{id}", plan.config.tasks.seed)));
        let contest = |task_id: &Id| {
            let mut task = Contest::default();
            for trial in 1..=manifest.trials {
                let id = EpisodeId { task_id: task_id.clone(), agent: agent.clone(), trial };
                task.base.add(folder.evaluated_record(&id).under(scoring).0.passed());
            }
            task
        };
        let places: HashMap<Id, usize> = task_ids.iter().cloned().zip(0..).collect();
        plan.episodes.sort_by_key(|episode| places[&episode.id.task_id]);
        let (base, tasks) = (format!("{run}:{agent}"), task_ids.iter().map(contest).collect());
        let trials = plan.config.run.trials.get();
        Ok(Self { base, baseline: manifest, margin, scoring, trials, task_ids, places, tasks, next: Next::Task })
    }

    /// As `RUN:AGENT`.
    pub(crate) fn base(&self) -> &str {
        &self.base
    }

    /// Refuses a run under other conditions than the baseline's. Gives what has changed in its agent.
    pub(crate) fn admit(&self, run: &Manifest) -> Result<Option<String>> {
        // A model has no name until its endpoint has been asked.
        let differences =
            || run.differences(&self.baseline).only(|found| !(found.path.ends_with(".name") && found.now.is_null()));
        match differences().apart_from(UNDER_TEST).apart_from(&["trials", "replay"]).listed() {
            None => Ok(differences().apart_from(&[Differences::CAST]).listed()),
            Some(conditions) => Err(Error::new(
                format!("this run has other settings than {}: {conditions}", self.base),
                "give both runs the same ones, as with one config file that names its [judge]; `coact compare` takes any two runs",
            )),
        }
    }

    /// Tasks are weighed in their order, whichever ends first, so the jobs have no say in the decision.
    pub(super) fn hear(&mut self, record: &Record) {
        let Some(task) = self.places.get(&record.id.task_id).map(|place| &mut self.tasks[*place]) else { return };
        let is_added = record.id.trial > self.trials;
        if is_added { &mut task.added } else { &mut task.new }.add(record.under(self.scoring).0.passed());
        if !is_added && self.next == Next::Task {
            self.decide();
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.next, Next::End(..))
    }

    /// One more trial of each task that is still lost, once all that were asked for have been heard.
    pub(super) fn next_round(&mut self, plan: &RunPlan) -> Option<Vec<PlannedEpisode>> {
        self.decide();
        let Next::Again(lost) = &self.next else { return None };
        let again = |episode: &PlannedEpisode| {
            let place =
                Some(self.places[&episode.id.task_id]).filter(|place| episode.id.trial == 1 && lost.contains(place))?;
            let (mut again, trial) = (episode.clone(), self.trials + self.tasks[place].added.trials + 1);
            (again.id.trial, again.booking.site_use.lane) = (trial, trial as usize - 1);
            Some(again)
        };
        Some(plan.episodes.iter().filter_map(again).collect())
    }

    /// Nothing if the run was cut off before its end.
    pub(crate) fn conclusion(&self) -> Option<Against> {
        let Next::End(count, decided) = self.next else { return None };
        let percent =
            |rate: fn(&Contest) -> f64| 100.0 * self.tasks[..count].iter().map(rate).sum::<f64>() / count as f64;
        let added = self.task_ids.iter().cloned().zip(self.tasks.iter().map(|task| task.added));
        Some(Against {
            base: self.base.clone(),
            base_started: Some(self.baseline.started),
            margin: self.margin,
            decided,
            task_ids: self.task_ids[..count].to_vec(),
            base_success: percent(|task| task.base.rates()[0]),
            new_success: percent(|task| task.new.rates()[0]),
            added: added.filter(|(_, added)| added.trials > 0).collect(),
        })
    }

    fn decide(&mut self) {
        let played = self.tasks.iter().take_while(|task| task.new.trials == self.trials).count();
        self.next = gate::next(&self.tasks[..played], self.tasks.len(), self.margin / 100.0);
    }
}

fn check_plan(plan: &RunPlan, margin: f64) -> Result<()> {
    let changes_site = plan
        .episodes
        .iter()
        .any(|episode| episode.booking.site_use.writes && plan.changeable(episode).next().is_some());
    let (cause, hint) = if plan.agents.len() > 1 {
        ("--against holds one agent against the baseline", "name it with --agents")
    } else if margin >= 100.0 {
        ("the margin would accept any drop", "give the drop that you would accept, as --margin 10")
    } else if plan.config.tasks.shard.is_some() {
        ("--against needs all the tasks in one run", "drop --shard, and raise --jobs")
    } else if changes_site && plan.config.run.reset != ResetPolicy::Episode {
        (
            "--against shuffles the tasks, so they would meet other changes to a site than the baseline did",
            "run both with --reset episode, the default",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(cause, hint))
}
