//! Holds a run against a baseline while it plays, one whole template at a time.

use std::collections::{BTreeMap, HashMap};

use coact_base::error::{Error, Result};
use coact_base::files::sha256;
use coact_env::benchmark;
use coact_env::score::Rules;
use coact_env::site::ResetPolicy;
use coact_task::{Id, Task};

use super::plan::RunPlan;
use crate::experiment::Differences;
use crate::stats::{Decided, SequentialTest};
use crate::store::{Against, EpisodeId, Folder, Manifest, Mismatch, Record, Status, TaskLabel, TaskSet};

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
    templates: Vec<Template>,
    template_of: HashMap<Id, usize>,
    test: SequentialTest,
    /// How many templates the test has been given.
    weighed: usize,
    decided: Option<Decided>,
}

struct Template {
    tasks: Vec<Id>,
    base: Tally,
    new: Tally,
}

#[derive(Default)]
struct Tally {
    episodes: u32,
    solved: u32,
    /// Those in error could have gone either way.
    not_failed: u32,
}

impl Tally {
    fn add(&mut self, status: Status) {
        self.episodes += 1;
        self.solved += u32::from(status == Status::Success);
        self.not_failed += u32::from(status != Status::Failure);
    }

    /// At worst and at best, with a task's trials as fractions of it.
    fn tasks_solved(&self, tasks: usize) -> [f64; 2] {
        [self.solved, self.not_failed].map(|count| f64::from(count) * tasks as f64 / f64::from(self.episodes.max(1)))
    }
}

/// The tasks of each template, in an order that the seed alone decides.
pub(crate) fn shuffled_templates(tasks: &[Task], seed: u64) -> Vec<Vec<Id>> {
    let mut templates: BTreeMap<String, Vec<Id>> = BTreeMap::new();
    for task in tasks.iter().map(TaskLabel::of) {
        let (is_template, id) = task.template();
        templates.entry(sha256(format!("{seed}:{is_template}:{id}"))).or_default().push(task.task_id.clone());
    }
    templates.into_values().collect()
}

impl Referee {
    /// `base` is `RUN` or `RUN:AGENT`. Puts the plan's episodes in the order of their templates.
    pub(crate) fn new(plan: &mut RunPlan, base: &str, margin: f64) -> Result<Self> {
        check_plan(plan, margin)?;
        let (folder, named) = Folder::with_agent(base);
        let (manifest, run) = (folder.manifest()?, folder.path.display());
        let only = manifest.agents.keys().next().filter(|_| manifest.agents.len() == 1);
        let agent = named.or(only.cloned()).unwrap_or(plan.agents[0].name.clone());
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
        let template = |tasks: Vec<Id>| {
            let mut base = Tally::default();
            for (task, trial) in tasks.iter().flat_map(|task| (1..=manifest.trials).map(move |trial| (task, trial))) {
                let id = EpisodeId { task_id: task.clone(), agent: agent.clone(), trial };
                base.add(folder.evaluated_record(&id).under(scoring).0);
            }
            Template { tasks, base, new: Tally::default() }
        };
        let templates =
            Vec::from_iter(shuffled_templates(&plan.tasks, plan.config.tasks.seed).into_iter().map(template));
        let places = templates.iter().enumerate();
        let template_of: HashMap<Id, usize> =
            places.flat_map(|(place, own)| own.tasks.iter().map(move |task| (task.clone(), place))).collect();
        plan.episodes.sort_by_key(|episode| template_of[&episode.id.task_id]);
        let largest = templates.iter().map(|template| template.tasks.len()).max().unwrap_or(1);
        Ok(Self {
            base: format!("{run}:{agent}"),
            baseline: manifest,
            margin,
            scoring,
            trials: plan.config.run.trials.get(),
            templates,
            template_of,
            test: SequentialTest::new(margin / 100.0, largest),
            weighed: 0,
            decided: None,
        })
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

    /// Templates are weighed in their order, whichever ends first, so the jobs have no say in the decision.
    pub(crate) fn hear(&mut self, record: &Record) {
        if let Some(place) = self.template_of.get(&record.id.task_id) {
            self.templates[*place].new.add(record.under(self.scoring).0);
        }
        while let Some(Template { tasks, base, new }) = self.templates.get(self.weighed)
            && new.episodes == self.trials * tasks.len() as u32
            && self.decided.is_none()
        {
            let [base, new] = [base, new].map(|tally| tally.tasks_solved(tasks.len()));
            self.decided = self.test.add(tasks.len(), [new[0] - base[1], new[1] - base[0]]);
            self.weighed += 1;
        }
    }

    pub(crate) fn has_decided(&self) -> bool {
        self.decided.is_some()
    }

    /// Nothing if the run was cut off before a decision.
    pub(crate) fn conclusion(&self) -> Option<Against> {
        let weighed = &self.templates[..self.weighed];
        let task_ids: Vec<Id> = weighed.iter().flat_map(|template| template.tasks.clone()).collect();
        let percent = |side: fn(&Template) -> &Tally| {
            let solved: f64 = weighed.iter().map(|own| side(own).tasks_solved(own.tasks.len())[0]).sum();
            100.0 * solved / task_ids.len() as f64
        };
        (self.has_decided() || self.weighed == self.templates.len()).then(|| Against {
            base: self.base.clone(),
            margin: self.margin,
            decided: self.decided,
            base_success: percent(|template| &template.base),
            new_success: percent(|template| &template.new),
            task_ids: task_ids.clone(),
        })
    }
}

fn check_plan(plan: &RunPlan, margin: f64) -> Result<()> {
    let changes_site = plan
        .episodes
        .iter()
        .any(|episode| episode.booking.site_use.writes && plan.changeable(episode).next().is_some());
    let (cause, hint) = if plan.agents.len() > 1 {
        ("--against holds one agent against the baseline", "name it with --agents")
    } else if margin <= 0.0 || margin >= 100.0 {
        ("the margin is not between 0 and 100 points", "give the drop that you would accept, as --margin 10")
    } else if plan.config.tasks.shard.is_some() {
        ("--against needs all the tasks in one run", "drop --shard, and raise --jobs")
    } else if plan.tasks.iter().any(|task| benchmark::of(task).evaluator().is_some()) {
        ("these tasks are scored only after the run", "drop --against, and use `coact compare`")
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
