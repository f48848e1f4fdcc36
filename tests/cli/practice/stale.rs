//! One thing is edited in two tabs, and the second save is refused.

use super::walk::{Step, play};

/// A page, the actions that open its form, and those that fill and send it, with `{}` for a value.
/// Then the two tabs' values, and how the changes page has the first.
type Editor<'a> = (&'a str, &'a [&'a str], &'a [&'a str], [&'a str; 2], &'a str);

const WORDS: [&str; 2] = ["Early", "Late"];
const SAVE_CHANGES: &str = "click [<<button 'Save changes'>>]";

fn refuses_the_second_save(site: &str, editors: &[Editor]) {
    let walk = |&(path, open, send, [first, second], kept): &Editor| {
        let save = |value: &str, outcome: &str| {
            let actions = open.iter().chain(send).map(|action| (action.replace("{}", value), String::new()));
            let mut steps: Vec<_> = actions.collect();
            steps.last_mut().unwrap().1 = outcome.to_owned();
            steps
        };
        let step = |action: &str, expected: &str| vec![(action.to_owned(), expected.to_owned())];
        let mut late = save(second, "Nothing was saved: this was changed after you opened the form.");
        [
            late.drain(..open.len()).collect(),
            step("new_tab", ""),
            step(&format!("goto [http://{}.test{path}]", site.replace('_', "-")), ""),
            save(first, "!Nothing was saved & !Not saved"),
            step("tab_focus [0]", ""),
            late,
            step("goto [/-/changes]", kept),
        ]
        .concat()
    };
    let walks: Vec<_> = editors.iter().map(walk).collect();
    let steps: Vec<Vec<Step>> = walks.iter().map(|walk| walk.iter().map(|(a, b)| (&**a, &**b)).collect()).collect();
    play(&Vec::from_iter(editors.iter().zip(&steps).map(|(editor, steps)| (site, editor.0, &steps[..]))));
}

#[test]
fn in_the_shop() {
    let review =
        ["click [<<radio '4 stars'>>]", "fill [<<textbox 'Your review'>>] [{}]", "click [<<button 'Submit review'>>]"];
    refuses_the_second_save(
        "shopping",
        &[
            ("/account/edit", &[], &["type [<<textbox 'Name'>>] [{}]"], WORDS, "name: early"),
            ("/addresses/2", &[], &["type [<<textbox 'City'>>] [{}]"], WORDS, "row, early"),
            ("/review/193", &[], &review, WORDS, "4 stars, early"),
            ("/cart", &[], &["type [<<spinbutton 'Quantity'>>] [{}]"], ["5", "6"], "cart: 5 ×"),
        ],
    );
}

#[test]
fn in_the_back_office() {
    let city = ["type [<<textbox 'City'>>] [{}]"];
    refuses_the_second_save(
        "shopping_admin",
        &[
            ("/products/1", &[], &["type [<<textbox 'Name'>>] [{}]"], WORDS, ": early |"),
            ("/customers/1/edit", &[], &city, WORDS, "| early |"),
            ("/orders/7317/address", &[], &city, WORDS, "| early"),
        ],
    );
}

#[test]
fn on_the_forum() {
    let own_post = ["click [<<link 'Is truing a wheel worth the effort?'>>]", "click [<<link 'Edit post'>>]"];
    let comment = ["fill [<<textbox 'Your comment'>>] [{}]", SAVE_CHANGES];
    let report = ["click [<<radio '{}'>>]", "click [<<button 'Send report'>>]"];
    refuses_the_second_save(
        "reddit",
        &[
            ("/settings", &[], &["type [<<textbox 'Location'>>] [{}]"], WORDS, "location: early"),
            ("/search?q=Is+truing+a+wheel+worth", &own_post, &["type [<<textbox 'Title'>>] [{}]"], WORDS, "[early]"),
            ("/user/teal-heron/comments", &["click [<<link 'Edit comment'>>]"], &comment, WORDS, ": early"),
            ("/f/baking/1103", &["click [<<button 'Report'>>]"], &report, ["Spam", "Duplicate"], "reported as spam"),
        ],
    );
}

#[test]
fn on_the_code_host() {
    let file = ["fill [<<textbox 'Content'>>] [{}]", "type [<<textbox 'Commit message'>>] [Release]"];
    let role = ["select_option [<<combobox 'Role of>>] [{}]"];
    refuses_the_second_save(
        "gitlab",
        &[
            ("/profile", &[], &["type [<<textbox 'Status'>>] [{}]"], WORDS, "my status: early"),
            ("/teal-heron/trailmap/edit/VERSION", &[], &file, WORDS, "trailmap: early"),
            ("/teal-heron/trailmap/issues/21/edit", &[], &["type [<<textbox 'Title'>>] [{}]"], WORDS, "issue [early]"),
            ("/teal-heron/trailmap/members", &[], &role, ["Guest", "Reporter"], "as guest"),
        ],
    );
}

#[test]
fn on_the_map() {
    let (open, label) = (["click [<<button 'Edit saved place'>>]"], ["type [<<textbox 'Label>>] [{}]"]);
    refuses_the_second_save("map", &[("/place/940", &open, &label, WORDS, "label [early]")]);
}
