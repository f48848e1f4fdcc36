//! `--webdriver` on chromedriver, and on a real Selenium Grid with two nodes, all started here on loopback.

use std::process::{Child, Command, Stdio};

use axum::Router;
use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Request, WebSocketUpgrade};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use axum::routing::get;
use futures_util::{SinkExt, StreamExt};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use crate::support::processes::{descendants, signal};
use crate::support::{Scratch, Server, assert_has, chromedriver, eventually, spare_port, task};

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

    /// chromedriver, with its log in the file `driver`.
    fn driver(scratch: &Scratch, port: u16) -> Self {
        let mut driver = Command::new(chromedriver());
        driver.arg(format!("--port={port}")).arg(format!("--log-path={}", scratch.path("driver").display()));
        let service = Self::at_home_in(scratch, driver.stdout(Stdio::null()));
        assert!(eventually(|| std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()));
        service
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
    let _driver = Service::driver(&scratch, port);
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

/// Stands for a Grid whose user is `ann` and whose password is `s3cret+word`. As a Grid does, it relays the DevTools
/// socket, and wants the password for that too.
fn guarded_grid(driver_port: u16) -> Server {
    let command = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let address = format!("http://127.0.0.1:{driver_port}{}", uri.path().strip_prefix("/wd/hub").unwrap());
        let response = http.request(method, address).body(body).send().await.unwrap();
        let (status, mut answer) = (response.status(), response.json::<Value>().await.unwrap());
        if let Some(granted) = answer["value"].get_mut("capabilities") {
            let browser = granted["goog:chromeOptions"]["debuggerAddress"].as_str().unwrap();
            let version = http.get(format!("http://{browser}/json/version")).send().await.unwrap();
            let socket = version.json::<Value>().await.unwrap()["webSocketDebuggerUrl"].take();
            let grid = headers[header::HOST].to_str().unwrap();
            granted["se:cdp"] = json!(format!("ws://{grid}/cdp?{}", socket.as_str().unwrap()));
        }
        (status, axum::Json(answer))
    };
    let relay = async |uri: Uri, client: WebSocket| {
        let (browser, _) = tokio_tungstenite::connect_async(uri.query().unwrap()).await.unwrap();
        let ((mut to_browser, mut from_browser), (mut to_client, mut from_client)) = (browser.split(), client.split());
        loop {
            tokio::select! {
                heard = from_client.next() => match heard {
                    Some(Ok(Message::Text(text))) => _ = to_browser.send(tungstenite::Message::text(&*text)).await,
                    _ => break,
                },
                Some(Ok(heard)) = from_browser.next() => { _ = to_client.send(Message::text(heard.to_string())).await }
            }
        }
    };
    let socket = async move |uri: Uri, upgrade: WebSocketUpgrade| upgrade.on_upgrade(move |client| relay(uri, client));
    let guard = async |request: Request, next: Next| match request.headers().get(header::AUTHORIZATION) {
        Some(sent) if sent == "Basic YW5uOnMzY3JldCt3b3Jk" => next.run(request).await,
        _ => StatusCode::UNAUTHORIZED.into_response(),
    };
    Server::start(Router::new().route("/cdp", get(socket)).fallback(command).layer(from_fn(guard)))
}

#[test]
fn a_grids_password_reaches_it_and_is_in_no_file_or_message() {
    let (scratch, port) = (Scratch::new(), spare_port());
    let (_driver, grid) = (Service::driver(&scratch, port), guarded_grid(port));
    let run = |server: &str, password: &str| {
        let address = server.replace("://", &format!("://ann:{password}@"));
        let outcome =
            scratch.coact(&format!("run --task-ids 1000 --agents oracle --out out --webdriver {address}/wd/hub"));
        assert!(!format!("{outcome:?}").contains("s3cret"), "{outcome:?}");
        outcome
    };

    run(&grid.url, "s3cret").is_refused_for(&[&grid.url, "any password in it"]);
    for unfit in ["s3cret@word", "s3cret/word", "s3cret%2Fword"] {
        run(&grid.url, unfit).is_refused_for(&["--webdriver", "letters, digits"]);
    }
    run(&Server::stopped(), "s3cret").is_refused_for(&["no browser session"]);
    run(&grid.url, "s3cret+word").exits(0);

    assert_eq!(scratch.column("status"), ["success"]);
    assert_has(&scratch.read("out/run.json"), &[&grid.url]);
    assert!(!scratch.everything_in("out").contains("s3cret"));
}
