//! Each episode as a trajectory in ATIF, the Agent Trajectory Interchange Format.

use std::path::Path;

use coact_base::error::Result;
use coact_base::files;
use coact_env::StopReason;
use coact_model::Usage;
use serde_json::{Value, json};

use super::{Report, Row};
use crate::store::{Trace, Turn};

const VERSION: &str = "ATIF-v1.8";

impl Report {
    /// As `TASK/AGENT-TRIAL.json`. Gives the number of episodes that have a trace.
    pub(crate) fn write_atif(&self, out: &Path) -> Result<usize> {
        let path =
            |row: &Row| out.join(format!("{}/{}-{}.json", row.task.task_id, row.record.id.agent, row.record.id.trial));
        let is_ours = |old: &[u8]| String::from_utf8_lossy(old).contains(r#""schema_version": "ATIF-"#);
        self.rows.iter().try_for_each(|row| files::check_replaceable(&path(row), "--atif", is_ours))?;
        let traces = self.rows.iter().filter_map(|row| Some((row, self.trace(row).ok()?)));
        let written =
            traces.map(|(row, trace)| files::write_json(&path(row), &self.trajectory(row, &trace)).map(|()| 1));
        written.sum()
    }

    fn trajectory(&self, Row { task, record, status }: &Row, trace: &Trace) -> Value {
        // The format has a step's observation after its action, where a trace has the page before.
        let pages = trace.turns.iter().map(|turn| page(&turn.url, &turn.observation));
        let mut pages = pages.chain(trace.last_page.iter().map(|last| page(&last.url, &last.observation)));
        let mut steps =
            vec![json!({ "source": "user", "message": trace.objective, "observation": observed(pages.next()) })];
        for (place, turn) in trace.turns.iter().enumerate() {
            let is_answer = place + 1 == trace.turns.len() && record.stop_reason == StopReason::Answered;
            steps.push(step(turn, place + 1, is_answer.then_some(&record.answer), pages.next()));
        }
        steps.iter_mut().zip(1..).for_each(|(step, number)| step["step_id"] = json!(number));
        let (id, effort) = (&record.id, record.effort());
        json!({
            "schema_version": VERSION,
            "session_id": format!("{}/{}/{}-{}", self.manifest.started, id.task_id, id.agent, id.trial),
            "agent": {
                "name": id.agent,
                "version": record.coact_version.as_ref().unwrap_or(&self.manifest.coact_version),
                "model_name": record.models.first(),
            },
            "final_metrics": {
                "total_prompt_tokens": effort.prompt_tokens,
                "total_completion_tokens": effort.completion_tokens,
                "total_cached_tokens": effort.cached_tokens,
                "total_cost_usd": effort.cost,
                "total_steps": steps.len(),
            },
            "steps": steps,
            "extra": {
                "task_id": id.task_id,
                "benchmark": task.origin,
                "trial": id.trial,
                "status": status,
                "reason": record.under(self.manifest.scoring).1,
                "stop_reason": record.stop_reason,
                "answer": record.answer,
                "replay_of": self.manifest.replay,
            },
        })
    }
}

fn step(turn: &Turn, number: usize, answer: Option<&String>, next_page: Option<String>) -> Value {
    let joined = |part: fn(&coact_model::Reply) -> &str| {
        Vec::from_iter(turn.exchanges.iter().map(|own| part(&own.reply))).join("\n").trim().to_owned()
    };
    let deed = turn.deed().map(|deed| json!(deed));
    let call = match (&turn.action, answer, deed) {
        (Some(action), ..) => {
            let written = action.to_string();
            Some((
                written.split(' ').next().unwrap_or_default().to_owned(),
                json!({ "action": written, "element": turn.element }),
            ))
        }
        (_, Some(answer), _) => Some(("stop".to_owned(), json!({ "answer": answer }))),
        (_, _, deed) => deed.map(|deed| (files::plain(&deed["event"]), deed)),
    };
    let (call_id, has_call) = (format!("call-{number}"), call.is_some());
    let result = turn.problem.iter().cloned().chain(next_page).reduce(|problem, page| format!("{problem}\n{page}"));
    let mut step = json!({
        "source": "agent",
        "message": joined(|reply| &reply.text),
        "tool_calls": call.map(|(name, arguments)| [json!({ "tool_call_id": call_id, "function_name": name, "arguments": arguments })]),
        "observation": result.map(|content| json!({ "results": [{ "source_call_id": has_call.then_some(&call_id), "content": content }] })),
        "llm_call_count": turn.exchanges.len(),
        "extra": { "events": turn.events },
    });
    if let Some(first) = turn.exchanges.first() {
        let usage: Usage = turn.exchanges.iter().map(|own| own.reply.usage).sum();
        step["model_name"] = json!(first.model);
        step["reasoning_content"] = json!(Some(joined(|reply| &reply.reasoning)).filter(|text| !text.is_empty()));
        step["metrics"] = json!({
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "cached_tokens": usage.cached_tokens,
            "cost_usd": turn.exchanges.iter().map(|own| own.cost).sum::<Option<f64>>(),
        });
    }
    step
}

fn page(url: &str, text: &str) -> String {
    format!("{url}\n{text}").trim().to_owned()
}

fn observed(page: Option<String>) -> Option<Value> {
    page.map(|content| json!({ "results": [{ "content": content }] }))
}
