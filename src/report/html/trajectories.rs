//! A file of trajectories for each task. It is a script, as a page opened from a disk may not fetch JSON.

use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files;
use coact_browser::window_size;
use coact_env::StopReason;
use coact_model::Exchange;
use serde_json::{Value, json};

use crate::report::parting::{Part, Parting};
use crate::report::{Report, Row, imported};
use crate::store::{Cause, EpisodeId, LastPage, Record, Trace};

/// `viewer.js` knows both of these too.
pub(in crate::report) const FOLDER: &str = "trajectories";
pub(in crate::report) const SCRIPT_START: &str = "showTrajectories(";

struct Writer<'a> {
    report: &'a Report,
    out: &'a Path,
    /// The report is not in the run folder.
    is_apart: bool,
}

/// Holds one trace at a time, and one task's trajectories without their prompts.
pub(super) fn write(report: &Report, out: &Path) -> Result<()> {
    let writer = Writer { report, out, is_apart: out.canonicalize().ok() != report.folder.path.canonicalize().ok() };
    report.by_task().try_for_each(|rows| {
        let mut episodes = rows.iter().map(|row| writer.episode(row)).collect::<Result<Value>>()?;
        mark_partings(report, rows, &mut episodes);
        let id = &rows[0].task.task_id;
        // The id is text, since JavaScript's numbers cannot hold every one.
        files::write(&out.join(format!("{FOLDER}/{id}.js")), format!("{SCRIPT_START}\"{id}\", {episodes});\n"))
    })
}

impl Writer<'_> {
    fn episode(&self, row: &Row) -> Result<Value> {
        let record = &row.record;
        // A lost trace costs only its turns.
        let read = self.report.trace(row);
        let (no_turns, trace) = (why_no_turns(record, read.as_ref().err()), read.unwrap_or_default());
        let (mut pages, mut turns, [width, height]) = (Vec::new(), Vec::new(), window_size(trace.window));
        for turn in &trace.turns {
            // Planning and reporting leave the page as it is.
            if pages.last() != Some(&&turn.observation) {
                pages.push(&turn.observation);
            }
            let replies = turn.exchanges.iter().map(|Exchange { role, reply, .. }| {
                let calls = Vec::from_iter(reply.calls.iter().map(|call| format!("{} {}", call.name, call.arguments)));
                json!({ "role": role, "text": reply.text, "calls": calls, "reasoning": reply.reasoning, "cut": reply.cut_off })
            });
            turns.push(json!({
                "url": turn.url,
                "page": pages.len() - 1,
                "screenshot": self.screenshot(&record.id, turn.screenshot.as_ref())?,
                "replies": replies.collect::<Value>(),
                "events": turn.events,
                "action": turn.action.as_ref().map(ToString::to_string),
                "target": turn.action.as_ref().and_then(|action| action.element_id()),
                "element": turn.element,
                "point": turn.point.map(|[x, y]| [f64::from(x) / width, f64::from(y) / height]),
                "problem": turn.problem,
            }));
        }
        if let Some(last) = turns.last_mut().filter(|_| record.stop_reason == StopReason::Answered) {
            last["action"] = json!(format!("stop [{}]", record.answer));
        }
        let verdict = |rules| {
            let (status, reason) = record.under(rules);
            format!("By the {rules} rules, {status}: {reason}")
        };
        let scoring = self.report.manifest.scoring;
        let dissent = match &record.imported {
            Some(own) => imported::dissent(own),
            None => row.rules_disagree().then(|| verdict(scoring.other())),
        };
        let effort = record.effort();
        Ok(json!({
            "agent": record.id.agent,
            "trial": record.id.trial,
            "status": row.status,
            "cause": row.cause().map(Cause::in_words),
            "reason": record.under(scoring).1,
            "dissent": dissent,
            "judge": trace.judge.iter().map(|exchange| &exchange.reply.text).collect::<Vec<_>>(),
            "objective": trace.objective,
            "pictures": trace.pictures.iter().map(|name| self.screenshot(&record.id, Some(name))).collect::<Result<Vec<_>>>()?,
            "answer": record.answer,
            "stop": record.stop_reason,
            "steps": effort.steps,
            "tokens": effort.tokens(),
            "cost": effort.cost,
            "seconds": effort.seconds,
            "pages": pages,
            "turns": turns,
            "noTurns": no_turns,
            "lastPage": self.last_page(record, &trace)?,
        }))
    }

    fn last_page(&self, record: &Record, trace: &Trace) -> Result<Value> {
        let shown = |url: &str, text: &str, screenshot: &Option<String>, note: Option<String>| {
            let screenshot = self.screenshot(&record.id, screenshot.as_ref())?;
            Ok(json!({ "url": url, "text": text, "screenshot": screenshot, "note": note }))
        };
        match (&trace.last_page, trace.turns.last()) {
            (Some(LastPage { url, observation, screenshot, problem }), _) => {
                let note = problem.as_ref().map(|problem| format!("The last page could not be read: {problem}."));
                shown(url, observation, screenshot, note)
            }
            _ if record.is_error() => {
                Ok(json!({ "note": "The error ended the episode before its last page was kept." }))
            }
            // Nothing was done after it.
            (None, Some(turn)) if turn.action.is_none() => shown(&turn.url, &turn.observation, &turn.screenshot, None),
            (None, _) => Ok(
                json!({ "note": "The release of coact that wrote this trace did not keep the page after the last action." }),
            ),
        }
    }

    /// Its path from the page. A report apart from its run gets a copy.
    fn screenshot(&self, id: &EpisodeId, name: Option<&String>) -> Result<Option<String>> {
        let is_plain = |name: &&String| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let Some(name) = name.filter(is_plain) else { return Ok(None) };
        let (run, own) = self.report.source(id);
        let source = run.episode(&own).join(name);
        let is_there = source.symlink_metadata().is_ok_and(|found| found.is_file());
        let placed = run.episode(id).join(name);
        let Some(path) = placed.strip_prefix(&run.path).ok().filter(|_| is_there) else { return Ok(None) };
        let path = if self.is_apart { Path::new(FOLDER).join(path) } else { path.to_owned() };
        if self.is_apart {
            files::write(&self.out.join(&path), std::fs::read(&source).map_err(|e| Error::unreadable(&source, e))?)?;
        }
        Ok(Some(path.to_string_lossy().into_owned()))
    }
}

