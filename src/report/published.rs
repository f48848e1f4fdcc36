//! The success rates, in percent, that the CoAct paper reports on WebArena.

pub(super) const CREDIT: &str = "Rows marked \"published\" were not measured here. They are the figures of Hou et al. (2024), \
    arXiv 2406.13381, as quoted second-hand: gpt-3.5-turbo-16k on WebArena, with 100 tasks a site of the authors' own \
    sampling, and tiers by outcome.";

/// The site whose tiers the paper gives.
pub(super) const TIERED_SITE: &str = "shopping";

pub(super) struct Table {
    pub(super) columns: &'static [&'static str],
    pub(super) rows: &'static [(&'static str, &'static [f64])],
}

pub(super) const BY_SITE: Table = Table {
    columns: &["shopping", "shopping_admin", "reddit", "gitlab", "map", "all"],
    rows: &[
        ("react", &[12.0, 11.0, 9.0, 7.0, 8.0, 9.4]),
        ("coact", &[22.0, 14.0, 12.0, 9.0, 12.0, 13.8]),
        ("coact-fs", &[24.0, 17.0, 14.0, 10.0, 15.0, 16.0]),
    ],
};

pub(super) const BY_TIER: Table = Table {
    columns: &["easy", "medium", "hard"],
    rows: &[("react", &[34.0, 5.0, 0.0]), ("coact", &[52.0, 16.0, 0.0])],
};

impl Table {
    /// Its rows under another table's columns.
    pub(super) fn rows_under(&self, columns: &[String]) -> Vec<Vec<String>> {
        let row = |(agent, figures): &(&str, &[f64])| {
            let figure = |column: &String| self.columns.iter().zip(*figures).find(|(own, _)| *own == column);
            let cells = columns
                .iter()
                .map(|column| figure(column).map_or("-".to_owned(), |(_, percent)| format!("{percent:.1}")));
            std::iter::once(format!("{agent} (published)")).chain(cells).collect()
        };
        self.rows.iter().map(row).collect()
    }
}
