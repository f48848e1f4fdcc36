//! A stand-in for the program `webarena-verified`, as `src/webarena_verified/__main__.py` of version 1.2.3 has it.

use super::Scratch;

const SCRIPT: &str = r#"here=$(dirname "$0")/..
case "$1 $2 $4 $6" in
"dataset-get --output  ") cp "$here/tasks.json" "$3" ;;
"eval-tasks --config --output-dir --task-ids")
    for file in "$3" "$5/$7/agent_response.json" "$5/$7/network.har"; do test -s "$file" || exit 1; done
    cp "$here/results/$7.json" "$5/$7/eval_result.json" || echo "{\"task_id\": $7, \"status\": \"failure\"}" >"$5/$7/eval_result.json" ;;
*) exit 2 ;;
esac
"#;

impl Scratch {
    /// Its own tasks are those of `tasks.json`. It gives the result in `results/ID.json`, or else a failure.
    pub fn with_evaluator(self) -> Self {
        self.write_script("bin/webarena-verified", SCRIPT);
        let python = self.path("bin/python");
        self.env("COACT_PYTHON", python.to_str().unwrap())
    }
}
