//! What only resembles a match gives no match, a choice, or a refusal.

use super::walk::play;

#[test]
fn a_search_finds_whole_words_and_numbers() {
    let search = |text: &str| format!("type [<<searchbox 'Search>>] [{text}]");
    let issues = |text: &str| format!("type [<<searchbox 'Search issues'>>] [{text}]");
    let notes = [("type [<<searchbox 'Place, author or text'>>] [Note 8]", "1 note,")];
    let members = [
        ("click [<<button 'Invite member'>>]", ""),
        ("type [<<textbox 'Username'>>] [umber wom] [0]", "@umber-wombat"),
    ];
    play(&[
        ("shopping", "/", &[(&search("kett"), "No products match."), (&search("kettle"), "!No products match.")]),
        ("shopping_admin", "/orders", &[(&search("#731"), "'0 records found"), (&search("#7317"), "'1 record found")]),
        ("reddit", "/", &[(&search("C++"), "found 0 posts"), (&search("sourdough!"), "!found 0 posts")]),
        ("gitlab", "/teal-heron/trailmap/issues/all", &[(&issues("#1"), "'1 issue' & !#10")]),
        ("gitlab", "/teal-heron/trailmap/members", &members),
        ("map", "/", &[(&search("15 Furze Street"), "'0 places"), (&search("158 Furze Street"), "'1 place")]),
        ("map", "/notes", &notes),
    ]);
}

#[test]
fn directions_start_only_at_a_place_that_was_named() {
    let steps = [
        ("type [<<textbox 'From'>>] [15 Furze Street]", "No place matches & !/route/"),
        ("type [<<textbox 'From'>>] [158 Furze Street]", "Arrive at Gilded Bean"),
        ("type [<<textbox 'From'>>] [Little Plum]", "Which start do you mean? & !/route/"),
        ("click [<<link 'Little Salted Plum>>]", "Little Salted Plum to Gilded Bean"),
        ("goto [/directions?from=Salted+Plum&to=Gilded+Bean&mode=walk]", "no way to travel by & !/route/"),
    ];
    play(&[("map", "/directions?to=Gilded+Bean", &steps)]);
}

#[test]
fn a_year_of_two_digits_is_refused() {
    let issue = [
        ("fill [<<textbox 'Title'>>] [Soon]", ""),
        ("focus [<<Date 'Due date'>>]", ""),
        ("type_text [06/25/25]", ""),
        ("click [<<button 'Create issue'>>]", "with a four-digit year"),
    ];
    let report = [("type [<<Date 'From'>>] [0025-06-01]", "with a four-digit year")];
    play(&[
        ("gitlab", "/teal-heron/trailmap/issues/new", &issue),
        ("shopping_admin", "/reports/sales?to=2025-06-16", &report),
        ("shopping_admin", "/reports/best-sellers?to=2025-06-16", &report),
        ("shopping_admin", "/orders", &[("type [<<Date 'Date from'>>] [0025-06-01]", "that filter was ignored")]),
    ]);
}

#[test]
fn a_number_field_drops_nothing_that_was_typed() {
    let price = |text: &str| format!("type [<<spinbutton 'Maximum price'>>] [{text}]");
    let stock = |text: &str| format!("type [<<spinbutton 'Stock'>>] [{text}]");
    let (no_amount, no_count) = ("must be an amount", "the stock as a whole number");
    let prices = [
        (&*price("19,95"), "max=19.95"),
        (&price("$40"), "max=40"),
        (&price("50-60"), no_amount),
        (&price("1.2.3"), no_amount),
    ];
    play(&[
        ("shopping", "/search", &prices),
        ("shopping", "/cart", &[("type [<<spinbutton 'Quantity'>>] [1/2]", "not “1/2”")]),
        ("shopping_admin", "/products/1", &[(&stock("1,5"), no_count), (&stock("5k"), no_count)]),
    ]);
}
