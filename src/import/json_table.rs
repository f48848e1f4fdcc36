//! JSON objects, in an array or one a line, as a table.

use std::collections::{BTreeMap, HashMap};

use coact_base::files::split_entries;
use coact_task::{Row, Table};
use serde_json::value::RawValue;

/// A number keeps its spelling, as `12.50` is another answer than `12.5`.
pub(super) fn parse(text: &str) -> Result<Table, String> {
    let items = split_entries(text).map_err(|e| format!("it is not valid JSON: {e}"))?;
    let (mut table, mut places) = (Table { columns: Vec::new(), rows: Vec::new() }, HashMap::new());
    let (mut counted, mut line) = (0, 1);
    for item in items {
        let start = item.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(item.get()).map_err(|_| format!("line {line}: this is not a JSON object"))?;
        let mut cells = Vec::new();
        for (name, value) in fields {
            let place = *places.entry(name.to_lowercase()).or_insert_with(|| {
                table.columns.push(name);
                table.columns.len() - 1
            });
            cells.resize(cells.len().max(place + 1), String::new());
            let text = serde_json::from_str::<Option<String>>(value.get());
            cells[place] = text.map_or_else(|_| value.get().to_owned(), Option::unwrap_or_default).trim().to_owned();
        }
        table.rows.push(Row { line, cells });
    }
    Ok(table)
}
