//! Scrolls, keys and clicks that real pages make hard, under WebArena's actions.

use super::{FULL, turns, turns_with};
use crate::support::{assert_has, pages};

fn lines(name: &str) -> String {
    (1..=20).map(|number| format!("<p style='height: 100px; margin: 0'>{name} {number}.</p>")).collect()
}

#[test]
fn a_scroll_moves_the_pane_under_the_pointer_or_else_the_main_content() {
    let page = format!(
        "<nav style='position: fixed; inset: 0 auto 0 0; width: 200px; overflow: auto'>{}</nav>\
         <main style='height: 100vh; margin-left: 200px; overflow: auto'>{}</main>",
        lines("Side"),
        lines("Main")
    );
    let actions = ["scroll [up]", "scroll [down]", "hover [<<StaticText 'Side 2.'>>]", "scroll [down]"];

    let turns = turns(&page, &actions);

    assert_has(&turns[1], &["scroll [up]. Nothing moved"]);
    assert!(turns[2].contains("Main 14.") && !turns[2].contains("Side 14."), "{}", turns[2]);
    assert!(turns[4].contains("Side 14.") && !turns[4].contains("Main 17."), "{}", turns[4]);
}

#[test]
fn a_scroll_moves_a_dialog_before_its_page_and_a_wide_table_sideways() {
    let dialog =
        format!("{}<div style='position: fixed; inset: 20%; overflow: auto'>{}</div>", lines("Page"), lines("Term"));
    let table = "<div style='overflow: auto'><table width=3000><tr><td width=1500>Near<td>Far</table></div>";

    let [_, down] = &turns(&dialog, &["scroll [down]"])[..] else { panic!() };
    let [before, right] = &turns_with(FULL, pages(&[("/", table)]), &["scroll [right]"])[..] else { panic!() };

    assert_has(down, &["Page 1.", "Term 10."]);
    assert!(!before.contains("Far") && right.contains("Far"), "{right}");
}

#[test]
fn each_character_is_a_keystroke_and_clearing_leaks_none() {
    let page = "<input aria-label=Card value=9 onkeydown='value = (value + event.key).replace(/(\\d\\d)(\\d)/, `$1-$2`); return false'>\
                <input aria-label=Shell onkeydown='out.textContent += event.key + event.keyCode'><p id=out></p>\
                <textarea aria-label=Long oninput='document.title = value.length + value.slice(-8)'></textarea>\
                <div contenteditable role=textbox aria-label=Rich>old</div>";
    let long = format!("type [<<textbox 'Long'>>] [{}\nThe end.] [0]", "word ".repeat(4000));
    let actions = [
        "type [<<textbox 'Card'>>] [1234] [0]",
        "type [<<textbox 'Shell'>>] [ls?] [0]",
        &long,
        "type [<<textbox 'Rich'>>] [new] [0]",
    ];

    let turns = turns(page, &actions);

    assert_has(&turns[4], &["value: '12-34'", "'l76s83?191'", "'Rich' value: 'new'"]);
    assert_has(&turns[4], &["(current): 20009The end."]);
}

#[test]
fn a_field_that_is_drawn_anew_on_every_input_gets_all_the_text() {
    let page = "<div id=app></div><script>const draw = (text) => app.innerHTML =\
                `<p><input aria-label=Find value='${text}' oninput='draw(value)' onkeydown='event.key == \"Enter\" && (document.title = value)'>`; draw('old')</script>";

    assert_has(&turns(page, &["type [<<textbox>>] [Open Sans]"])[1], &["(current): Open Sans\n"]);
}

#[test]
fn a_click_that_is_covered_disabled_or_ignored_says_so() {
    let page = "<style>.at { position: absolute; left: 0; width: 100px; height: 30px }</style>\
                <button class=at style='top: 0'>Under</button><button class=at style='top: 0' onclick='this.remove()'>Over</button>\
                <button class=at style='top: 50px'>Veiled</button><div class='at veil' style='top: 50px'></div>\
                <button class=at style='top: 100px' onclick='textContent = `Reached`'>Peeping</button><div class=at style='top: 110px'></div>\
                <button class=at style='top: 150px' disabled>Off</button><button class=at style='top: 200px'>Idle</button>\
                <button class=at style='top: 250px' onclick='style.color = `red`'>Paint</button>";
    let names = ["Under", "Veiled", "Peeping", "Off", "Idle", "Paint"];
    let actions = names.map(|name| format!("click [<<button '{name}'>>]"));

    let turns = turns(page, &actions.each_ref().map(String::as_str));

    assert_has(
        &turns[1],
        &["failed. The element [2] is covered by another element (button 'Over')", "[3] button 'Over'"],
    );
    assert_has(&turns[2], &["covered by another element (div 'at veil'), so the pointer landed on that"]);
    assert_has(&turns[3], &["button 'Reached'"]);
    assert_has(&turns[4], &["failed. The element [6] is disabled."]);
    assert_has(&turns[5], &["on button 'Idle'. Nothing on the page changed."]);
    assert!(turns[6].trim_end().ends_with("on button 'Paint'"), "{}", turns[6]);
}

#[test]
fn a_growing_selection_and_a_scroll_over_blank_space_are_no_loop() {
    let page = "<input aria-label=Word value=abcdefgh autofocus><div style='height: 5000px'></div>";

    let turns = turns(
        page,
        &[["press [Shift+ArrowRight]"; 4].as_slice(), &["type [2] [x] [0]"], &["scroll [down]"; 5]].concat(),
    );

    assert!(turns.len() == 11 && !turns.concat().contains("Nothing"), "{turns:?}");
}

#[test]
fn a_control_in_a_frame_that_is_out_of_view_or_of_another_origin_is_reached() {
    let inner = "<p style='height: 300px'></p><input aria-label=Inner value=old>";
    let page = "<p style='height: 385px'></p><iframe src=/inner sandbox=allow-scripts height=400 style='padding: 9px'></iframe>";

    let turns =
        turns_with("", pages(&[("/", page), ("/inner", inner)]), &["scroll [down]", "type [<<textbox>>] [new] [0]"]);

    assert_has(&turns[2], &["'Inner' value: 'new'"]);
}

#[test]
fn an_icon_that_loads_another_picture_under_the_pointer_gets_its_click() {
    let page = "<style>span { content: url(/icon.svg); height: 20px } span:hover { content: url(/icon.svg?hover) }</style>\
                <span role=button onclick='document.title = `Liked`'></span>";
    let icon = async || {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        ([("content-type", "image/svg+xml")], "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'/>")
    };
    let routes = pages(&[("/", page)]).route("/icon.svg", axum::routing::get(icon));

    assert_has(&turns_with("", routes, &["click [<<button>>]"])[1], &["(current): Liked"]);
}
