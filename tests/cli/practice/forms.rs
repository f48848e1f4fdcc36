//! The sites say what happened, and keep what was typed. These cases need no browser.

use coact::PracticeSite;
use regex::Regex;
use reqwest::header::{CONTENT_TYPE, COOKIE, LOCATION, REFERER};
use reqwest::{Client, RequestBuilder, redirect};

use crate::support::assert_has;

const ISSUE: &str = "/teal-heron/trailmap/issues/21";

/// A fresh copy of a site, and somebody who is signed in to it.
struct Visitor {
    site: PracticeSite,
    client: Client,
}

impl Visitor {
    async fn of(site: &str) -> Self {
        Self {
            site: PracticeSite::start(site, 0).await.unwrap(),
            client: Client::builder().no_proxy().build().unwrap(),
        }
    }

    async fn send(&self, request: RequestBuilder) -> String {
        let (name, value) = self.site.session_cookie();
        let response = request.header(COOKIE, format!("{name}={value}")).send().await.unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    }

    async fn get(&self, path: &str) -> String {
        self.send(self.client.get(self.site.url() + path)).await
    }

    async fn post(&self, path: &str, form: &[(&str, &str)]) -> String {
        self.send(with_form(self.client.post(self.site.url() + path), form)).await
    }

    async fn search(&self, path: &str, query: &str) -> String {
        self.get(&format!("{path}?{}", encoded(&[("q", query)]))).await
    }

