//! Fixed names for sites, so that a prompt does not depend on where a site runs.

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
        let rule = |from: &str, to: &str| Rule { from: from.to_owned(), to: to.to_owned(), takes_path };
        self.to_alias.push(rule(real, alias));
        self.to_real.extend([rule(alias, real), rule(&alias.replacen("http:", "https:", 1), real)]);
    }
}

impl Rule {
    fn applies(&self, text: &str) -> bool {
        text.strip_prefix(&self.from).is_some_and(|rest| {
            let rest = if self.takes_path { rest } else { rest.trim_start_matches('/') };
            !rest.trim_start_matches(['.', '-']).starts_with(|c: char| c.is_ascii_alphanumeric())
        })
    }
}

fn rewrite(text: &str, rules: &[Rule]) -> String {
    let (mut rewritten, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find("http") {
        let (before, address) = rest.split_at(start);
        // Of equally long rules, the one added first wins.
        let rule = rules.iter().rev().filter(|rule| rule.applies(address)).max_by_key(|rule| rule.from.len());
        let (from, to) = rule.map_or(("http", "http"), |rule| (&rule.from, &rule.to));
        rewritten.extend([before, to]);
        rest = &address[from.len()..];
    }
    rewritten + rest
}
