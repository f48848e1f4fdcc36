//! The example in examples/dokuwiki, on a real DokuWiki.

use std::os::unix::fs::symlink;

use crate::support::{Scratch, assert_has, project_file};

#[test]
#[ignore = "needs Debian's dokuwiki and php-cli"]
fn oracle_solves_every_task_and_noop_none() {
    let scratch = Scratch::new();
    symlink(project_file("examples/dokuwiki"), scratch.path("wiki")).unwrap();

    let checked = scratch.coact("check wiki/coact.toml --jobs 2").exits(0);

    assert_has(&checked.stdout, &["tasks: 5; oracle solved 5, noop 0"]);
}
