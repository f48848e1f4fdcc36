//! A task's own preparation of its sites.

use coact_base::error::Fault;
use coact_task::Task;
use serde_json::json;

use crate::env::Env;
use crate::lease::Lease;

/// Runs the task's `setup_command`, if it has one, on sites that are clean and its own.
pub(super) async fn prepare(env: &Env, task: &Task, lease: &mut Lease) -> Result<(), Fault> {
    let Some(program) = task.setup_program()? else { return Ok(()) };
    lease.note_change();
    let url = task.sites.first().and_then(|site| lease.addresses.get(site)).map_or("", String::as_str);
    let program = program.passing(&env.sites.passed_to(task));
    let program = program.with("COACT_TASK_ID", task.task_id.to_string()).with("COACT_SITE_URL", url);
    let input = json!({ "task_id": task.task_id, "sites": lease.addresses });
    let ran = program.output(&format!("{input}\n"), env.settings.check_timeout).await;
    ran.map(drop).map_err(|cause| Fault::site(format!("the task's `setup_command` {cause}")))
}
