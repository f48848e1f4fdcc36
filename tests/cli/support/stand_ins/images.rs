//! The stand-ins as images, under the names of WebArena's and of WebArena-Verified's. The server in them is this test
//! program. Each has only the commands of its real image, and refuses what that refuses.
//!
//! The facts are from the reference's `environment_docker/README.md`, and from `dev/environments/docker` in
//! ServiceNow/webarena-verified.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::visit::{State, Visit, not_found, redirect};
use super::{admin, classifieds, forum, gitlab, read_only, shop};
use crate::support::engine::{Engine, Files};

const COMMANDS: &str = include_str!("image.sh");
const AUTHORS_HOST: &str = "http://metis.lti.cs.cmu.edu";
const LIMITS: &str = "/var/www/html/src/DataObject/SubmissionData.php";
pub const BOOK: &str = "wikipedia_en_all_maxi_2022-05.zim";
/// Each with its original image, the port inside and outside, and its commands.
const SITES: [(&str, &str, [u16; 2], &[&str]); 6] = [
    ("shopping", "shopping_final_0712", [80, 7770], &["php", "mysql"]),
    ("shopping_admin", "shopping_admin_final_0719", [80, 7780], &["php", "mysql"]),
    ("reddit", "postmill-populated-exposed-withimg", [80, 9999], &["psql"]),
    ("gitlab", "gitlab-populated-final-port8023", [8023, 8023], &["gitlab-ctl"]),
    ("map", "", [8080, 3000], &[]),
    ("wikipedia", "ghcr.io/kiwix/kiwix-serve:3.3.0", [80, 8888], &[]),
];

/// Those of `set`, which is `original` or `verified`. They run the calling test, which must begin with [`serve_if_asked`].
pub fn make(engine: &Engine, set: &str) {
    make_base(engine);
    for (site, original, [inner, outer], commands) in SITES {
        let is_verified = set == "verified" || original.is_empty();
        let shipped =
            format!("{}:{outer}", if is_verified && site == "gitlab" { "http://localhost" } else { AUTHORS_HOST });
        let limit = if is_verified { 1000 } else { 3 };
        let mut files = Files::none()
            .with("state/base_url", &shipped)
            .with("state/saved/base_url", &shipped)
            .with("etc/gitlab/gitlab.rb", format!("external_url '{shipped}'"))
            .with(
                LIMITS,
                format!(" * @RateLimit(period=\"1 hour\", max={limit}, groups={{\"unwhitelisted_user_create\"}})"),
            )
            .with(&LIMITS.replace("Submission", "Comment"), "")
            .with("opt/gitlab/embedded/bin/runsvdir-start", COMMANDS)
            .with(
                "usr/local/bin/kiwix-serve",
                "#!/bin/sh\nWA_ENV_CTRL_ENABLE= BOOK=$3 PORT=${1#--port=} exec /bin/boot",
            );
        for command in commands.iter().chain(is_verified.then_some(&"env-ctrl")) {
            files = files.with(&format!("bin/{command}"), COMMANDS);
        }
        let (name, set) = match is_verified {
            true => (format!("am1n3e/webarena-verified-{site}"), "verified"),
            false => (original.to_owned(), "original"),
        };
        let variables = format!("ENV SITE={site} SET={set} PORT={inner} WA_ENV_CTRL_ENABLE={is_verified}");
        let start = match site {
            "wikipedia" => r#"ENTRYPOINT ["sh", "-c", "BOOK=/data/$0 exec /bin/boot"]"#,
            _ => r#"CMD ["/bin/boot"]"#,
        };
        engine.derive(&name, "stand-in", files, &[&variables, start]);
    }
}

fn make_base(engine: &Engine) {
    let program = std::env::current_exe().unwrap();
    let libraries = String::from_utf8(Command::new("ldd").arg(&program).output().unwrap().stdout).unwrap();
    let base = Files::busybox().with("bin/stand-in", std::fs::read(program).unwrap()).with("bin/boot", COMMANDS);
    let libraries = libraries.split_whitespace().filter(|word| word.starts_with('/'));
    let base = libraries.fold(base, |files, path| files.with(path, std::fs::read(path).unwrap()));
    engine.import("stand-in", base, &[&format!("ENV TEST={}", std::thread::current().name().unwrap())]);
}