    async fn changes(&self) -> String {
        captured(r#"(?s)id="changes">(.*)</pre>"#, &self.get("/-/changes").await)
    }

    /// The answer must be this complaint, with no notice of success, and the site must be as it was.
    async fn is_refused(&self, path: &str, form: &[(&str, &str)], complaint: &str) -> String {
        let before = self.changes().await;
        let page = self.post(path, form).await;
        assert_has(&complaint_on(&page), &[complaint]);
        assert_eq!(self.changes().await, before, "{path} {form:?}");
        page
    }
}

fn encoded(form: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish()
}

fn with_form(request: RequestBuilder, form: &[(&str, &str)]) -> RequestBuilder {
    request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(encoded(form))
}

#[track_caller]
fn captured(pattern: &str, page: &str) -> String {
    let found = Regex::new(pattern).unwrap().captures(page);
    found.unwrap_or_else(|| panic!("{pattern} is not in:\n{page}"))[1].to_owned()
}

#[track_caller]
fn complaint_on(page: &str) -> String {
    assert!(!page.contains(r#"class="notice""#), "{page}");
    captured(r#"class="problem" role="alert">([^<]*)"#, page)
}

#[track_caller]
fn hidden(name: &str, page: &str) -> String {
    captured(&format!(r#"name="{name}" value="([^"]*)""#), page).replace("&amp;", "&")
}

#[tokio::test]
async fn a_price_is_saved_as_it_was_meant_or_refused() {
    let admin = Visitor::of("shopping_admin").await;
    let product = |price| {
        let rest = [("name", "Tent"), ("sku", "T1"), ("stock", "1"), ("category", "Shelter"), ("status", "Enabled")];
        [&rest[..], &[("price", price)]].concat()
    };
    for price in ["19,95", "1,2,3", "0,995", "1.995,00", "19.999", "1e3", "+5", "$$5", ".", "0", "-1", "1000000000"] {
        admin.is_refused("/products/1", &product(price), "Enter a price").await;
    }
    for (typed, saved) in [("19.95", "19.95"), (" $1,995 ", "1995.00"), ("7.5", "7.50"), (".05", "0.05")] {
        assert_eq!(hidden("price", &admin.post("/products/1", &product(typed)).await), saved);
    }
    let listing = Visitor::of("shopping").await.get("/search?max=19,95").await;
    assert_has(&complaint_on(&listing), &["must be an amount"]);
}

#[tokio::test]
async fn a_malformed_email_address_or_phone_number_is_refused() {
    let (shop, admin) = (Visitor::of("shopping").await, Visitor::of("shopping_admin").await);
    let person = |email, phone| [("name", "Teal Heron"), ("group", "Club"), ("email", email), ("phone", phone)];
    for (site, path) in [(&shop, "/account/edit"), (&admin, "/customers/1/edit")] {
        for email in ["a b@@c.", "a@c.", "a@.c", "a@b..c", "a@b", "@b.c", "a@b.c,", "<a@b.c>"] {
            site.is_refused(path, &person(email, ""), "Enter an email address").await;
        }
        site.post(path, &person("teal.heron+2@post-box.example", "+1 (555) 010-0100")).await;
        assert_has(&site.changes().await, &["teal.heron+2@post-box.example"]);
    }
    for phone in ["soon", "5", "555-", "((1"] {
        admin.is_refused("/customers/new", &person("new@post.example", phone), "Enter a phone number").await;
    }
}

#[tokio::test]
async fn what_does_not_fit_in_the_cart_is_refused_and_stays_where_it_was() {
    let shop = Visitor::of("shopping").await;
    let ordered = captured(r#"href="(/product/\d+)""#, &shop.get("/orders/10440").await);
    for product in ["/product/193", &ordered] {
        shop.post(product, &[("quantity", "20")]).await;
    }
    shop.is_refused("/wishlist/193/move", &[], "at most 20 of the Fellgate Bike Helmet").await;
    shop.is_refused("/orders/10440/reorder", &[], "Nothing was added").await;
}

#[tokio::test]
async fn a_button_that_no_longer_applies_is_refused() {
    let cases = [
        ("shopping", "/cart/328/remove", ("", ""), "is not in your cart"),
        ("shopping", "/wishlist/193/remove", ("", ""), "is not on your wish list"),
        ("shopping", "/wishlist/193/move", ("", ""), "is not on your wish list"),
        ("shopping_admin", "/orders/7317", ("step", "cancel"), "status does not allow that"),
        ("reddit", "/post/1222/save", ("saved", "false"), "not among your saved posts"),
        ("gitlab", ISSUE, ("status", "closed"), "not possible"),
        ("map", "/place/940/unsave", ("", ""), "not among your saved places"),
        ("map", "/notes/36", ("status", "Resolved"), "already resolved"),
    ];
    for (site, path, field, complaint) in cases {
        let visitor = Visitor::of(site).await;
        assert_has(&visitor.post(path, &[field]).await, &[r#"class="notice""#]);
        visitor.is_refused(path, &[field], complaint).await;
    }
    for (site, path, field, complaint) in [
        ("reddit", "/f/baking/subscription", "subscribed", "not subscribed"),
        ("gitlab", "/teal-heron/trailmap/star", "starred", "not starred"),
    ] {
        let visitor = Visitor::of(site).await;
        visitor.post(path, &[(field, "false")]).await;
        visitor.is_refused(path, &[(field, "false")], complaint).await;
    }
}

#[tokio::test]
async fn what_has_changed_or_gone_since_its_page_was_shown_is_not_deleted() {
    let admin = Visitor::of("shopping_admin").await;
    let review = captured(r#"href="(/reviews/\d+)""#, &admin.get("/reviews").await);
    let [approve, reject, delete] = ["approve", "reject", "delete"].map(|action| format!("{review}/{action}"));
    admin.post(&approve, &[]).await;
    let version = hidden("version", &admin.get(&review).await);
    admin.post(&reject, &[]).await;
    admin.is_refused(&delete, &[("version", &version)], "this was changed").await;
    admin.post(&delete, &[]).await;
    let (name, value) = admin.site.session_cookie();
    let again = with_form(admin.client.post(admin.site.url() + &delete), &[]);
    let page = again.header(COOKIE, format!("{name}={value}")).send().await.unwrap().text().await.unwrap();
    assert_has(&complaint_on(&page), &["was deleted"]);

    let forge = Visitor::of("gitlab").await;
    let members = forge.get("/teal-heron/trailmap/members").await;
    let removal = captured(r#"(?s)(action="[^"]*/remove".*)"#, &members);
    let member = captured(r#"action="([^"]*)/remove""#, &removal);
    let other = if captured("selected>(\\w+)", &members) == "Guest" { "Reporter" } else { "Guest" };
    forge.post(&format!("{member}/role"), &[("role", other)]).await;
    let shown = [("version", &*hidden("version", &removal))];
    forge.is_refused(&format!("{member}/remove"), &shown, "this was changed").await;

    let map = Visitor::of("map").await;
    let lists = map.get("/saved").await;
    let place = captured(r#"action="(/place/\d+)/unsave""#, &lists);
    let deletion = captured(r#"(?s)(action="/saved/delete".*)"#, &lists);
    map.post(&format!("{place}/unsave"), &[]).await;
    let shown = [("name", &*hidden("name", &deletion)), ("version", &*hidden("version", &deletion))];
    map.is_refused("/saved/delete", &shown, "this was changed").await;
}

#[tokio::test]
async fn a_deleted_comment_is_shown_only_above_a_reply() {
    let board = Visitor::of("reddit").await;
    let post = captured(r#"href="(/f/\w+/\d+)""#, &board.get("/").await);
    let own_comment = r#"action="(/post/\d+/comment/\d+)/delete""#;
    let first = captured(own_comment, &board.post(&post, &[("body", "First")]).await);
    let second =
        captured(&format!("(?s)>First<.*?>Second<.*?{own_comment}"), &board.post(&first, &[("body", "Second")]).await);
    let [first, second] = [first, second].map(|comment| comment + "/delete");

    assert_has(&board.post(&first, &[]).await, &["This comment was deleted."]);
    assert!(!board.post(&second, &[]).await.contains("This comment was deleted."));
}

#[tokio::test]
async fn a_refusal_never_looks_like_a_success() {
    let shop = Visitor::of("shopping").await;
    shop.is_refused("/addresses/1/delete", &[], "Make another address the default").await;
    shop.post("/cart/328/remove", &[]).await;
    shop.post("/cart/24/remove", &[]).await;
    assert_eq!(complaint_on(&shop.get("/checkout").await), "Add something before you check out.");
    shop.is_refused("/checkout", &[], "Add something").await;

    let admin = Visitor::of("shopping_admin").await;
    admin.post("/orders/7317", &[("step", "cancel")]).await;
    admin.is_refused("/orders/7317/address", &[("street", "1 Kiln Row"), ("city", "Eskerby")], "Nothing was").await;
    Visitor::of("map").await.is_refused("/notes/36/delete", &[], "Only its author").await;
}

#[tokio::test]
async fn checkout_orders_what_it_listed_at_the_total_it_showed() {
    fn order(listed: &str) -> [(&str, &str); 4] {
        [("listed", listed), ("address", "1"), ("delivery", "Express"), ("code", "junebug")]
    }
    let shop = Visitor::of("shopping").await;
    let mut page = shop.get("/checkout").await;
    assert_has(&page, &["Total: $185.49"]);
    let moved = [("label", "Home"), ("street", "1 Kiln Row"), ("city", "Eskerby"), ("postcode", "40000")];

    shop.post("/product/193", &[("quantity", "1")]).await;
    page = shop.is_refused("/checkout", &order(&hidden("listed", &page)), "Nothing was ordered").await;
    shop.post("/addresses/1", &moved).await;
    page = shop.is_refused("/checkout", &order(&hidden("listed", &page)), "Nothing was ordered").await;

    // $221.74, less a tenth, and $14.95 for delivery.
    let shown = ["Fellgate Bike Helmet", "1 Kiln Row", "Total: $214.52"];
    assert_has(&page, &shown);
    let placed = shop.post("/checkout", &order(&hidden("listed", &page))).await;
    assert_has(&placed, &[&shown[..], &["Your order is placed."]].concat());
}

#[tokio::test]
async fn an_old_page_does_not_reach_another_address_or_undo_a_vote() {
    let shop = Visitor::of("shopping").await;
    shop.post("/addresses/5/delete", &[]).await;
    let address = [("label", "Shed"), ("street", "1 Kiln Row"), ("city", "Eskerby"), ("postcode", "40000")];
    let book = shop.post("/addresses/new", &address).await;
    assert!(book.contains("Shed") && !book.contains("/addresses/5"), "{book}");

    let board = Visitor::of("reddit").await;
    for (vote, points) in [("Upvote", "829 points"), ("Upvote", "829 points"), ("", "828 points")] {
        assert_has(&board.post("/post/1229/vote", &[("vote", vote)]).await, &[points]);
    }
}

#[tokio::test]
async fn search_finds_plurals_and_nothing_for_unknown_words() {
    // The last is how the page counts its results.
    let searches = [
        ("shopping", "/search", ["kettle", "Kettles"], r">(\d+) products?<"),
        ("shopping", "/search", ["bread knife", "\"bread knives\""], r">(\d+) products?<"),
        ("shopping_admin", "/products", ["torch", "torches"], r"(\d+) records? found"),
        ("shopping_admin", "/products", ["bivvy", "bivvies"], r"(\d+) records? found"),
        ("reddit", "/search", ["mirror", "mirrors"], r"found (\d+) post"),
        ("gitlab", "/explore", ["queue", "queues"], r">(\d+) projects?<"),
        ("gitlab", "/teal-heron/trailmap/issues", ["crash", "crashes"], r">(\d+) open issue"),
        ("map", "/search", ["noodle lantern", "noodle lanterns"], r"(\d+) places? found"),
        ("map", "/search", ["cafe", "cafés"], r"(\d+) places? found"),
        ("map", "/notes", ["rack", "racks"], r">(\d+) notes?,"),
    ];
    for (site, path, [singular, plural], counter) in searches {
        let visitor = Visitor::of(site).await;
        let count = async |query: &str| captured(counter, &visitor.search(path, query).await);
        assert_ne!(count(singular).await, "0", "{site} {singular}");
        assert_eq!(count(plural).await, count(singular).await, "{site} {plural}");
        for unknown in ["東京", "\"", "-", "/", "·", &format!("{singular} 東京")] {
            assert_eq!(count(unknown).await, "0", "{site} {path} {unknown}");
        }
    }
    let map = Visitor::of("map").await;
    assert_eq!(map.search("/suggest", "東京").await, "[]");
    assert!(!map.search("/search", "the").await.contains("132 places"));
    assert!(!Visitor::of("shopping").await.search("/search", "pens furnishings").await.contains("Pendant"));
}

#[tokio::test]
async fn a_filter_that_empties_a_list_is_shown() {
    let lists = [
        ("shopping", "/search?brand"),
        ("reddit", "/search?q=mirror&forum"),
        ("gitlab", "/explore?language"),
        ("gitlab", "/teal-heron/trailmap/issues?label"),
        ("gitlab", "/teal-heron/trailmap/issues?assignee"),
        ("gitlab", "/teal-heron/trailmap/commits?author"),
    ];
    for (site, list) in lists {
        assert_has(&Visitor::of(site).await.get(&format!("{list}=Other")).await, &["selected>Unknown: Other<"]);
    }
}

#[tokio::test]
async fn signing_in_returns_to_the_page_that_asked_for_it() {
    let client = Client::builder().no_proxy().redirect(redirect::Policy::none()).build().unwrap();
    let pages = ["/orders?page=2&q=pen", "/orders/7317", "/f/baking?sort=new", ISSUE, "/place/940/note"];
    for (name, path) in PracticeSite::names().into_iter().zip(pages) {
        let site = PracticeSite::start(name, 0).await.unwrap();
        let (url, (user, password)) = (site.url(), site.credentials().unwrap());
        let location = async |request: RequestBuilder| {
            request.send().await.unwrap().headers()[LOCATION].to_str().unwrap().to_owned()
        };
        let next_of =
            async |request: RequestBuilder| hidden("next", &request.send().await.unwrap().text().await.unwrap());
        let sign_in = |next: &str, password: &str| {
            with_form(
                client.post(format!("{url}/login")),
                &[("next", next), ("username", user), ("password", password)],
            )
        };

        let form = location(client.get(format!("{url}{path}"))).await;
        let next = next_of(client.get(format!("{url}{form}"))).await;
        let next = next_of(sign_in(&next, "wrong")).await;
        assert_eq!(location(sign_in(&next, password)).await, path);

        assert_eq!(next_of(client.get(format!("{url}/login")).header(REFERER, format!("{url}{path}"))).await, path);
        for elsewhere in ["", "//other.test", "/.//other.test", "http://other.test", "/logout", "mailto:a", "/\n"] {
            assert_eq!(location(sign_in(elsewhere, password)).await, "/", "{elsewhere}");
        }
    }
}

#[tokio::test]
async fn typed_text_keeps_its_indent_and_outlives_a_refusal() {
    let forge = Visitor::of("gitlab").await;
    let (editor, content) = ("/teal-heron/trailmap/edit/VERSION", ("content", "\r\n  a\r\n  b\r\n"));
    // A browser drops the first of the two line breaks.
    let in_editor = ">\n\n  a\n  b\n</textarea>";
    assert_has(&forge.is_refused(editor, &[content], "Enter a commit message").await, &[in_editor]);
    forge.post(editor, &[content, ("message", "Indent")]).await;
    assert_eq!(forge.get("/teal-heron/trailmap/raw/VERSION").await, "\n  a\n  b\n");
    assert_has(&forge.get(editor).await, &[in_editor]);

    let edited = forge.post(&format!("{ISSUE}/edit"), &[("title", "Crash"), ("description", "  at main")]).await;
    assert_has(&edited, &[">  at main<"]);
    let admin = Visitor::of("shopping_admin").await;
    for (site, path) in [(&forge, ISSUE), (&admin, "/orders/7320")] {
        assert_has(&site.post(path, &[("comment", "  a\r\n  b ")]).await, &[">  a\n  b<"]);
    }
    let refused = admin.is_refused("/orders/7320", &[("step", "ship"), ("comment", "Fragile")], "carrier").await;
    assert_has(&refused, &["Fragile</textarea>"]);
}
