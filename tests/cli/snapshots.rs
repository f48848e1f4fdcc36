//! What users read, word for word. `INSTA_UPDATE=always scripts/test snapshots` takes a change over.

use insta::assert_snapshot;

use crate::support::Scratch;

#[test]
fn the_help() {
    let scratch = Scratch::new();
    assert_snapshot!("help", scratch.coact("--help").exits(0).stdout);
    assert_snapshot!("env_help", scratch.coact("env -h").exits(0).stdout);
    assert_snapshot!("run_help", scratch.coact("run -h").exits(0).stdout);
}

#[test]
fn a_report_in_every_format_and_a_comparison() {
    let scratch = Scratch::new().with_copy("tests/fixtures/v1", "");
    for format in ["markdown", "latex", "csv", "json"] {
        assert_snapshot!(format, scratch.coact(&format!("report out --format {format}")).exits(0).stdout);
    }
    assert_snapshot!("comparison", scratch.coact("compare out:react out:noop").exits(3).stdout);
}
