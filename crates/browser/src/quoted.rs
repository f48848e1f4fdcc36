//! Text as Python's `repr` shows it.

use std::fmt::{self, Write};

pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.0.contains('\'') && !self.0.contains('"') { '"' } else { '\'' };
        f.write_char(quote)?;
        for c in self.0.chars() {
            match c {
                '\n' | '\r' | '\t' | '\\' => write!(f, "{}", c.escape_default()),
                _ if c == quote => write!(f, "\\{c}"),
                '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\u{ad}' => write!(f, "\\x{:02x}", u32::from(c)),
                '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{e000}'..='\u{f8ff}' | '\u{feff}' => {
                    write!(f, "\\u{:04x}", u32::from(c))
                }
                _ => f.write_char(c),
            }?;
        }
        f.write_char(quote)
    }
}
