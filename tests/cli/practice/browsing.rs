//! What the sites show an agent that goes back, uses the keyboard, or leaves a form half sent.

use serde_json::json;

use crate::support::{Model, Scratch, assert_has, task};

/// An action, and what the observation after it must hold.
type Step<'a> = (&'a str, &'a str);

/// Plays each walk from its site's page, signed in.
fn play(walks: &[(&str, &str, &[Step])]) {
    let tasks = walks.iter().zip(1..).map(|((site, path, _), id)| {
        let (start, login) = (format!("__{}__{path}", site.to_uppercase()), format!("./.auth/{site}_state.json"));
        task(id, json!({ "sites": [site], "practice": true, "start_url": start, "storage_state": login }))
    });
    let steps: Vec<Step> = walks.iter().flat_map(|(.., steps)| [steps, &[("stop [done]", "")][..]].concat()).collect();
    let model = Model::acting(&steps.iter().map(|(action, _)| *action).collect::<Vec<_>>());
    let scratch = Scratch::new();
    scratch.write("tasks.json", json!(tasks.collect::<Vec<_>>()).to_string());

    scratch.run(&format!("--agents react --actions full --jobs 1 {}", model.flags())).exits(0);

    for ((_, expected), turn) in steps.iter().zip(&model.turns()[1..]) {
        assert_has(turn, &[expected]);
    }
    assert_eq!(scratch.column("stop_reason"), vec!["answered"; walks.len()]);
}

#[test]
fn going_back_shows_the_site_as_it_is_now() {
    let vote: &[Step] = &[
        ("click [<<button 'Upvote'>>]", "829 points"),
        ("click [<<link 'Any tips for building>>]", "829 points"),
        // The page of a refusal is the answer to a form.
        ("click [<<button 'Post comment'>>]", "must not be empty"),
        ("click [<<button 'Upvote'>>]", "828 points"),
        ("click [<<link 'Forums'>>]", ""),
        ("go_back", "828 points"),
        ("click [<<button 'Downvote'>>]", "827 points"),
        ("go_back", "827 points"),
        ("go_back", "827 points"),
    ];
    let close: &[Step] = &[
        ("click [<<link 'Crash in the export command on empty input'>>]", ""),
        ("type [<<textbox 'Add a comment'>>] [Fixed] [0]", ""),
        ("click [<<button 'Close issue'>>]", "The issue is now closed. Your comment was added."),
        ("go_back", "textbox 'Add a comment' required"),
        ("go_back", "16 open issues"),
    ];
    let resolve: &[Step] = &[
        ("click [<<link 'Note 36>>]", ""),
        ("click [<<button 'Resolve'>>]", "The note is now resolved."),
        ("go_back", "Reopen"),
        ("go_back", "Resolved · by Magenta Meerkat · June 8, 2025"),
    ];
    let hold: &[Step] = &[
        ("click [<<link '#7317'>>]", ""),
        ("type [<<textbox 'New comment'>>] [Wait] [0]", ""),
        ("click [<<button 'Hold'>>]", ""),
        ("click [<<button 'OK'>>]", "is now On hold. The comment was added."),
        ("go_back", "Status: On hold"),
        ("go_back", "7 records found"),
    ];
    let buy: &[Step] = &[
        ("click [<<option 'Lowest price'>>]", "sort=price-asc"),
        ("go_back", "combobox 'Sort by' value: 'Featured'"),
        ("goto [/checkout]", "Total: $185.49"),
        ("click [<<radio 'Express>>]", "Total: $200.44"),
        ("click [<<link 'Address book'>>]", ""),
        ("go_back", "Total: $200.44"),
        ("type [<<textbox 'Discount code'>>] [JUNEBUG] [0]", "Total: $181.90"),
        ("click [<<button 'Place order'>>]", "Total: $181.90"),
        ("go_back", "Your cart is empty."),
    ];
    play(&[
        ("reddit", "/", vote),
        ("gitlab", "/teal-heron/trailmap/issues", close),
        ("map", "/notes", resolve),
        ("shopping_admin", "/orders?status=Pending", hold),
        ("shopping", "/search?q=kettle", buy),
    ]);
}

#[test]
fn a_decimal_comma_is_not_dropped_from_a_number() {
    play(&[
        ("shopping", "/search", &[("type [<<spinbutton 'Maximum price'>>] [19,95]", "max=19.95")]),
        ("shopping_admin", "/products/1", &[("type [<<spinbutton 'Stock'>>] [1,5]", "the stock as a whole number")]),
    ]);
}

#[test]
fn the_keyboard_enters_every_menu() {
    // The pointer stays off the menus, so that only the focus can open them.
    let from = |control: &str| format!("focus [<<{control}>>]");
    let menus = [
        ("shopping", "/", from("link 'Electronics'"), "link 'Headphones' focused"),
        ("shopping_admin", "/", from("button 'Reports'"), "link 'Sales' focused"),
        ("reddit", "/", from("button 'teal-heron'"), "link 'My profile' focused"),
        ("gitlab", "/", from("button 'Account'"), "link 'My profile' focused"),
        ("map", "/place/940", from("button 'Find nearby'"), "link 'Cafes' focused"),
    ];
    let steps = menus.each_ref().map(|(.., focus, entry)| [(focus.as_str(), ""), ("press [Tab]", *entry)]);
    play(&Vec::from_iter(menus.iter().zip(&steps).map(|((site, path, ..), steps)| (*site, *path, &steps[..]))));
}
