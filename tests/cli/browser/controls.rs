//! Every control has one id and one mark, and nothing that a person would see of a page is hidden from an agent.

use super::{COMPACT, FULL, turns_with};
use crate::support::{Scratch, Server, assert_has, pages};

const WEBARENA: &str = "[browser]\nobservation = 'webarena'";

fn compact(page: &str, actions: &[&str]) -> Vec<String> {
    turns_with(COMPACT, pages(&[("/", page)]), actions)
}

#[test]
fn a_long_list_hides_nothing_after_it_and_each_of_its_options_can_be_chosen() {
    let options = String::from_iter((1..=480).map(|n| format!("<option>Time zone number {n}")));
    let page = format!("<select aria-label=Zone>{options}</select><button>Save</button>");
    let actions = ["type [<<combobox 'Zone'>>] [zone 479]", "type [<<combobox 'Zone'>>] [time zone number 479]"];
    for view in ["webarena", "compact", "page"] {
        let config = format!("[browser]\nobservation = '{view}'\nmax_observation_tokens = 1920");

        let turns =
            turns_with(&config, pages(&[("/", &page)]), &[&actions[..], &["click [<<combobox 'Zone'>>]"]].concat());

        turns.iter().for_each(|turn| assert_has(turn, &["Save", "more options"]));
        assert_has(&turns[0], &["(448 more options. Click the list, or type one into it.)"]);
        assert_has(&turns[1], &["no such option. It has 'Time zone number 479', "]);
        assert_has(&turns[2], &["'Time zone number 479'"]);
        assert!(!turns[2].contains("number 40") && turns[3].contains("number 40"), "{}", turns[3]);
    }
}

#[test]
fn an_open_list_shows_all_its_options_and_takes_a_click_on_one() {
    let options = String::from_iter((1..=480).map(|n| format!("<option>Zone {n}")));
    let page =
        format!("<select aria-label=Zone>{options}</select><button onclick='textContent = `Saved`'>Save</button>");

    let turns = compact(&page, &["click [1]", "click [<<option 'Zone 470'>>]", "click [<<button 'Save'>>]"]);

    assert_has(&turns[3], &["combobox Zone = 'Zone 470'", "Saved", "(447 more options."]);
}

#[test]
fn one_long_text_or_chart_hides_nothing_after_it() {
    let page = format!("<p style='font-size: 2px'>{}</p><button>Save</button>", "鬱".repeat(3000));

    assert_has(&compact(&page, &[])[0], &["鬱…", "button Save"]);
    let cell = "<i class='one-day-of-the-year level-of-activity-0 colour-of-the-theme' onclick=';' style='padding: 4px; float: left'></i>";
    let page = format!("{}<button>Save</button>", cell.repeat(390));
    assert_has(&compact(&page, &[])[0], &["more controls with no text)", "button Save"]);
}

#[test]
fn a_line_says_what_lies_beyond_the_window_except_in_the_published_form() {
    let hidden = "<a href=/ style='position: absolute; left: -9999px'>Skip</a>\
                  <nav style='position: fixed; left: 100%; width: 200px'>Drawer</nav>";
    let rows = "<div style='height: 690px'></div><div>Order 7<br><br><br>Cancelled</div>\
                <div style='height: 1000px'></div><button>Save</button>";
    let in_pane =
        format!("<body style='margin: 0; overflow: hidden'><main style='height: 100vh; overflow: auto'>{rows}</main>");
    for page in [format!("{hidden}{rows}"), in_pane] {
        let turns = compact(&page, &["scroll [down]", "scroll [down]"]);

        assert_has(
            &turns[0],
            &["\nOut of view: 2 screens below, from 'Cancelled' on, with buttons 'Save'\n", "Order 7"],
        );
        assert_has(&turns[2], &["\nOut of view: 1 screen above\n", "button Save"]);
        assert!(!turns_with(WEBARENA, pages(&[("/", &page)]), &[])[0].contains("Out of view"));
    }
    assert!(!compact(&format!("{hidden}<p style='height: 3000px'>All"), &[])[0].contains("Out of view"));
}

#[test]
fn a_title_a_state_and_true_limits_are_shown() {
    let page = "<button title=Delete>🗑</button><a href=/ title='About us'>Company</a>\
                <a href=/ title='Edit the title'>edit</a><a href=/ title='Edit the text'>edit</a>\
                <p><span class='tab active' onclick=';'>Open</span> <span class='tab inactive' onclick=';'>Closed</span>\
                <ul><li class=is-selected><a href=/>Read</a><li><a href=/ aria-current=page>Talk</a><li><a href=/>More</a></ul>\
                <input type=number aria-label=Free value=90><input type=number aria-label=Bound value=1 min=0 max=5>";

    let seen = &compact(page, &[])[0];

    assert_has(
        seen,
        &["🗑 (title: Delete) [2] Company [3] edit (title: Edit the title) [4] edit (title: Edit the text)"],
    );
    assert_has(seen, &["[5] Open (selected)\n[6] Closed [7] Read (selected) [8] Talk (selected) [9] More\n"]);
    assert_has(seen, &["Free = '90'\n", "Bound = '1' (valuemin: 0) (valuemax: 5)"]);
    let published = &turns_with(WEBARENA, pages(&[("/", page)]), &[])[0];
    assert_has(published, &["value: '90' required: False valuetext: 90", "valuemin: 0 valuemax: 5"]);
}

