//! What the sites show an agent that goes back or uses the keyboard.

use super::walk::{Step, play};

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
        ("go_back", "textbox 'Add a comment' & !value: 'Fixed'"),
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
        ("go_back", "Total: $185.49"),
        ("click [<<radio 'Express>>]", "Total: $200.44"),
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
fn going_back_does_not_restore_old_choices() {
    let product = [
        ("click [<<link 'Products'>>]", ""),
        ("goto [/products/1]", ""),
        ("click [<<option 'Disabled'>>]", ""),
        ("click [<<button 'Save product'>>]", "The product was saved."),
        ("go_back", ""),
        ("go_back", ""),
        ("go_back", "'Status' value: 'Disabled'"),
        ("type [<<textbox 'Price'>>] [5]", "The product was saved. & 'Status' value: 'Disabled'"),
    ];
    let review = [
        ("click [<<radio '2 stars'>>]", ""),
        ("type [<<textbox 'Your review'>>] [Poor] [0]", ""),
        ("click [<<link 'Cart'>>]", ""),
        ("go_back", "!value: 'Poor'"),
        ("click [<<button 'Submit review'>>]", "Choose a rating."),
    ];
    let settings = [
        ("click [<<checkbox 'Send me>>]", ""),
        ("type [<<textbox 'Biography'>>] [Baker] [0]", ""),
        ("click [<<link 'Forums'>>]", ""),
        ("go_back", ""),
        ("click [<<button 'Save changes'>>]", "has been updated"),
        ("goto [/-/changes]", "!biography: & !digest:"),
    ];
    let sorted = [
        ("click [<<option 'Name'>>]", ""),
        ("click [<<link 'My issues'>>]", ""),
        ("go_back", "'Sort by' value: 'Most stars'"),
    ];
    let trip = [
        ("click [<<option 'Bike'>>]", ""),
        ("click [<<link 'Map notes'>>]", ""),
        ("go_back", "'Travel by' value: 'Car'"),
    ];
    play(&[
        ("shopping_admin", "/products/1", &product),
        ("shopping", "/review/193", &review),
        ("reddit", "/settings", &settings),
        ("gitlab", "/explore", &sorted),
        ("map", "/directions", &trip),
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