/// In a report of two runs, tells both episodes of each trial where they part.
fn mark_partings(report: &Report, rows: &[Row], episodes: &mut Value) {
    let Some((joined, sameness)) = report.joined.as_ref().and_then(|joined| Some((joined, joined.sameness.as_ref()?)))
    else {
        return;
    };
    for (pair, trial) in
        joined.pairs.iter().flat_map(|pair| (1..=report.manifest.trials).map(move |trial| (pair, trial)))
    {
        let find = |agent: &String| {
            let place = rows.iter().position(|row| row.record.id.agent == *agent && row.record.id.trial == trial)?;
            Some((place, report.trace(&rows[place]).ok().filter(|trace| !trace.turns.is_empty())?))
        };
        let [Some((base, then)), Some((new, now))] = pair.each_ref().map(find) else { continue };
        let Parting { part, place, turns, lines } = Parting::between(&then, &now, sameness);
        if part != Part::Ending || rows[base].status != rows[new].status {
            for (side, episode) in [base, new].into_iter().enumerate() {
                episodes[episode]["parting"] =
                    json!({ "place": place, "turn": turns[side], "lines": lines[side], "isNew": side == 1 });
            }
        }
    }
}

/// What a reader is told in place of the turns, if there are none.
fn why_no_turns(record: &Record, unreadable: Option<&Error>) -> String {
    match unreadable {
        _ if record.imported.is_some() => "Imported results have no turns.".to_owned(),
        Some(_) if record.stop_reason == StopReason::NotRun => "This episode has not been played.".to_owned(),
        Some(error) => {
            format!("The trace cannot be shown: {}", error.cause())
        }
        None => "The episode ended before its first turn.".to_owned(),
    }
}
