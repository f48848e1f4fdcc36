//! Key combinations, as agents write them and as DevTools wants them.

use crate::devtools::input::{KeyChange, KeyEvent};

const ALT: u8 = 1;
const CONTROL: u8 = 2;
const SHIFT: u8 = 8;

/// A key's name, its virtual key code, and the text that it types.
const NAMED: [(&str, u32, &str); 23] = [
    ("Enter", 13, "\r"),
    ("Tab", 9, ""),
    ("Space", 32, " "),
    ("Backspace", 8, ""),
    ("Delete", 46, ""),
    ("Escape", 27, ""),
    ("Insert", 45, ""),
    ("Home", 36, ""),
    ("End", 35, ""),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Backquote", 192, "`"),
    ("Minus", 189, "-"),
    ("Equal", 187, "="),
    ("Backslash", 220, "\\"),
    ("Shift", 16, ""),
    ("Control", 17, ""),
    ("Alt", 18, ""),
    ("Meta", 91, ""),
];

/// The other keys of a US keyboard: what each types without and with Shift, its name, and its virtual key code.
const SYMBOLS: [(char, char, &str, u32); 11] = [
    ('`', '~', "Backquote", 192),
    ('-', '_', "Minus", 189),
    ('=', '+', "Equal", 187),
    ('[', '{', "BracketLeft", 219),
    (']', '}', "BracketRight", 221),
    ('\\', '|', "Backslash", 220),
    (';', ':', "Semicolon", 186),
    ('\'', '"', "Quote", 222),
    (',', '<', "Comma", 188),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
];
/// What Shift makes of 0 to 9.
const ABOVE_DIGITS: &str = ")!@#$%^&*(";

/// Gives each known key name its standard spelling, whatever its letter case.
pub(crate) fn normalise(combination: &str) -> String {
    combination.split('+').map(|name| standard_name(name).unwrap_or(name.to_owned())).collect::<Vec<_>>().join("+")
}

fn standard_name(name: &str) -> Option<String> {
    let name = match name.to_lowercase().as_str() {
        "ctrl" => "control",
        "cmd" | "command" | "super" | "win" => "meta",
        "option" => "alt",
        "del" => "delete",
        "page_up" => "pageup",
        "page_down" => "pagedown",
        "left" => "arrowleft",
        "up" => "arrowup",
        "right" => "arrowright",
        "down" => "arrowdown",
        "esc" => "escape",
        "return" => "enter",
        _ => name,
    };
    let named = NAMED.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
    named.map(|(known, ..)| (*known).to_owned()).or_else(|| function_key(name).map(|number| format!("F{number}")))
}

fn function_key(name: &str) -> Option<u32> {
    name.strip_prefix(['f', 'F'])?.parse().ok().filter(|number| (1..=12).contains(number))
}

/// The bits of modifiers such as `Control+Shift`, or a complaint for the agent.
pub(crate) fn modifiers(held: &str) -> Result<u8, String> {
    let mut names = held.split('+').map(str::trim).filter(|name| !name.is_empty());
    names.try_fold(0, |bits, name| match Key::named(name)?.modifier() {
        0 => Err(unknown(name)),
        bit => Ok(bits | bit),
    })
}

/// The modifiers of a combination, still as text, and its last key.
fn split(combination: &str) -> (&str, &str) {
    let combination = combination.trim();
    match combination.strip_suffix('+') {
        Some(held) => (held, "+"),
        None => combination.rsplit_once('+').unwrap_or(("", combination)),
    }
}

/// The events that press and release a combination while the modifiers `held` are down.
pub(crate) fn stroke(combination: &str, held: u8) -> Result<[KeyEvent; 2], String> {
    let (before, last) = split(combination);
    let modifiers = modifiers(before)? | held;
    Ok(Key::named(last)?.stroke(modifiers))
}

/// Each key of a combination.
pub(crate) fn each(combination: &str) -> Result<Vec<Key>, String> {
    let (before, last) = split(combination);
    before.split('+').filter(|name| !name.trim().is_empty()).chain([last]).map(Key::named).collect()
}

