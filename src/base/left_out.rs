//! For a test that this machine cannot run. The tests of the command include this file too.

use std::io::Write;

/// Says what was left out, or fails if `RAYGAUGE_REQUIRE` lists its `topic`.
#[track_caller]
pub fn leave_out(topic: &str, what: &str) {
    let required = std::env::var("RAYGAUGE_REQUIRE").unwrap_or_default();
    assert!(
        !required.split(',').any(|word| word == topic),
        "RAYGAUGE_REQUIRE forbids leaving out a test on {what}"
    );
    // Written directly, since the test harness hides `eprintln!`.
    writeln!(std::io::stderr(), "left out: a test on {what}").ok();
}
