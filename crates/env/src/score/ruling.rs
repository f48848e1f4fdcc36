//! A verdict that a program or a page gives.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use coact_base::error::Fault;
use coact_base::process::Program;

use super::text::quoted;

/// As a line of text: `pass` or `fail`, and then any reason after a colon.
#[derive(Debug, Clone)]
pub struct Ruling {
    pub passed: bool,
    pub reason: String,
}

impl Ruling {
    /// The last line that a program prints. An exit status is no verdict, as a crash would pass for a failure.
    pub async fn of(name: &str, program: &Program, input: &str, timeout: Duration) -> Result<Self, Fault> {
        let failed = |cause: String| Fault::Check(format!("{name} {cause}"));
        let output = program.output(input, timeout).await.map_err(failed)?;
        let line = output.lines().last().unwrap_or_default();
        line.parse()
            .map_err(|()| failed(format!("ended with the line {}, not with `pass` or `fail: REASON`", quoted(line))))
    }
}

impl FromStr for Ruling {
    type Err = ();

    fn from_str(line: &str) -> Result<Self, ()> {
        let (word, reason) = line.split_once(':').unwrap_or((line, ""));
        let passed = match word.trim().to_lowercase().as_str() {
            "pass" => true,
            "fail" => false,
            _ => return Err(()),
        };
        Ok(Self { passed, reason: reason.trim().to_owned() })
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", if self.passed { "pass" } else { "fail" }, self.reason)
    }
}