/// The events that type a character.
pub(crate) fn typing(letter: char, held: u8) -> [KeyEvent; 2] {
    let key = Key::of(letter);
    key.stroke(if key.needs_shift { held | SHIFT } else { held })
}

fn unknown(name: &str) -> String {
    format!("`{name}` is not a key. Write keys like Enter, ArrowDown or Control+a.")
}

pub(crate) struct Key {
    /// As `KeyboardEvent` has these three.
    key: String,
    code: String,
    key_code: u32,
    text: String,
    needs_shift: bool,
}

impl Key {
    fn named(name: &str) -> Result<Self, String> {
        let name = standard_name(name.trim()).unwrap_or(name.trim().to_owned());
        let special = |key_code, text: &str| {
            let key = if text.is_empty() || text == "\r" { &name } else { text }.to_owned();
            Self { key, code: name.clone(), key_code, text: text.to_owned(), needs_shift: false }
        };
        match (NAMED.iter().find(|(known, ..)| *known == name), function_key(&name), name.parse()) {
            (Some(&(_, key_code, text)), ..) => Ok(special(key_code, text)),
            (_, Some(number), _) => Ok(special(111 + number, "")),
            (.., Ok(letter)) => Ok(Self::of(letter)),
            _ => Err(unknown(&name)),
        }
    }

    fn of(letter: char) -> Self {
        let upper = letter.to_ascii_uppercase();
        let symbol = SYMBOLS.iter().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&letter));
        let (code, key_code, needs_shift) = match (upper, symbol, ABOVE_DIGITS.find(letter)) {
            ('A'..='Z', ..) => (format!("Key{upper}"), upper.into(), letter == upper),
            ('0'..='9', ..) => (format!("Digit{upper}"), upper.into(), false),
            (' ', ..) => ("Space".to_owned(), 32, false),
            (_, Some(&(_, shifted, code, key_code)), _) => (code.to_owned(), key_code, letter == shifted),
            (.., Some(digit)) => (format!("Digit{digit}"), 48 + digit as u32, true),
            _ => (String::new(), 0, false),
        };
        Self { key: letter.to_string(), code, key_code, text: letter.to_string(), needs_shift }
    }

    /// Its bit, if it is a modifier. Agents write `Meta` for the shortcuts that are `Control`'s here.
    pub(crate) fn modifier(&self) -> u8 {
        match self.key.as_str() {
            "Alt" => ALT,
            "Control" | "Meta" => CONTROL,
            "Shift" => SHIFT,
            _ => 0,
        }
    }

    fn stroke(&self, modifiers: u8) -> [KeyEvent; 2] {
        [self.down(modifiers), self.up(modifiers)]
    }

    pub(crate) fn up(&self, modifiers: u8) -> KeyEvent {
        let (key, code) = (self.under(modifiers, &self.key), self.code.clone());
        KeyEvent { key, code, windows_virtual_key_code: self.key_code, modifiers, ..KeyEvent::default() }
    }

    pub(crate) fn down(&self, modifiers: u8) -> KeyEvent {
        let text = (modifiers & (ALT | CONTROL) == 0).then(|| self.under(modifiers, &self.text));
        // On macOS the browser leaves editing shortcuts to the system, which never sees these events.
        let editing = [("KeyA", "selectAll"), ("KeyC", "copy"), ("KeyX", "cut"), ("KeyV", "paste"), ("KeyZ", "undo")];
        let shortcut = editing.iter().find(|(code, _)| modifiers == CONTROL && *code == self.code);
        let commands = shortcut.map(|(_, command)| [*command]);
        KeyEvent { r#type: KeyChange::KeyDown, text, commands, ..self.up(modifiers) }
    }

    fn under(&self, modifiers: u8, text: &str) -> String {
        if modifiers & SHIFT != 0 && self.code.starts_with("Key") { text.to_uppercase() } else { text.to_owned() }
    }
}
