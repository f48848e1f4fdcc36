//! Holds one look at a page against an earlier one, as any change renumbers its elements.

use super::{Element, Observation};

impl Observation {
    /// The id that an element of an earlier look has now. It is the same node, or else the only element with its role
    /// and name in both looks, as when a page has been drawn anew.
    pub fn follow(&self, id: u32, before: &Self) -> Option<u32> {
        let element = before.element(id)?;
        let alike = |other: &&Element| other.has_id() && other.role == element.role && other.name == element.name;
        let [then, now] = [before, self].map(|page| Vec::from_iter(page.elements.iter().filter(alike)));
        let same_node = now.iter().find(|other| other.dom_id().is_some() && other.dom_id() == element.dom_id());
        same_node.or(now.first().filter(|_| then.len() == 1 && now.len() == 1)).map(|found| found.id)
    }

    /// Whether only the values of its fields and the states of its controls can have changed.
    pub fn has_same_outline(&self, before: &Self) -> bool {
        let is_same_tab = self.tab_list() == before.tab_list();
        self.url == before.url && is_same_tab && self.outline().eq(before.outline())
    }

    /// Whether the same tabs, sections and dialogs are open within the page.
    pub fn has_same_parts_open(&self, before: &Self) -> bool {
        self.open_parts().eq(before.open_parts())
    }

    fn outline(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut field_depth = None;
        self.elements.iter().enumerate().filter_map(move |(place, element)| {
            field_depth = field_depth.filter(|depth| element.depth > *depth);
            if field_depth.is_some() {
                return None;
            }
            field_depth = element.editable.then_some(element.depth);
            // The name of a row or a cell repeats the values of its fields.
            let is_sum = element.is_table_part() && element.holds_a_field(&self.elements[place + 1..]);
            Some((&*element.role, if is_sum { "" } else { &element.name }))
        })
    }

    fn open_parts(&self) -> impl Iterator<Item = &str> {
        let is_open = |element: &&Element| {
            let state = if element.role == "tab" { "selected" } else { "expanded" };
            element.role.ends_with("dialog") || element.is(state)
        };
        self.elements.iter().filter(is_open).map(|element| &*element.name)
    }
}

impl Element {
    fn is_table_part(&self) -> bool {
        ["row", "cell", "header"].iter().any(|end| self.role.to_lowercase().ends_with(end))
    }

    fn holds_a_field(&self, following: &[Self]) -> bool {
        following.iter().take_while(|other| other.depth > self.depth).any(|other| other.editable)
    }
}
