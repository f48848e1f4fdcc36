//! `scripts/local-model`, with a small web server in the place of `llama-server`.

use std::process::{Command, Stdio};

use nix::sys::signal::Signal;

use crate::support::processes::{leftovers, passed_in_its_own_process, signal};
use crate::support::{Scratch, assert_has, eventually, project_file};

const SERVER: &str = r#"printf '%s\n' "$*" "$HOME" >"$XDG_CACHE_HOME/told"
touch health
exec python3 -u -c '
import http.server as web
server = web.HTTPServer(("127.0.0.1", 0), web.SimpleHTTPRequestHandler)
print(f"listening on http://127.0.0.1:{server.server_port}")
server.serve_forever()'"#;

/// With the weights installed. `command` is for a shell.
fn local_model(scratch: &Scratch, server: &str, command: &str) -> Command {
    scratch.write_script("bin/llama-server", server);
    scratch.write("coact/local-model/smollm2-1.7b-q4_0.gguf", "");
    // A shell cannot trap a signal that was ignored when it began, as under `nohup`.
    let mut script = Command::new("env");
    script.arg("--default-signal").arg(project_file("scripts/local-model"));
    script.args(["sh", "-c", command]).current_dir(scratch.path("")).env_clear();
    script.env("PATH", format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap()));
    script.env("HOME", std::env::var_os("HOME").unwrap()).env("XDG_CACHE_HOME", scratch.path(""));
    script
}

#[test]
fn the_command_is_told_of_the_server_which_has_ended_when_its_status_is_returned() {
    let scratch = Scratch::new();
    let command = r#"curl -fs "${OPENAI_BASE_URL%/v1}/health" && echo "$COACT_MODEL $OPENAI_BASE_URL" >heard; exit 7"#;
    let server = format!("echo $$ >\"$XDG_CACHE_HOME/pid\"\n{SERVER}");

    assert_eq!(local_model(&scratch, &server, command).status().unwrap().code(), Some(7));

    assert!(!std::path::Path::new("/proc").join(scratch.read("pid").trim()).exists());
    assert_has(&scratch.read("heard"), &["smollm2-1.7b http://127.0.0.1:", "/v1\n"]);
    assert_has(&scratch.read("told"), &["--host 127.0.0.1 ", "/coact/local-model/home."]);
    assert_has(&scratch.read("coact/local-model/server.log"), &["GET /health"]);
}

#[test]
fn no_signal_leaves_the_server_behind() {
    if passed_in_its_own_process() {
        return;
    }
    // Nothing can pass SIGKILL on to the command, which has to end by itself.
    for (sent, then) in [(Signal::SIGTERM, "sleep 600"), (Signal::SIGHUP, "sleep 600"), (Signal::SIGKILL, "cat")] {
        let (scratch, temporary) = (Scratch::new(), tempfile::tempdir().unwrap());
        let mut script = local_model(&scratch, SERVER, &format!("touch begun; exec {then}"));
        let mut script = script.env("TMPDIR", temporary.path()).stdin(Stdio::piped()).spawn().unwrap();
        assert!(eventually(|| scratch.path("begun").exists()));

        signal(script.id().cast_signed(), sent);
        drop(script.stdin.take());

        assert!(eventually(|| script.try_wait().unwrap().is_some()), "{sent}");
        assert!(eventually(|| leftovers(temporary.path()).is_empty()), "{sent}: {:?}", leftovers(temporary.path()));
    }
}

#[test]
fn what_keeps_the_server_from_starting_is_named_with_the_next_step() {
    for (server, variable, words) in [
        ("echo out of memory; exit 1", None, ["(out of memory)", "server.log"]),
        ("echo \"couldn't bind\"; exit 1", Some(("COACT_LOCAL_PORT", "81")), ["port 81", "COACT_LOCAL_PORT"]),
        (SERVER, Some(("COACT_LOCAL_ENGINE", "ollama")), ["unset COACT_LOCAL_ENGINE", "COACT_LOCAL_SLOTS=1"]),
        (SERVER, Some(("COACT_LOCAL_MODEL", "huge")), ["not huge", "smollm3-3b"]),
    ] {
        let scratch = Scratch::new();

        let output = local_model(&scratch, server, "touch begun").envs(variable).output().unwrap();

        assert_eq!((output.status.code(), scratch.path("begun").exists()), (Some(2), false));
        assert_has(&String::from_utf8_lossy(&output.stderr), &words);
    }
}
