//! What the official sites do that would spoil a run, and how a run meets it.

use serde_json::{Value, json};

use super::{official, quitter};
use crate::support::steps::{click, goto, see};
use crate::support::{Scratch, Server, StandIns, assert_has};

fn scratch(sites: &StandIns, config: &str, tasks: &[Value]) -> Scratch {
    let scratch = sites.scratch();
    scratch.write("coact.toml", config);
    scratch.write("tasks.json", json!(tasks).to_string());
    scratch.write_script("reset", &sites.reset_script());
    scratch
}

/// Four of WebArena's tasks that post, one more than the forum allows in an hour.
fn posting() -> Vec<Value> {
    (600..604).map(|id| official(id, &[goto("__REDDIT__/submit"), click("button", "Create submission")])).collect()
}

#[test]
fn a_wrong_check_page_for_the_admin_fails_and_the_built_in_one_passes() {
    let sites = StandIns::start();
    let wrong = "[sites.shopping_admin.login]\ncheck_page = '/dashboard'\ncheck_text = 'Dashboard'";
    let run = |config| scratch(&sites, config, &[official(0, &[])]).run("coact.toml --agents noop");

    run(wrong).is_refused_for(&["login to shopping_admin", "/admin/dashboard answered with status 404"]);
    run("").exits(0);
}

#[test]
fn what_a_site_lacks_stops_doctor_and_a_run_before_any_episode() {
    let (sites, model) = (StandIns::as_shipped(), quitter());
    let mut buying = official(436, &[]);
    let check = json!({ "url": "func:shopping_get_latest_order_url()", "locator": "", "required_contents": { "exact_match": "" } });
    buying["eval"] = json!({ "eval_types": ["program_html"], "program_html": [check] });
    let lost = format!("{}/wiki/Landing", sites.url("tiles"));
    let cases = [
        (scratch(&sites, "", &[official(0, &[])]), ["system_account", "password_is_forced 0"]),
        (scratch(&sites, "", &posting()), ["only 3 times an hour", "posting_limit_lifted"]),
        (
            scratch(&sites, "[sites.shopping_admin.login]\npassword = 'other'", &[buying]),
            ["cannot read the orders", "401 Unauthorized"],
        ),
        (scratch(&sites, "", &[official(97, &[])]).env("WIKIPEDIA", &lost), ["wikipedia has no page", "Kiwix_guy"]),
    ];

    for (scratch, words) in cases {
        assert_has(&scratch.coact("doctor coact.toml --tasks tasks.json --agents noop").exits(2).stdout, &words);
        scratch.run(&format!("coact.toml --agents react {}", model.flags())).is_refused_for(&words);
    }

    assert!(model.turns().iter().all(|turn| !turn.contains("Do job")));
}

#[test]
fn the_shops_admin_is_needed_for_the_helpers_that_call_its_api_and_for_no_others() {
    let sites = StandIns::as_shipped();
    let doctor = |eval: Value| {
        let mut task = official(436, &[]);
        task["eval"] = eval;
        let scratch = scratch(&sites, "[sites.shopping_admin.login]\npassword = 'other'", &[task]);
        scratch.coact("doctor coact.toml --tasks tasks.json --agents noop")
    };
    let price = json!({ "url": "last", "locator": "func:shopping_get_product_price(__page__)", "required_contents": { "exact_match": "1" } });
    let picture = json!({ "eval_image_url": "func:shopping_get_latest_order_url()", "eval_image_class": "img", "eval_fuzzy_image_match": "__SHOPPING__/a.png" });

    doctor(json!({ "eval_types": ["program_html"], "program_html": [price] })).exits(0);
    let refused = doctor(json!({ "eval_types": ["page_image_query"], "page_image_query": [picture] })).exits(2);
    assert_has(&refused.stdout, &["cannot read the orders"]);
}

#[test]
fn a_post_that_the_forums_limit_refuses_is_an_error_and_a_reset_lifts_the_limit() {
    let sites = StandIns::as_shipped();
    let limited = scratch(&sites, "[sites.reddit]\nposting_limit_lifted = true", &posting());
    let lifted = scratch(&sites, "[sites.reddit]\nreset = ['./reset', 'reddit']", &posting());

    limited.run("coact.toml --agents oracle").exits(3);
    lifted.run("coact.toml --agents oracle").exits(0);

    assert_eq!(limited.column("status"), ["success", "success", "success", "error"]);
    assert_has(&limited.column("reason")[3], &["posting limit"]);
    assert_eq!(lifted.column("status"), ["success"; 4]);
}

