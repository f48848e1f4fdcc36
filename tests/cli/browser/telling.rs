//! What an agent is told beside the page: the browser's own messages, what a scroll did, and where a site is.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, Redirect};
use axum::routing::get;

use super::{FULL, turns_with};
use crate::support::{assert_has, pages};

const PUBLISHED: &str = "[browser]\nactions = 'webarena'\nobservation = 'webarena'";

#[test]
fn the_browsers_message_about_a_field_is_passed_on_and_a_silent_check_has_none() {
    let form = "<form><label>Code <input oninput='setCustomValidity(value.length < 9 ? `Use nine letters or more` : ``); checkValidity()'></label>\
                <button>Send</button></form>";
    let page = format!(
        "{form}<iframe sandbox='allow-scripts allow-forms' src=/framed></iframe><div><template id=inner>\
         <form><input required name=deep><button>Deep</button></form></template></div>\
         <form><input required oninvalid='return false'><button>Own</button></form>\
         <script>inner.parentNode.attachShadow({{ mode: 'closed' }}).append(inner.content)</script>"
    );
    let routes =
        pages(&[("/", &page), ("/framed", "<form><input required aria-label=Town><button>Far</button></form>")]);
    let clicks = ["Send", "Far", "Deep", "Own"].map(|name| format!("click [<<button '{name}'>>]"));
    let actions = [&["type [<<textbox 'Code'>>] [short] [0]"], &clicks.each_ref().map(String::as_str)[..]].concat();

    let turns = turns_with(PUBLISHED, routes, &actions);

    assert_has(&turns[2], &["The browser says of the field 'Code': 'Use nine letters or more'"]);
    assert_has(&turns[3], &["the field 'Town': 'Please fill"]);
    assert_has(&turns[4], &["the field 'deep': 'Please fill"]);
    assert!([1, 5].iter().all(|turn| !turns[*turn].contains("The browser says")), "{turns:#?}");
}

#[test]
fn a_page_that_cannot_be_loaded_is_named_with_the_reason() {
    let routes = pages(&[("/", "<a href=/round>Round</a>")])
        .route("/round", get(async || Redirect::to("/round")))
        .route("/bare", get(async || StatusCode::FORBIDDEN));

    let turns =
        turns_with(PUBLISHED, routes, &["click [<<link>>]", "goto [http://app.test/bare]", "goto [http://app.test/]"]);

    assert_has(&turns[1], &["could not load http://app.test/round", "TOO_MANY_REDIRECTS"]);
    assert_has(&turns[2], &["could not load http://app.test/bare", "status 403"]);
    assert!(!turns[3].contains("could not load"), "{}", turns[3]);
}

#[test]
fn a_feed_loads_on_a_scroll_wherever_the_pointer_is_until_it_has_no_more() {
    for (style, listener) in [("", "window"), ("overflow:hidden", "feed"), ("overflow:auto", "feed")] {
        let page = format!(
            "<button>Menu</button><div id=feed style='height:600px;{style}'></div><script>let count = 0;\
             {listener}.addEventListener('wheel', ({{ deltaY }}) => deltaY > 0 && count < 2 && fetch('/').then(() => feed.append(`Post ${{++count}}. `)))</script>"
        );
        let actions = ["hover [<<button>>]", "scroll [down]", "scroll [down]", "scroll [down]"];

        let turns = turns_with(PUBLISHED, pages(&[("/", &page)]), &actions);

        assert!(turns[2].contains("Post 1.") && !turns[2].contains("Post 2."), "{}", turns[2]);
        assert!(turns[3].contains("Post 2.") && !turns[3].contains("Nothing moved"), "{}", turns[3]);
        assert_has(&turns[4], &["Nothing moved"]);
    }
}

#[test]
fn a_scroll_names_what_moved_except_under_webarenas_own_observation_and_actions() {
    let page = "<nav aria-label=Folders style='position:fixed;width:200px;height:200px;overflow:auto'><button style='height:900px'>In</button></nav>\
                <p style='height:3000px'></p>";
    let actions = ["scroll [down]", "hover [<<button>>]", "scroll [down]"];

    let [full, published] = [FULL, PUBLISHED].map(|config| turns_with(config, pages(&[("/", page)]), &actions));

    assert_has(&full[1], &["The page moved."]);
    assert_has(&full[3], &["The pane 'Folders' moved."]);
    assert!(published.iter().all(|turn| !turn.contains(" moved.")), "{published:#?}");
}

#[test]
fn a_sites_address_is_its_alias_with_no_scheme_and_inside_another_address() {
    let home = async |headers: HeaderMap| {
        let host = headers["host"].to_str().unwrap();
        let encoded = format!("http://{host}/next").replace(':', "%3A").replace('/', "%2F");
        Html(format!("<title>At {host}</title><p>Visit {host}/blog or ws://{host}.<p>/go?to={encoded}<p>Not 9{host}"))
    };
    let go = "<body><script>document.body.append(`Local: ${new URLSearchParams(location.search).get('to') === `${origin}/next`}`)</script>";
    let routes = pages(&[("/go", go)]).route("/", get(home));
    let address = "/go?to=http%3A%2F%2Fapp.test%2Fnext";

    let turns = turns_with(PUBLISHED, routes, &[&format!("goto [http://app.test{address}]")]);

    assert_has(&turns[0], &["At app.test", "Visit app.test/blog or ws://app.test.", address, "Not 9127.0.0.1:"]);
    assert_has(&turns[1], &["Local: true", &format!("URL: http://app.test{address}")]);
}
