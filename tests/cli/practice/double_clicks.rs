//! A double click does one thing.

use super::walk::play;

#[test]
fn a_double_click_acts_once() {
    let cart = [
        ("double_click [<<button 'Add to cart'>>]", "Quantity 1 at $36.25"),
        ("double_click [<<button 'Remove'>>]", "Removed Quillo & Quantity 2 at"),
    ];
    let order = [
        ("fill [<<textbox 'New comment'>>] [Wait]", ""),
        ("double_click [<<button 'Add comment'>>]", "The comment was added."),
        ("goto [/-/changes]", "comment: wait & !(again)"),
    ];
    let forum = [
        ("double_click [<<button 'Subscribe to f/breadbaking'>>]", "You have subscribed to f/breadbaking."),
        ("goto [/-/changes]", "'+ subscribed to f/breadbaking'"),
        ("goto [/]", ""),
        ("double_click [<<button 'Upvote'>>]", "pressed: true"),
    ];
    let issue = [
        ("fill [<<textbox 'Title'>>] [Once]", ""),
        ("double_click [<<checkbox 'urgent'>>]", ""),
        ("double_click [<<button 'Create issue'>>]", "The issue was created. & Labels: urgent"),
        ("goto [/teal-heron/trailmap/issues/new]", ""),
        ("type [<<textbox 'Title'>>] [Once] [0]", ""),
        ("type_text [\n\n]", "The issue was created."),
        ("goto [/teal-heron/trailmap/issues?q=Once]", "'2 open issues"),
    ];
    let note = [
        ("fill [<<textbox 'Your note'>>] [Shut]", ""),
        ("double_click [<<button 'Add note'>>]", "Your note was added."),
        ("goto [/-/changes]", "[shut] is open & !(again)"),
    ];
    play(&[
        ("shopping", "/product/193", &cart),
        ("shopping_admin", "/orders/7317", &order),
        ("reddit", "/forums", &forum),
        ("gitlab", "/teal-heron/trailmap/issues/new", &issue),
        ("map", "/place/940/note", &note),
    ]);
}
