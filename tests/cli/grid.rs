//! `--webdriver` on chromedriver, and on a real Selenium Grid with two nodes, all started here on loopback.

use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::processes::{descendants, signal};
use crate::support::{Scratch, assert_has, eventually, spare_port, task};

/// A driver or a part of the Grid, which ends with its browsers when dropped.
struct Service(Child);

impl Service {
    fn start(scratch: &Scratch, log: &str, arguments: &str) -> Self {
        let mut java = Command::new("java");
        // Java takes its home from the system's list of users.
        java.arg(format!("-Duser.home={}", scratch.path("").display()));
        java.arg("-jar").arg(std::env::var_os("COACT_TEST_GRID").unwrap()).args(arguments.split(' '));
        let log = std::fs::File::create(scratch.path(log)).unwrap();
        Self::at_home_in(scratch, java.stdout(log).stderr(Stdio::null()))
    }

    fn at_home_in(scratch: &Scratch, command: &mut Command) -> Self {
        Self(command.env("HOME", scratch.path("")).env("TMPDIR", scratch.path("")).spawn().unwrap())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        for pid in descendants(self.0.id()).into_iter().chain([self.0.id().cast_signed()]) {
            signal(pid, Signal::SIGKILL);
        }
        _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs a Selenium server jar in COACT_TEST_GRID"]
fn a_run_on_a_grid_uses_both_nodes_and_survives_the_loss_of_one() {
    let scratch = Scratch::new();
    let [hub, publish, subscribe, first, second] = [(); 5].map(|()| spare_port());
    let bus = format!("--publish-events tcp://127.0.0.1:{publish} --subscribe-events tcp://127.0.0.1:{subscribe}");
    let _hub = Service::start(&scratch, "hub", &format!("hub --host 127.0.0.1 --port {hub} {bus}"));
    let node = |port: u16| {
        let place = format!("--host 127.0.0.1 --port {port} --grid-url http://127.0.0.1:{hub}");
        Service::start(&scratch, &port.to_string(), &format!("node {place} {bus} -I chrome --max-sessions 2"))
    };
    let (doomed, _survivor) = (node(first), node(second));
    assert!(eventually(|| scratch.read("hub").matches("from DOWN to UP").count() == 2), "{}", scratch.read("hub"));

    let arguments = format!("run --agents oracle --sample 6 --jobs 2 --out out --webdriver http://127.0.0.1:{hub}");
    let mut coact = scratch.start(&arguments, &scratch.path(""));
    assert!(eventually(|| scratch.read("log").contains("[8/30]")), "{}", scratch.read("log"));
    [first, second].iter().for_each(|port| assert_has(&scratch.read(&port.to_string()), &["Session created"]));
    drop(doomed);

    assert!(coact.wait().unwrap().success(), "{}", scratch.read("log"));
    assert_eq!(scratch.column("status"), ["success"; 30]);
    assert!(scratch.column("attempts").iter().any(|attempts| attempts != "1"));
}

#[test]
fn a_remote_session_is_ended_after_a_run_and_after_a_refusal() {
    let (scratch, port) = (Scratch::new(), spare_port());
    let mut driver = Command::new(std::env::var_os("CHROMEDRIVER").unwrap_or("chromedriver".into()));
    driver.arg(format!("--port={port}")).arg(format!("--log-path={}", scratch.path("driver").display()));
    let _driver = Service::at_home_in(&scratch, driver.stdout(Stdio::null()));
    assert!(eventually(|| std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()));
    let arguments = format!("run --task-ids 1000 --webdriver http://127.0.0.1:{port} --agents");

    scratch.coact(&format!("{arguments} oracle --out out")).exits(0);
    scratch.write(
        "down.json",
        task(1000, json!({ "start_url": format!("http://127.0.0.1:{}", spare_port()) })).to_string(),
    );
    scratch.coact(&format!("{arguments} noop --tasks down.json --out refused")).is_refused_for(&["does not answer"]);

    let count = |command: &str| scratch.read("driver").matches(&format!("COMMAND {command}")).count();
    assert_eq!([count("InitSession"), count("Quit")], [2, 2]);
}