#[test]
fn an_admin_task_does_not_meet_the_filter_in_an_earlier_ones_session() {
    let (sites, terms) = (StandIns::start(), "__SHOPPING_ADMIN__/search/term/index");
    let steps =
        [goto(terms), see("Filter: none"), goto(&format!("{terms}?filter=bag")), goto(terms), see("Filter: bag")];
    let scratch = scratch(&sites, "", &[official(0, &steps), official(1, &steps)]);

    scratch.run("coact.toml --agents oracle").exits(0);

    assert_eq!(scratch.column("status"), ["success"; 2]);
}

#[test]
fn the_filter_and_the_order_that_one_agent_chose_while_reading_do_not_reach_the_next() {
    let (sites, issues) = (StandIns::start(), "__GITLAB__/byteblaze/dotfiles/-/issues");
    let tasks = [
        official(0, &[goto("__SHOPPING_ADMIN__/sales/order/"), see("Filter: none"), click("button", "Apply Filters")]),
        official(44, &[goto(issues), see("Sorted by: none"), goto(&format!("{issues}?sort=title"))]),
    ];
    let run = |setting: &str| {
        let table = |site| format!("[sites.{site}]\nreset = ['./reset', '{site}']\n{setting}\n");
        let scratch = scratch(&sites, &["shopping_admin", "gitlab"].map(table).concat(), &tasks);
        scratch.run("coact.toml --agents oracle --trials 2").exits(0);
        (scratch.column("status"), scratch.column("exposed"))
    };

    let (apart, together) = (run(""), run("readers_share = true"));

    assert_eq!(apart.0, ["success"; 4]);
    assert_eq!(apart.1, ["false"; 4]);
    // The filter is sent in a form, which counts as a change. The order is only in an address.
    assert_eq!(together.0, ["success", "success", "success", "failure"]);
}

#[test]
fn a_tasks_second_site_is_reached_by_its_alias_or_from_the_homepage_and_is_logged_in() {
    let sites = StandIns::start();
    let directions = goto("http://openstreetmap.org/directions?engine=fossgis_osrm_car&route=1");
    let through_homepage = [goto("http://homepage.com"), click("link", "Merchant Admin Portal")];
    let tasks = [
        official(97, &[goto("http://wikipedia.org/wiki/Maine"), see("/A/Maine"), directions, see("Distance: 1km")]),
        official(671, &[goto("http://reddit.com/user/MarvelsGrantMan136"), see("Whitelisted")]),
        official(681, &[goto("http://gitlab.com/-/profile"), see("/-/profile")]),
        official(
            759,
            &[through_homepage.as_slice(), &[see("/admin/dashboard/"), goto("http://luma.com/a.html")]].concat(),
        ),
    ];
    let scratch = scratch(&sites, "", &tasks).env("HOMEPAGE", sites.url("homepage"));

    scratch.run(&format!("coact.toml --agents oracle {}", sites.allow_flag())).exits(0);

    assert_eq!(scratch.column("status"), ["success"; 4], "{:?}", scratch.column("reason"));
    assert_eq!(scratch.trace(759, "oracle")["turns"][3]["url"], "http://luma.com/a.html");
    assert_has(
        scratch.trace(759, "oracle")["objective"].as_str().unwrap(),
        &["http://luma.com/admin is the admin portal"],
    );
    assert_eq!(sites.missed(), [""; 0]);
    assert!(!sites.served("tiles").is_empty());
}

#[test]
fn doctor_names_the_maps_host_for_routes_which_its_first_page_never_asks() {
    let sites = StandIns::start();
    let scratch = scratch(&sites, "", &[official(7, &[])]);
    let doctor = |flags: String| scratch.coact(&format!("doctor --tasks tasks.json --agents noop {flags}")).stdout;

    let (with_tiles, with_both) = (doctor(format!("--allow {}", sites.url("tiles"))), doctor(sites.allow_flag()));

    assert_has(&with_tiles, &["warn  on map", sites.url("routes").trim_start_matches("http://")]);
    assert!(with_both.contains("ok    plan") && !with_both.contains("warn"), "{with_both}");
}

#[test]
fn a_homepage_that_nothing_serves_is_left_out() {
    let sites = StandIns::start();
    let scratch = scratch(&sites, "", &[official(44, &[])]).env("HOMEPAGE", &Server::stopped());

    let found = scratch.coact("doctor --tasks tasks.json --agents oracle").exits(0).stdout;
    let noted = scratch.run("--agents oracle").exits(0).stderr;

    assert_has(&found, &["warn  agents get no homepage, as the site homepage does not answer"]);
    assert_has(&noted, &["agents get no homepage"]);
    assert_eq!(scratch.column("status"), ["success"]);
}
