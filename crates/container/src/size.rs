//! An amount of memory or disk.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// In bytes. It is read from a number of them, or as Docker reads `2g` and `512 MB`: in powers of 1024.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Size(pub u64);

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let text = coact_base::files::plain(&written).to_lowercase();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let power = ["", "k", "m", "g", "t"].iter().position(|own| *own == unit.trim().trim_end_matches(['b', 'i']));
        let number = number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
        let bytes = number.zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32));
        bytes.map(|bytes| Self(bytes as u64)).ok_or(format!("{written} is no size; write it as \"2g\" or \"512m\""))
    }
}

impl std::iter::Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        Self(sizes.fold(0, |sum, size| sum.saturating_add(size.0)))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 as f64 / f64::from(1 << 20) {
            megabytes if megabytes < 1000.0 => write!(f, "{:.0} MB", megabytes.ceil()),
            megabytes => write!(f, "{:.1} GB", megabytes / 1024.0),
        }
    }
}
