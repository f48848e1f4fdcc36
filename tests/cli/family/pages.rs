//! Each kind of check on a page, from the start of an episode to its verdict.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use serde_json::{Value, json};

use super::{CHORE, LITE, PICTURES, answer, chore, lite, visual, with, write_visual};
use crate::support::stand_ins::classifieds::{RESET_TOKEN, photo};
use crate::support::steps::{goto, stop};
use crate::support::{Model, Scratch, StandIns, assert_has, reply};

pub(super) fn page(url: &str, locator: &str, required: Value) -> Value {
    json!({ "eval_types": ["program_html"], "program_html": [{ "url": url, "locator": locator, "required_contents": required }] })
}

pub(super) fn item(id: u32) -> String {
    format!("__CLASSIFIEDS__/index.php?page=item&id={id}")
}

fn pictures(checks: &[(&str, &str, Value)]) -> Value {
    let check = |(url, key, value): &(&str, &str, Value)| json!({ "eval_image_url": url, "eval_image_class": ".item-photos", *key: value });
    json!({ "eval_types": ["page_image_query"], "page_image_query": Value::from_iter(checks.iter().map(check)) })
}

/// It sees a cat in the picture of item 1 and in texts that have one, and refuses to look at nothing.
fn judge() -> Model {
    let cat = BASE64_STANDARD.encode(photo(1, 64, ImageFormat::Jpeg));
    Model::answering(move |request| match request.turn() {
        turn if turn.contains("<answer>") => {
            reply(if turn.contains("my cat</answer>") { "correct" } else { "incorrect" })
        }
        _ if !request.body.to_string().contains("data:image/jpeg;base64,") => StatusCode::BAD_REQUEST.into_response(),
        _ => reply(if request.body.to_string().contains(&cat) { "Yes." } else { "No, but it has eyes." }),
    })
}

#[track_caller]
fn assert_scores(scratch: &Scratch, expected: &[(String, [u8; 2])]) {
    for (side, rules) in ["reference", "strict"].into_iter().enumerate() {
        let scored = scratch.coact(&format!("score out --scoring {rules}")).exits(0).json_lines();
        for (id, scores) in expected {
            let row = scored.iter().find(|row| row["task_id"].to_string().trim_matches('"') == id).unwrap();
            assert_eq!(row["score"], scores[side], "{rules}: {row}");
            assert_eq!(row["recorded"], ["failure", "success"][usize::from(scores[side])], "{rules}: {row}");
        }
    }
}