#[test]
fn a_control_has_one_id_whatever_it_is_made_of() {
    let page = "<p><input type=checkbox id=c1><label for=c1 class=lbl>Remind me</label>\
                <p><input type=checkbox id=c2 style='position: absolute; left: 900px; width: 1px; height: 1px'><label for=c2>Drawn</label>\
                <p><label><input type=checkbox hidden>Unseen</label>\
                <div style='cursor: pointer' onclick='out.textContent = `Opened`'><span>Ann</span> <span>Lunch</span> <span>At one?</span> <span>9:41</span></div>\
                <ul onclick='out.textContent += event.target.textContent'><li>First<li>Second</ul><p id=out></p>\
                <div role=toolbar tabindex=0><div role=menu tabindex=0 aria-label=Me style='cursor: pointer'><img title=Ann alt='' width=9 height=9></div></div>";

    let turns = compact(page, &["click [2]", "click [3]", "click [4]", "click [6]"]);

    let expected = "\n[1] checkbox Remind me\n[2] checkbox Drawn\n[3] Unseen\n[4] Ann | Lunch | At one? | 9:41\n[5] First\n[6] Second\n";
    assert_has(&turns[0], &[expected, "[7] menu Me"]);
    assert!(!turns[0].contains("[8]"), "{}", turns[0]);
    assert_has(&turns[4], &["Drawn (checked)", "Unseen (checked)", "OpenedSecond"]);
    assert!(!turns_with(FULL, pages(&[("/", page)]), &[])[0].contains("clickable"));
}

/// The pixels of `coact observe --screenshot`, in rows of 1280.
fn picture(page: &str, view: &str) -> Vec<[u8; 3]> {
    let (site, scratch) = (Server::start(pages(&[("/", page)])), Scratch::new());
    scratch.coact(&format!("observe {} --observation {view} --screenshot page.png", site.url)).exits(0);
    let file = std::io::BufReader::new(std::fs::File::open(scratch.path("page.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let samples = reader.next_frame(&mut bytes).unwrap().color_type.samples();
    bytes.chunks(samples).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}

#[test]
fn a_row_has_one_mark_which_covers_no_text() {
    let row = "<div style='cursor: pointer; padding: 3px'><span>Ann</span> <span>Lunch</span> <span>At one?</span> <span>9:41</span></div>";
    let page = format!("<body style='margin: 0; color: black'>Inbox of today{row}{row}");

    let [plain, marked] = ["screenshot", "marks"].map(|view| picture(&page, view));

    let changed = Vec::from_iter(plain.iter().zip(&marked).filter(|(before, after)| before != after));
    let colours = std::collections::HashSet::<_>::from_iter(changed.iter().map(|(_, after)| after));
    assert_eq!(colours.len(), 2, "one for each row");
    let covered = changed.iter().filter(|(before, _)| before[1] < 128).count();
    assert!(covered * 20 < plain.iter().filter(|pixel| pixel[1] < 128).count(), "{covered}");
}

#[test]
fn a_control_in_a_scaled_frame_has_an_id_and_a_mark_and_can_be_clicked() {
    let button = "<button style='position: absolute; left: 800px; top: 500px; width: 100px; height: 40px' onclick='textContent = `Done`'>Far</button>";
    let page = format!(
        "<body style='margin: 0'><iframe srcdoc=\"{button}\" style='width: 1000px; height: 600px; border: 0; transform: scale(.5); transform-origin: 0 0'></iframe>"
    );

    let turns = compact(&page, &["click [<<button 'Far'>>]"]);

    assert_has(&turns[1], &["button Done"]);
    let [plain, marked] = ["screenshot", "marks"].map(|view| picture(&page, view));
    let changed = Vec::from_iter((0..plain.len()).filter(|at| plain[*at] != marked[*at]));
    assert!(changed.contains(&(260 * 1280 + 451)), "the right side of its box");
    assert!(changed.iter().all(|at| (380..480).contains(&(at % 1280)) && (225..295).contains(&(at / 1280))));
}

#[test]
fn the_whole_page_observation_reads_a_page_just_below_the_limit() {
    let links = String::from_iter((0..190_000).map(|n| format!("<a href=/{n}>Link {n}</a> ")));

    let turns = turns_with("[browser]\nobservation = 'page'", pages(&[("/", &links)]), &[]);

    assert_has(&turns[0], &["[1] Link 0 ", "Link 900 ", "screens below", "are left out"]);
}
