//! Sites behind a private certificate, a password or a header, and sites that are away for a while.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect};
use rcgen::{BasicConstraints, CertificateParams, IsCa, Issuer, KeyPair};
use serde_json::{Value, json};

use super::scratch;
use crate::support::{Club, Model, Server, assert_has, eventually, pages, reply, task};

/// Solved if the start page shows this text.
pub(super) fn seeing(id: u64, text: &str) -> Value {
    task(id, json!({ "solution": [{ "do": "see", "text": text }, { "do": "stop", "answer": "done" }] }))
}

/// Marked as an authority, as `openssl req -x509` marks it.
fn self_signed(name: &str) -> (CertificateParams, KeyPair) {
    let mut params = CertificateParams::new([name.to_owned()]).unwrap();
    params.distinguished_name.push(rcgen::DnType::CommonName, name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    (params, KeyPair::generate().unwrap())
}

#[test]
fn a_private_certificate_serves_the_browser_the_login_and_the_reset_once_it_is_named() {
    let (club, (own, own_key), (authority, authority_key)) =
        (Club::start(), self_signed("127.0.0.1"), self_signed("ca.test"));
    let (certificate, signer) = (own.self_signed(&own_key).unwrap(), authority.self_signed(&authority_key).unwrap());
    let issued = CertificateParams::new(["127.0.0.1".to_owned()])
        .unwrap()
        .signed_by(&own_key, &Issuer::new(authority, authority_key));
    let [direct, signed] = [&certificate, &issued.unwrap()].map(|shown| club.server.behind_tls(shown, &own_key));
    for (site, setting, works) in [
        (&direct, "", false),
        (&direct, "ca_file = 'ca.pem'", false),
        (&direct, "ca_file = 'own.pem'", true),
        (&signed, "ca_file = 'ca.pem'", true),
        (&direct, "accept_any_certificate = true", true),
    ] {
        let reset = if works { "reset_url = '/reset'" } else { "" };
        let config = club.config("app", &format!("{setting}\n{reset}")).replace(&club.server.url, &site.url);
        let scratch = scratch(&config, &[seeing(1, "Wish tea")]);
        scratch.write("own.pem", format!("\u{feff}Our certificate\r\n{}", certificate.pem().replace('\n', "\r\n")));
        scratch.write("ca.pem", signer.pem());

        let outcome = scratch.run("coact.toml --agents oracle");

        match works {
            true => assert_has(&outcome.exits(0).stdout, &["100.0 (1/1)"]),
            false => outcome.is_refused_for(&["certificate", "`ca_file`"]),
        }
    }
    let binary = scratch(&club.config("app", "ca_file = 'own.cer'"), &[seeing(1, "Wish tea")]);
    binary.write("own.cer", certificate.der());
    binary.run("coact.toml --agents oracle").is_refused_for(&["own.cer holds no usable certificate", "Base-64"]);
}

#[test]
fn a_sites_trust_admits_no_other_bad_certificate_in_a_page_or_in_a_browser_that_is_handed_over() {
    let ((authority, authority_key), (stranger, key)) = (self_signed("ca.test"), self_signed("127.0.0.1"));
    let (signer, issuer) = (authority.self_signed(&authority_key).unwrap(), Issuer::new(authority, authority_key));
    let issued = |name: &str| CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &issuer).unwrap();
    let scripts = Server::start(Router::new().fallback(async |uri: Uri| {
        ([(header::CONTENT_TYPE, "text/javascript")], format!("ran.push('{}')", uri.query().unwrap_or_default()))
    }));
    let shown = [issued("127.0.0.1"), issued("other.test"), stranger.self_signed(&key).unwrap()];
    let hosts = shown.each_ref().map(|certificate| scripts.behind_tls(certificate, &key));
    let tags = hosts
        .iter()
        .zip(["signed", "misnamed", "stranger"])
        .map(|(host, name)| format!("<script src={}/?{name}></script>", host.url));
    let page = format!(
        "<script>ran = []</script>{}<script>document.title = `Ran (${{ran}})`</script>",
        String::from_iter(tags)
    );
    let plain = Server::start(pages(&[("/", &page)]));
    let site = plain.behind_tls(&shown[0], &key);
    let open_tab = r#"
import json, os, time, urllib.request as web
ask = lambda path, method: json.load(web.urlopen(web.Request(os.environ["COACT_BROWSER_URL"] + path, method=method)))
tab = ask("/json/new?http://app.test/", "PUT")["id"]
while not (titles := [page["title"] for page in ask("/json", "GET") if page["id"] == tab and "Ran" in page["title"]]):
    time.sleep(0.05)
open(os.environ["COACT_ANSWER_FILE"], "w").write(titles[0])"#;
    for (setting, title) in [("ca_file = 'ca.pem'", "Ran (signed)"), ("accept_any_certificate = true", "Ran ()")] {
        let config = format!(
            "[browser]\nallow = ['127.0.0.1']\n[sites.app]\nurl = '{}'\n{setting}\n\
             [agents.own]\ncommand = ['python3', 'agent.py']\ndrives = 'browser'\ntimeout_seconds = 60",
            site.url
        );
        let scratch = scratch(&config, &[seeing(1, title)]);
        scratch.write("ca.pem", signer.pem());
        scratch.write("agent.py", open_tab);

        scratch.run("coact.toml --agents oracle,own").exits(0);

        assert_eq!(scratch.column("answer"), ["done", title]);
    }
}

