//! Classifieds as two containers, on a real engine with stand-ins for the images.

use std::io::{Cursor, Write};

use axum::Router;
use axum::routing::get;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::pages::write_commenting_tasks;
use crate::support::Server;
use crate::support::engine::Engine;
use crate::support::stand_ins::images;

#[test]
#[ignore = "needs root, and scripts/engine install"]
fn classifieds_gets_its_database_from_the_archive_and_each_episode_a_clean_copy() {
    images::serve_if_asked();
    let Some(engine) = Engine::apart("docker") else { return };
    images::make_classifieds(&engine);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, script) in
        [("classifieds_restore.sql", "DELETE FROM oc_t_item;"), ("osclass_craigslist.sql", "CREATE TABLE oc_t_item;")]
    {
        archive.start_file(format!("classifieds_docker_compose/mysql/{name}"), SimpleFileOptions::default()).unwrap();
        archive.write_all(script.as_bytes()).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    let mirror = Server::start(Router::new().route("/classifieds_docker_compose.zip", get(archive)));
    let scratch = engine.scratch().env("COACT_IMAGES_URL", &mirror.url);
    write_commenting_tasks(&scratch);

    scratch.coact("run --tasks visual:checkout --sites classifieds --agents oracle --jobs 1 --yes --out out").exits(0);

    assert_eq!(scratch.column("status"), ["success"; 2]);
    assert_eq!(engine.leftovers(), "");
}
