//! What the observation keeps of a page.

use super::{COMPACT, FULL, turns, turns_with};
use crate::support::{assert_has, pages};

#[test]
fn a_control_with_no_text_has_an_id_and_a_hint() {
    let page = "<style>span, div { display: inline-block; width: 20px; height: 20px } .knob { cursor: grab }</style><p>Before</p>\
                <span class='icon trash' onclick='out.textContent = `Deleted`'></span><div tabindex=0 style='background-color: red'></div>\
                <span class=knob></span><span title=Archive data-action=keep></span><span class=plain></span>\
                <span class=secret style='visibility: hidden' onclick=';'></span><button><img src=/pencil.svg width=9 height=9 alt=''></button>\
                <label style='cursor: pointer'><input type=checkbox hidden><span class=switch></span></label><p id=out>After</p>";
    let routes = || pages(&[("/", page)]);

    let full = turns_with(FULL, routes(), &["click [<<clickable 'icon trash'>>]", "click [8]"]);
    let compact = turns_with(COMPACT, routes(), &["click [1]"]);

    let lines = "'Before'\n\t[3] clickable 'icon trash'\n\t[4] clickable 'red'\n\t[5] clickable 'knob'\n\t[6] clickable 'Archive'\n\
                 \t[7] button '' hint: pencil\n\t[8] clickable 'switch' checked: false\n\t[9] StaticText 'After'";
    assert_has(&full[0], &[lines]);
    assert_has(&full[2], &["Deleted", "'switch' checked: true"]);
    assert_has(&compact[1], &["[1] clickable icon trash\n[2] clickable red", "[5] button (hint: pencil)", "Deleted"]);
    assert!(!turns(page, &[])[0].contains("trash"), "WebArena's own observation and actions stay as they were");
}

#[test]
fn only_a_nodes_repeat_of_its_own_label_is_dropped() {
    let page = "<title>Inbox</title><p>Find the email by Helena</p><div>Helena</div><div>Helena</div><a href=/>Open <b>it</b></a>\
                <label><input> Seen</label><table border><tr><td>Due<td>Account <span onclick=';'>Sales</span></table>";

    let seen = &turns(page, &[])[0];

    let count = |text: &str| seen.matches(&format!("StaticText '{text}'")).count();
    assert_eq!(["Helena", "Open", "it", "Seen", "Due", "Sales"].map(count), [2, 0, 0, 0, 0, 1], "{seen}");
}

#[test]
fn the_compact_form_keeps_a_disabled_fields_role_and_a_control_inside_another() {
    let page = "<textarea aria-label=Note disabled>Fixed</textarea><p onclick=';'><span><b>Far</b></span></p>\
                <table border><tr style='cursor: pointer'><td>Mail<td><span data-star=1>★</span></table>";

    let seen = &turns_with(COMPACT, pages(&[("/", page)]), &[])[0];

    assert_has(seen, &["[1] textbox Note = 'Fixed' (disabled)", "[2] Far", "] ★"]);
}

#[test]
fn under_the_full_set_the_page_behind_a_dialog_is_left_out() {
    let page = "<button>Behind</button><div style='position: fixed; inset: 0; background: #0008' onclick='this.remove(); box.remove()'></div>\
                <div id=box style='position: fixed; inset: 40%; background: white'><button>In front</button></div>";

    let turns = turns_with(FULL, pages(&[("/", page)]), &["click_at [5,700]"]);

    assert!(turns[0].contains("In front") && !turns[0].contains("Behind"), "{}", turns[0]);
    assert_has(&turns[1], &["button 'Behind'"]);
}
