//! What is known of WebArena's own sites. The accounts are the benchmark's public demo accounts.

use super::listing::Account;
use super::login::LoginConfig;

/// Where the official containers listen.
pub fn usual_address(site: &str) -> Option<&'static str> {
    Some(match site {
        "shopping" => "http://localhost:7770",
        "shopping_admin" => "http://localhost:7780/admin",
        "reddit" => "http://localhost:9999",
        "gitlab" => "http://localhost:8023",
        "map" => "http://localhost:3000",
        "wikipedia" => "http://localhost:8888/wikipedia_en_all_maxi_2022-05/A/User:The_other_Kiwix_guy/Landing",
        "homepage" => "http://localhost:4399",
        _ => return None,
    })
}

/// These have no account through which an agent could change them.
pub(super) fn is_read_only(site: &str) -> bool {
    matches!(site, "map" | "wikipedia" | "homepage")
}

/// The facts are those of the homepage's `index.html` in web-arena-x/webarena.
pub(super) fn description(site: &str) -> Option<&'static str> {
    Some(match site {
        "shopping" => "OneStopShop, an online store",
        "shopping_admin" => "the admin portal in which a merchant manages an e-commerce business",
        "reddit" => "Reddit, a site of forums with posts, comments and votes",
        "gitlab" => "GitLab, which hosts code repositories, issues and merge requests",
        "map" => "OpenStreetMap, a map of the north-east of the US with search and directions",
        "wikipedia" => "Wikipedia, an encyclopedia",
        "homepage" => "a page of links to the sites, with a calculator and a scratchpad",
        _ => return None,
    })
}

pub(super) fn account(site: &str) -> Option<Account> {
    let (username, password) = match site {
        "shopping" => ("emma.lopez@gmail.com", "Password.123"),
        "shopping_admin" => ("admin", "admin1234"),
        "reddit" => ("MarvelsGrantMan136", "test1234"),
        "gitlab" => ("byteblaze", "hello1234"),
        _ => return None,
    };
    Some(Account { username, password })
}

/// Magento's older grids, such as the search terms, keep their filters in the session.
pub(super) fn keeps_views_in_session(site: &str) -> bool {
    site == "shopping_admin"
}

/// The map's first page asks only for tiles. Each kind of route, and the search for a place, has a port of its own.
pub(super) fn pages_with_other_hosts(site: &str) -> &'static [&'static str] {
    match site {
        "map" => &[
            "/directions?engine=fossgis_osrm_car&route=40.444,-79.943;40.441,-79.996",
            "/directions?engine=fossgis_osrm_bike&route=40.444,-79.943;40.441,-79.996",
            "/directions?engine=fossgis_osrm_foot&route=40.444,-79.943;40.441,-79.996",
            "/directions?from=Pittsburgh&to=Pittsburgh",
        ],
        _ => &[],
    }
}

/// The next step after a failed login, where its cause is a known one.
pub(super) fn login_hint(cause: &str) -> Option<&'static str> {
    cause.contains("/admin/system_account/").then_some(
        "Magento wants a new password; in its container, run \
         `php /var/www/magento2/bin/magento config:set admin/security/password_is_forced 0` and then `cache:flush`",
    )
}

pub(super) fn login(site: &str) -> Option<LoginConfig> {
    let (page, form, check) = match site {
        "shopping" => {
            ("/customer/account/login/", ["label=Email", "label=Password", "button=Sign In"], ["/wishlist/", ""])
        }
        "shopping_admin" => {
            (
                "",
                ["placeholder=user name", "placeholder=password", "button=Sign in"],
                // Every page's menu says "Dashboard", so only the title shows that the account gets there.
                ["/admin/dashboard/", "Dashboard / Magento Admin"],
            )
        }
        "reddit" => {
            ("/login", ["label=Username", "label=Password", "button=Log in"], ["/user/{username}/account", "Delete"])
        }
        "gitlab" => (
            "/users/sign_in",
            ["[data-testid=username-field]", "[data-testid=password-field]", "[data-testid=sign-in-button]"],
            ["/-/profile", ""],
        ),
        _ => return None,
    };
    let given = |text: &str| Some(text.to_owned());
    let Account { username, password } = account(site)?;
    let [username, password, check_page, check_text] = [username, password, check[0], check[1]].map(given);
    let [username_field, password_field, submit] = form.map(given);
    Some(LoginConfig {
        page: given(page),
        username,
        password,
        username_field,
        password_field,
        submit,
        check_page,
        check_text,
        ..LoginConfig::default()
    })
}