#[test]
fn a_certificate_that_only_our_own_requests_trust_fails_doctor() {
    let (plain, key) = (Server::start(pages(&[("/", "Home")])), KeyPair::generate().unwrap());
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().self_signed(&key).unwrap();
    let site = plain.behind_tls(&certificate, &key);
    let scratch = scratch("", &[seeing(1, "Home")]).env("APP", &site.url).env("SSL_CERT_FILE", "own.pem");
    scratch.write("own.pem", certificate.pem());

    assert_has(&scratch.coact("doctor --tasks tasks.json --agents oracle").exits(2).stdout, &["`ca_file`"]);
}

#[test]
fn a_password_and_headers_go_to_their_site_alone_and_are_written_nowhere() {
    const TOKEN: &str = "token-0123456789";
    let leaked = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&leaked);
    let other = Server::start(
        Router::new().fallback(async move |headers: HeaderMap| heard.lock().unwrap().push(format!("{headers:?}"))),
    );
    let elsewhere = other.url.clone();
    let site = Server::start(Router::new().fallback(async move |uri: Uri, headers: HeaderMap| {
        let sent = ["authorization", "x-team", "x-key"].map(|name| headers.get(name).map_or("", |value| value.to_str().unwrap()));
        match uri.path() {
            _ if sent != ["Basic YW5uOm9wZW4tc2VzYW1l", "blue", TOKEN] => {
                (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Basic")], "Who?").into_response()
            }
            "/away" => Redirect::to(&elsewhere).into_response(),
            "/data" => format!("Fetched with {TOKEN}").into_response(),
            _ => Html(format!(
                "<h1></h1><img src=/away><img src={elsewhere}><script>fetch('/data').then(r => r.text()).then(text => document.body.append(text))</script>"
            ))
            .into_response(),
        }
    }));
    let model = Model::answering_all(|_| reply("```stop [done]```"));
    let open = format!("[browser]\nallow = ['{}']\n[sites.app]\nurl = '{}'\n", other.url, site.url);
    let scratch = scratch(&open, &[seeing(1, "Fetched")]).env("SECRET", "open-sesame").env("TOKEN", TOKEN);

    scratch
        .run(&format!("coact.toml --agents react {}", model.flags()))
        .is_refused_for(&["status 401", "`basic_auth`"]);
    assert_has(&scratch.coact("doctor coact.toml --tasks tasks.json --agents oracle").exits(2).stdout, &["status 401"]);
    assert!(model.requests().is_empty());

    let access = "basic_auth = { username = 'ann', password_env = 'SECRET' }\nheaders = { X-Team = 'blue' }\nheaders_env = { X-Key = 'TOKEN' }";
    scratch.write("coact.toml", open + access);
    assert_has(&scratch.run("coact.toml --agents oracle").exits(0).stdout, &["100.0 (1/1)"]);
    assert_has(&scratch.coact(&format!("observe {} --config coact.toml", site.url)).exits(0).stdout, &["Fetched"]);

    let leaked = leaked.lock().unwrap();
    assert!(leaked.len() >= 2 && !leaked.concat().contains("x-") && !leaked.concat().contains("Basic"), "{leaked:?}");
    assert!(![TOKEN, "open-sesame", "YW5u"].iter().any(|secret| scratch.everything_in("out").contains(secret)));
}

