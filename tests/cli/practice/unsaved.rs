//! Input is saved, or the next page says that it was not.

use super::walk::play;

#[test]
fn input_beside_the_form_that_was_sent_is_named_as_not_saved() {
    let cart = [
        ("type [<<spinbutton 'Quantity' value: '2'>>] [7] [0]", ""),
        ("type [<<spinbutton 'Quantity' value: '1'>>] [3] [0]", ""),
        ("click [<<button 'Update'>>]", "Quantity 3 at & Quantity 2 at & Not saved: Quantity of & “7”. & !“3”"),
        ("type [<<spinbutton 'Quantity' value: '3'>>] [4] [0]", ""),
        ("click [<<link 'Check out'>>]", "Not saved: Quantity of Quillo Watercolour Box “4”."),
        ("click [<<link 'Cart'>>]", "!Not saved"),
    ];
    let post = [
        ("type [<<textbox 'Your comment'>>] [<b>Hi</b>] [0]", ""),
        ("click [<<button 'Save'>>]", "Added to your saved posts. & Not saved: Your comment “<b>Hi</b>”."),
        ("type [<<textbox 'Your comment'>>] [Hi] [0]", ""),
        ("click [<<button 'Post comment'>>]", "has been posted & !Not saved"),
        // A refused form keeps its input, until another form is sent.
        ("type [<<textbox 'Your comment'>>] [Hi] [0]", ""),
        ("click [<<button 'Post comment'>>]", "already posted & !Not saved"),
        ("click [<<button 'Unsave'>>]", "Removed from your saved posts. & Not saved: Your comment “Hi”."),
    ];
    let order = [
        ("type [<<textbox 'New comment'>>] [Wait] [0]", ""),
        ("click [<<link 'Edit address'>>]", "Not saved: New comment “Wait”."),
        ("type [<<textbox 'City'>>] [Eskerby]", "The delivery address was saved. & !Not saved"),
    ];
    let issue = [
        ("click [<<checkbox 'urgent'>>]", ""),
        ("click [<<link 'Members'>>]", "Not saved: urgent “on”."),
        ("click [<<link 'Issues'>>]", ""),
        ("click [<<link 'Crash in the export command on empty input'>>]", ""),
        ("type [<<textbox 'Add a comment'>>] [Fixed] [0]", ""),
        ("click [<<button 'Close issue'>>]", "Your comment was added. & !Not saved"),
    ];
    let lists = [
        ("type [<<textbox 'New list'>>] [Walks] [0]", ""),
        ("click [<<button 'Delete list>>]", ""),
        ("click [<<button 'OK'>>]", "Deleted the list & Not saved: New list “Walks”."),
    ];
    play(&[
        ("shopping", "/cart", &cart),
        ("reddit", "/f/baking/1103", &post),
        ("shopping_admin", "/orders/7317", &order),
        ("gitlab", "/teal-heron/trailmap/issues/new", &issue),
        ("map", "/saved", &lists),
    ]);
}

#[test]
fn a_form_sent_while_signed_out_is_said_to_have_changed_nothing() {
    const SIGNED_OUT: &str = "Nothing was changed, as you were signed out.";
    let cases = [
        ("shopping", "/product/193", "type [<<spinbutton 'Quantity'>>] [3]", "Quantity “3”", "teal.heron", "basket-42"),
        ("shopping_admin", "/products/1", "type [<<textbox 'Price'>>] [5]", "Price “5”", "admin", "practice"),
        ("reddit", "/", "click [<<button 'Upvote'>>]", "", "teal-heron", "practice"),
        ("gitlab", "/profile", "type [<<textbox 'Status'>>] [Away]", "Status “Away”", "teal-heron", "practice"),
        ("map", "/place/940", "click [<<button 'Set as home'>>]", "", "teal-heron", "compass-rose"),
    ];
    for (site, path, send, lost, user, password) in cases {
        let steps = [
            ("new_tab", ""),
            (&*format!("goto [http://{}.test/logout]", site.replace('_', "-")), "Sign in to"),
            ("tab_focus [0]", ""),
            (send, &*format!("{SIGNED_OUT} & {lost}")),
            (&*format!("type [<<textbox 'User name'>>] [{user}] [0]"), ""),
            (&*format!("type [<<textbox 'Password'>>] [{password}]"), &*format!("{SIGNED_OUT} & !/login & !Not saved")),
        ];
        play(&[(site, path, &steps)]);
    }
}