#[test]
fn each_of_visualwebarenas_checks_passes_a_right_episode_and_fails_a_wrong_one() {
    let (sites, judge) = (StandIns::start(), judge());
    let scratch = sites.scratch();
    scratch.write(&format!("checkout/{PICTURES}/own.png"), photo(1, 96, ImageFormat::WebP));
    let helper = |call: &str, required: Value| page("last", &format!("func:{call}"), required);
    let (has, values) =
        (|text: &str| json!({ "must_include": [text] }), |bound: &str| json!({ "required_values": [bound] }));
    let price = "get_query_text(__page__, '.price')";
    let (like, asked) = ("eval_fuzzy_image_match", json!([{ "question": "Is this a cat? (yes/no)", "answer": "yes" }]));
    let (first, second) = (&*item(1), &*item(2));
    let (camera, tripod, shop) = ("__SHOPPING__/camera.html", "__SHOPPING__/tripod.html", "__SHOPPING__");
    let (order, thread, empty) =
        ("__SHOPPING__/sales/order/view/order_id/189/", "__REDDIT__/f/pics/7", "__REDDIT__/f/pics/8");
    let latest = "reddit_get_latest_comment_content_by_username(__page__, 'MarvelsGrantMan136')";
    let parent = "reddit_get_parent_comment_username_of_latest_comment_by_username(__page__, 'MarvelsGrantMan136')";
    // The page on which each passes, and one on which it fails.
    let pairs = [
        (json!({ "eval_types": ["url_match"], "reference_url": first }), first, second),
        (helper(price, has("100.00")), first, second),
        (helper(price, json!({ "must_exclude": ["200.00"] })), first, second),
        (
            page(
                "last",
                "lambda:(() => 0.5 + parseInt(document.querySelector('.price').outerText))()",
                values("< 150"),
            ),
            first,
            second,
        ),
        (
            pictures(&[(
                "last",
                like,
                json!("__CLASSIFIEDS__/oc-content/uploads/3/3.png |OR| __CLASSIFIEDS__/oc-content/uploads/1/1.png"),
            )]),
            first,
            second,
        ),
        (pictures(&[("last", like, json!(format!("{PICTURES}/own.png")))]), first, "__CLASSIFIEDS__"),
        (pictures(&[("last", "eval_vqa", asked)]), first, second),
        (helper("shopping_get_num_reviews(__page__)", values(">= 12")), camera, tripod),
        (helper("shopping_get_product_price(__page__)", values(">= 60")), tripod, shop),
        (
            helper("shopping_get_product_attributes(__page__, 'brand |OR| manufacturer')", has("Olympus")),
            camera,
            tripod,
        ),
        (helper("shopping_get_order_product_name_list(__page__)", has("Chopsticks")), order, shop),
        (helper(r#"shopping_get_order_product_quantity(__page__, "FORK |OR| STICKS")"#, values("== 12")), order, shop),
        (
            helper("shopping_get_order_product_option(__page__, 'STICKS', 'Size')", json!({ "exact_match": "Long" })),
            order,
            shop,
        ),
        (helper(latest, json!({ "fuzzy_match": "The cat is theirs." })), thread, empty),
        (helper(parent, json!({ "exact_match": "ann" })), thread, empty),
    ];
    let review = |sku: &str| helper(&format!("shopping_get_sku_latest_review_text('{sku}')"), has("By newer"));
    let photo_of_first = || json!("__CLASSIFIEDS__/oc-content/uploads/1/1.png");
    let wikipedia = "__WIKIPEDIA__/wikipedia_en_all_maxi_2022-05/A/User:The_other_Kiwix_guy/Landing";
    let others = [
        (review("LIKED"), shop, [1, 1]),
        (review("UNSEEN"), shop, [0, 0]),
        (json!({ "eval_types": ["url_match"], "reference_url": wikipedia }), "__WIKIPEDIA__", [1, 1]),
        // The mistakes of its evaluator.
        (helper("shopping_get_product_price(__page__)", values("< 700")), camera, [1, 0]),
        (helper(price, json!({ "must_include": ["100.00"], "must_exclude": ["$"] })), first, [1, 0]),
        (pictures(&[(second, like, photo_of_first()), (first, like, photo_of_first())]), first, [1, 0]),
    ];
    let cases =
        pairs.into_iter().flat_map(|(eval, right, wrong)| [(eval.clone(), right, [1, 1]), (eval, wrong, [0, 0])]);
    let (mut tasks, mut expected) = (Vec::new(), Vec::new());
    for (id, (eval, end, scores)) in cases.chain(others).enumerate() {
        let site = end.split("__").nth(1).unwrap().to_lowercase().replace("wikipedia", "reddit");
        tasks.push(with(visual(&site, id, eval), json!({ "start_url": end, "solution": [stop("")] })));
        expected.push((format!("{site}.{id}"), scores));
    }
    write_visual(&scratch, &tasks);

    let flags = format!("--agents oracle --observation compact --reset never --jobs 2 {}", judge.flags());
    let ran = scratch.coact(&format!("run --tasks visual:checkout --out out {flags}")).exits(0);

    assert_scores(&scratch, &expected);
    assert_has(&ran.stdout, &["from VisualWebArena"]);
    assert_has(
        &scratch.read("out/episodes.csv"),
        &["the most similar picture has an SSIM of", "no picture in .item-photos"],
    );
}

#[test]
fn lite_and_chore_judge_their_lists_as_one_and_partial_credit_is_no_pass() {
    let (sites, judge) = (StandIns::start(), judge());
    let scratch = sites.scratch();
    let comment = "document.querySelector('.comment .comment .comment__content').outerText";
    let judged = || page("last", comment, json!({ "fuzzy_match": ["a cat", "theirs"] }));
    let ending_on = |post: u32| json!({ "solution": [goto(&format!("__REDDIT__/f/pics/{post}")), stop("")] });
    scratch
        .write(LITE, json!([with(lite(0, judged()), ending_on(7)), with(lite(1, judged()), ending_on(8))]).to_string());
    let run = |name: &str| {
        _ = std::fs::remove_dir_all(scratch.path("out"));
        scratch
            .coact(&format!("run --tasks {name}:checkout --agents oracle --reset never --out out {}", judge.flags()))
            .exits(0)
    };

    run("lite");
    assert_scores(&scratch, &[("0".to_owned(), [1, 1]), ("1".to_owned(), [0, 0])]);
    assert_has(&judge.turns().concat(), &["a cat, theirs"]);

    let listed = |items: &[&str]| page("last", "", json!({ "must_include": items }));
    let said = json!({ "solution": [stop("It is my cat")] });
    let tasks = [
        with(chore(1, listed(&["Whose cat?", "a fish |OR| A dog"])), ending_on(7)),
        with(chore(2, listed(&["Whose cat?", "a fish"])), ending_on(7)),
        with(chore(3, answer(json!({ "fuzzy_match": ["a cat", "theirs"] }))), said),
        with(chore(4, listed(&["Whose cat?"])), ending_on(8)),
    ];
    scratch.write(CHORE, json!(tasks).to_string());
    let ran = run("chore");
    assert_eq!(scratch.column("status"), ["success", "failure", "success", "failure"]);
    assert_has(&ran.stdout, &["50.0 (2/4)", "Partial credit, which is no pass: 1 of oracle's 4 episodes", "is 62.5%"]);
    assert_has(&judge.turns().concat(), &["a cat; theirs"]);
    assert_eq!(scratch.json("out/run.json")["limits"]["max_steps"], 50);
}

/// One task comments on an item, and the next expects to find no comment.
pub(super) fn write_commenting_tasks(scratch: &Scratch) {
    let comments =
        |text: &str| page(&item(1), "func:get_query_text(__page__, '.comments_list')", json!({ "exact_match": text }));
    let comment = json!({ "do": "type", "role": "textbox", "name": "Comment", "text": "Nice", "enter": true });
    let tasks = [
        with(visual("classifieds", 0, comments("Nice")), json!({ "solution": [goto(&item(1)), comment, stop("")] })),
        with(visual("classifieds", 1, comments("none")), json!({ "solution": [stop("")] })),
    ];
    write_visual(scratch, &tasks);
}

#[test]
fn a_running_classifieds_is_reset_with_its_token_and_a_wrong_one_is_found_out() {
    let sites = StandIns::start();
    let arguments = "run --tasks visual:checkout --sites classifieds --agents oracle --jobs 1 --out out";
    let with_token = |token: &str| {
        let scratch = sites.scratch().env("CLASSIFIEDS_RESET_TOKEN", token);
        write_commenting_tasks(&scratch);
        scratch
    };

    with_token("another token").coact(arguments).is_refused_for(&["refused the token in CLASSIFIEDS_RESET_TOKEN"]);

    let scratch = with_token(RESET_TOKEN);
    scratch.coact(arguments).exits(0);
    assert_eq!(scratch.column("status"), ["success"; 2]);
    assert!(!scratch.everything_in("out").contains(RESET_TOKEN));
}