#[test]
fn a_header_goes_with_the_requests_of_every_kind_of_worker() {
    let heard = Arc::new(Mutex::new(std::collections::BTreeSet::new()));
    let log = Arc::clone(&heard);
    let page = "<script>new Worker('/work?own'); new SharedWorker('/work?shared'); navigator.serviceWorker.register('/work?service')</script>";
    let site = Server::start(pages(&[("/", page)]).fallback(async move |uri: Uri, headers: HeaderMap| {
        if uri.path() == "/data" && headers.contains_key("x-team") {
            log.lock().unwrap().insert(uri.query().unwrap().to_owned());
        }
        ([(header::CONTENT_TYPE, "text/javascript")], "fetch('/data' + location.search)")
    }));
    let awaited = Arc::clone(&heard);
    let model = Model::answering(move |_| {
        tokio::task::block_in_place(|| eventually(|| awaited.lock().unwrap().len() == 3));
        reply("```stop [done]```")
    });
    let config = format!("[sites.app]\nurl = '{}'\nheaders = {{ X-Team = 'blue' }}", site.url);

    scratch(&config, &[task(1, json!({}))]).run(&format!("coact.toml --agents react {}", model.flags())).exits(0);

    assert_eq!(Vec::from_iter(heard.lock().unwrap().clone()), ["own", "service", "shared"]);
}

#[test]
fn a_start_page_that_is_missing_is_an_error_before_its_agent_is_asked_unless_that_is_right() {
    let (site, model) = (
        Server::start(pages(&[("/", "Home")]).fallback(async || (StatusCode::NOT_FOUND, "Gone"))),
        Model::answering(|_| reply("```stop [done]```")),
    );
    let config = format!("[sites.app]\nurl = '{}'\n", site.url);
    let scratch = scratch(&config, &[task(1, json!({ "start_url": "__APP__/old" })), task(2, json!({}))]);
    let arguments = format!("coact.toml --agents react {}", model.flags());

    assert_has(
        &scratch.run(&arguments).exits(3).stderr,
        &["warning: site: the start page", "/old answered with status 404"],
    );
    assert_eq!((scratch.column("status"), model.requests().len()), (vec!["error".into(), "success".into()], 1));

    scratch.write("coact.toml", config + "start_statuses = [404]");
    scratch.run(&arguments).exits(0);
}

#[test]
fn a_short_outage_at_the_start_or_in_the_run_is_waited_out() {
    // Counted in requests, not seconds: with no waiting for the site, the second outage would outlast both attempts.
    let refusals = Arc::new(AtomicUsize::new(1));
    let left = Arc::clone(&refusals);
    let site = Server::start(Router::new().route(
        "/",
        axum::routing::get(async move || {
            let is_away = left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
            (if is_away { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }, Html("Home"))
        }),
    ));
    let model = Model::answering(move |request| {
        refusals.store(if request.turn().contains("job 1") { 3 } else { 0 }, Relaxed);
        reply("```stop [done]```")
    });
    let scratch = scratch("", &[1, 2, 3].map(|id| task(id, json!({})))).env("APP", &site.url);

    scratch.run(&format!("--agents react {}", model.flags())).exits(0);

    assert_eq!(scratch.column("attempts"), ["1", "2", "1"]);
}
