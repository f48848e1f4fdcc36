//! Fixed names for sites, so that a prompt does not depend on where a site runs.

use std::cmp::Reverse;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Aliases {
    to_alias: Vec<Rule>,
    to_real: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq)]
struct Rule {
    from: String,
    to: String,
    /// Whether a path may follow `from`.
    takes_path: bool,
}

impl Aliases {
    /// That of a site whose benchmark gives it none.
    pub fn alias_of(site: &str) -> String {
        format!("http://{}.test", site.replace('_', "-"))
    }

    pub fn add(&mut self, real: &str, alias: &str) {
        // Kiwix's address is its landing page, which lies among the articles.
        let kiwix = real.split_once("/A/").and_then(|(book, _)| Some((book.rsplit_once('/')?.0, book)));
        if let Some((origin, book)) = kiwix {
            self.pair(real, alias, false);
            self.pair(&format!("{book}/A"), &format!("{alias}/wiki"), true);
            self.pair(origin, alias, true);
        } else {
            self.pair(real, alias, true);
        }
        // Magento's back office has the store that it manages above it.
        if let Some((store, store_alias)) = real.strip_suffix("/admin").zip(alias.strip_suffix("/admin")) {
            self.pair(store, store_alias, true);
        }
    }

    /// Puts aliases in place of real addresses.
    pub fn hide(&self, text: &str) -> String {
        rewrite(text, &self.to_alias)
    }

    /// Puts real addresses in place of aliases.
    pub fn reveal(&self, text: &str) -> String {
        rewrite(text, &self.to_real)
    }

    fn pair(&mut self, real: &str, alias: &str, takes_path: bool) {
        let secure = alias.replacen("http:", "https:", 1);
        let [bare, bare_alias] = [real, alias].map(|url| url.split_once("://").map_or(url, |(_, rest)| rest));
        // A host alone may be a word, or part of a mail address. So may an alias, which is never taken back without
        // its scheme.
        let has_port = bare.split('/').next().is_some_and(|host| host.contains(':'));
        // As it is, and as a part of another address.
        for [colon, slash] in [[":", "/"], ["%3A", "%2F"], ["%3a", "%2f"]] {
            let spelt = |text: &str| text.replace(':', colon).replace('/', slash);
            let rule = |from: &str, to: &str| Rule { from: spelt(from), to: spelt(to), takes_path };
            self.to_alias.push(rule(real, alias));
            self.to_alias.extend(has_port.then(|| rule(bare, bare_alias)));
            self.to_real.extend([rule(alias, real), rule(&secure, real)]);
        }
    }
}

impl Rule {
    /// Whether its text at `start` is a whole address, and no part of a longer name or number.
    fn applies(&self, text: &str, start: usize) -> bool {
        let (before, rest) = (&text.as_bytes()[..start], &text[start + self.from.len()..]);
        let is_joined = match before {
            _ if self.from.starts_with("http") => false,
            [.., b'%', _, _] | [] => false,
            [.., last] => last.is_ascii_alphanumeric(),
        };
        let rest = if self.takes_path { rest } else { rest.trim_start_matches('/') };
        !is_joined && !rest.trim_start_matches(['.', '-']).starts_with(|c: char| c.is_ascii_alphanumeric())
    }
}

fn rewrite(text: &str, rules: &[Rule]) -> String {
    let present = rules.iter().filter(|rule| text.contains(&rule.from));
    let found = present.flat_map(|rule| text.match_indices(&rule.from).map(move |(start, _)| (start, rule)));
    let mut found = Vec::from_iter(found.filter(|(start, rule)| rule.applies(text, *start)));
    // Of equally long rules, the one added first wins.
    found.sort_by_key(|(start, rule)| (*start, Reverse(rule.from.len())));
    let (mut rewritten, mut done) = (String::with_capacity(text.len()), 0);
    for (start, rule) in found {
        if start >= done {
            rewritten.extend([&text[done..start], &rule.to]);
            done = start + rule.from.len();
        }
    }
    rewritten + &text[done..]
}