/// The two of Classifieds. MySQL's runs what it finds in its folder of scripts, if it has no data yet.
pub fn make_classifieds(engine: &Engine) {
    make_base(engine);
    let variables = "ENV SITE=classifieds PORT=9980";
    let web =
        "#!/bin/sh\nwget -q -O /tmp/dump http://db:3306/osclass && exec /bin/stand-in $TEST --exact --include-ignored";
    let web = Files::none().with("bin/web", web);
    engine.derive("jykoh/classifieds:latest", "stand-in", web, &[variables, r#"CMD ["/bin/web"]"#]);
    let server = "#!/bin/sh\nset -e; test \"$MYSQL_ROOT_PASSWORD\" = password; cd /var/lib/mysql\n\
                  test -e $MYSQL_DATABASE || { cat /docker-entrypoint-initdb.d/* | grep -m1 . | grep ^CREATE >$MYSQL_DATABASE; }\n\
                  trap exit TERM; httpd -f -p 3306 & wait";
    let client = "#!/bin/sh\ntest \"$3\" = --password=password && wget -q -O - http://${1#--host=}:3306/$4";
    let database = Files::busybox().with("bin/mysqld", server).with("bin/mysql", client);
    engine.import("mysql:8.1", database, &["VOLUME /var/lib/mysql", r#"CMD ["/bin/mysqld"]"#]);
}

/// The map's three archives and Wikipedia's one file, by name.
pub fn data() -> [(&'static str, Vec<u8>); 4] {
    let places = |path: &str| format!("projects/metis2/docker/docker/volumes/{path}");
    let nominatim = Files::none().with(&places("nominatim-data/_data/PG_VERSION"), "14");
    [
        (
            "osm_tile_server.tar",
            Files::none().with("projects/ogma3/docker/volumes/osm-data/_data/postgres/PG_VERSION", "15").packed(),
        ),
        ("nominatim_volumes.tar", nominatim.with(&places("nominatim-flatnode/_data/flatnode.file"), "").packed()),
        ("osrm_routing.tar", Files::none().with("car/us-northeast-latest.osrm.mldgr", "").packed()),
        (BOOK, b"ZIM".to_vec()),
    ]
}

/// Does not return in one of these images.
pub fn serve_if_asked() {
    let (Ok(site), true) = (std::env::var("SITE"), Path::new("/bin/stand-in").exists()) else { return };
    let origin = ["tiles", "routes"].map(|part| (part, String::new()));
    let state = Arc::new(Mutex::new(State { addresses: origin.into(), ..State::default() }));
    let answer =
        async move |head: Parts, body: String| answer(&site, &Visit { head, body }, &mut state.lock().unwrap());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let listener = tokio::net::TcpListener::bind(format!("0.0.0.0:{}", std::env::var("PORT").unwrap())).await;
        axum::serve(listener.unwrap(), Router::new().fallback(answer)).await.unwrap();
    });
}

fn answer(site: &str, visit: &Visit, state: &mut State) -> Response {
    let (read, has) =
        (|path: &str| std::fs::read_to_string(path).unwrap_or_default(), |path: &str| Path::new(path).exists());
    let (base_url, shared) = (read("/state/base_url"), nix::sys::statvfs::statvfs("/dev/shm").unwrap());
    let is_elsewhere = base_url.trim() != format!("http://{}", visit.header("host"));
    let found = match site {
        "gitlab" if !has("/dev/shm/database") => return StatusCode::BAD_GATEWAY.into_response(),
        "gitlab" if shared.blocks() * shared.fragment_size() <= 64 << 20 => {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        }
        "shopping" | "shopping_admin" | "gitlab" if is_elsewhere => return redirect(base_url.trim()),
        "shopping" => shop::routes(visit, state),
        "shopping_admin" => {
            state.is_as_shipped = read("/state/password_is_forced").trim() != "0";
            admin::routes(visit, state)
        }
        "reddit" => {
            state.is_as_shipped = !has("/state/whitelisted");
            state.posts *= usize::from(read(LIMITS).contains("max=3,"));
            forum::routes(visit, state)
        }
        "classifieds" if std::env::var("CLASSIFIEDS") != Ok(format!("http://{}/", visit.header("host"))) => None,
        "classifieds" => classifieds::routes(visit, state),
        "gitlab" => gitlab::routes(visit, state),
        "map" => {
            let data = [
                "database/postgres/PG_VERSION",
                "nominatim/postgres/PG_VERSION",
                "routing/car/us-northeast-latest.osrm.mldgr",
            ];
            let parts = [read_only::map, read_only::tiles, read_only::routes];
            parts
                .iter()
                .filter(|_| data.iter().all(|file| has(&format!("/data/{file}"))))
                .find_map(|part| part(visit, state))
        }
        _ => read_only::wikipedia(visit, state).filter(|_| std::env::var("BOOK").is_ok_and(|book| has(&book))),
    };
    found.unwrap_or_else(|| not_found("Not found"))
}
