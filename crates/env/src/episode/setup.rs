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
    let program = lease.equip(program, task);
    let input = lease.for_commands.hide(&json!({ "task_id": task.task_id, "sites": lease.addresses }).to_string());
    let ran = program.output(&format!("{input}\n"), env.settings.check_timeout).await;
    ran.map(drop).map_err(|cause| Fault::site(format!("the task's `setup_command` {cause}")))
}
