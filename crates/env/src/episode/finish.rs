//! The end of an episode: its score, its last page, and the return of its sites and browser.

use std::collections::BTreeMap;
use std::fs::read;
use std::time::Duration;

use coact_base::error::Fault;
use coact_browser::Observation;
use coact_model::Caller;
use coact_task::expand;

use super::Episode;
use crate::benchmark::{EvaluatorFile, Scorer};
use crate::ending::{Ending, StopReason};
use crate::score::{Capture, Checks, Miss, Rules, Sources, Verdict};

/// The last page only illustrates, so it does not hold up a run.
const LAST_PAGE_TIMEOUT: Duration = Duration::from_secs(5);

/// All that is known of an episode that has ended, also through a fault.
pub struct Finished {
    pub verdicts: Result<Verdicts, Fault>,
    /// Nothing if a fault came first.
    pub ending: Option<Ending>,
    pub capture: Option<Capture>,
    /// The page as the agent left it, or why it is unknown. Nothing after a fault, or from a program's own browser.
    pub last_page: Option<Result<Observation, String>>,
    pub evaluator_files: Vec<EvaluatorFile>,
    /// The names and contents of the files that the browser saved.
    pub downloads: Vec<(String, Vec<u8>)>,
    pub steps: u32,
    /// Requests that may have changed a site, as "POST url".
    pub submissions: Vec<String>,
    /// How many requests to each host the containment refused.
    pub blocked: BTreeMap<String, u32>,
    /// Its site may have held another agent's changes.
    pub exposed: bool,
    pub duration: Duration,
}

pub struct Verdicts {
    pub reference: Verdict,
    pub strict: Verdict,
    /// It means something only if one of them is a failure.
    pub miss: Miss,
}

impl Episode {
    /// Scores it. An answer that comes after a stop rule does not count.
    pub async fn finish(mut self, ending: Ending, judge: &mut Caller<'_>) -> Finished {
        let mut ending = self.stop_reason().map_or(ending, Ending::without_answer);
        if ending.reason == StopReason::Answered && ending.answer.is_empty() {
            ending.answer = std::mem::take(&mut self.last_message);
        }
        self.session.start_clock();
        self.note_submissions();
        let submissions = self.session.submissions();
        let (mut capture, mut evaluator_files) = (None, Vec::new());
        let verdicts = self.score(&ending, judge, &mut capture, &mut evaluator_files).await;
        let last_page = match self.has_page_ended {
            true => Some(self.read_ended_page().await),
            false => self.own_browser.is_none().then(|| Ok(std::mem::take(&mut self.page))),
        };
        Finished {
            ending: Some(ending),
            capture,
            last_page,
            evaluator_files,
            submissions,
            ..self.close(verdicts).await
        }
    }

    /// No agent is shown a page that has ended its episode. It is read after the score, which it then cannot affect.
    async fn read_ended_page(&self) -> Result<Observation, String> {
        if Checks::of(&self.task).is_ok_and(|checks| checks.leave_page()) {
            return Err("the task's checks had already left it".to_owned());
        }
        let page = tokio::time::timeout(LAST_PAGE_TIMEOUT, self.session.observe()).await;
        page.map_err(|_| "it did not answer in time".to_owned())?.map_err(|fault| fault.to_string())
    }

    /// Ends it unscored, after a fault.
    pub async fn abandon(mut self, fault: Fault) -> Finished {
        self.note_submissions();
        self.close(Err(fault)).await
    }

    /// What was captured is `kept` also where the judge then fails.
    async fn score(
        &self,
        ending: &Ending,
        judge: &mut Caller<'_>,
        kept: &mut Option<Capture>,
        evaluator_files: &mut Vec<EvaluatorFile>,
    ) -> Result<Verdicts, Fault> {
        let (checks, sites, task) = (Checks::of(&self.task)?, &self.env.sites, &self.task);
        let command = task.check_command()?.map(|program| self.lease.equip(program, task));
        let sources = Sources {
            session: &self.session,
            addresses: &self.lease.addresses,
            http: &|site| self.lease.replica(site).map_or(&sites.http, |replica| &replica.http),
            for_commands: &self.lease.for_commands,
            configs: &sites.configs,
            task_id: &task.task_id,
            folder: &task.folder,
            ruling: match self.benchmark.scorer {
                Scorer::Own(verifier) => Some(verifier.rule(&self.context()).await?),
                Scorer::Outside(evaluator) => {
                    let ruling;
                    (ruling, *evaluator_files) = evaluator.rule(&self.context(), ending).await?;
                    Some(ruling)
                }
                Scorer::Checks => None,
            },
            command: command.map(|program| (program, self.env.settings.check_timeout)),
        };
        let capture = kept.insert(checks.capture(&ending.answer, &sources).await?);
        let aliases = self.session.aliases();
        checks.consult(capture, judge, |text| aliases.hide(text)).await?;
        self.session.check_health().await?;
        let [reference, strict] = [Rules::Reference, Rules::Strict].map(|rules| {
            let verdict = checks.verdict(capture, rules);
            Verdict { reason: aliases.hide(&verdict.reason), ..verdict }
        });
        // A page that keeps no state is the whole of its task.
        let has_left = self.benchmark.keeps_no_state()
            && capture.final_url != Some(expand(&task.start_url, &self.lease.addresses));
        Ok(Verdicts { reference, strict, miss: if has_left { Miss::Address } else { checks.miss(capture) } })
    }

    async fn close(self, verdicts: Result<Verdicts, Fault>) -> Finished {
        let Self { session, lease, env, browser, own_browser, spending, inputs, started, benchmark, .. } = self;
        let finished = Finished {
            verdicts: lease.check_servers().await.and(verdicts),
            ending: None,
            capture: None,
            last_page: None,
            evaluator_files: Vec::new(),
            downloads: session
                .downloads()
                .into_iter()
                .filter_map(|(name, path)| Some((name, read(path).ok()?)))
                .collect(),
            steps: spending.steps + inputs,
            submissions: session.submissions(),
            blocked: session.blocked(),
            exposed: lease.is_exposed(),
            duration: started.elapsed(),
        };
        let left_tab = Some(session).filter(|_| benchmark.keeps_no_state() && own_browser.is_none());
        if let Some(own) = own_browser {
            own.close().await;
        }
        if finished.verdicts.is_ok() {
            lease.release();
        }
        env.return_browser(browser, left_tab, finished.verdicts.as_ref().err()).await;
        finished
    }
}
