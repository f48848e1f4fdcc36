//! What tasks need of the shop and the forum besides a login.

use std::sync::Arc;

use async_trait::async_trait;
use coact_base::error::{Error, Fault, Result};
use coact_browser::Session;
use coact_task::{Addresses, Task};

use super::shop::{self, Admin};
use crate::site::{Access, Need, SignedIn, SiteConfigs};

const FORUM: &str = "reddit";
/// For an account that is not whitelisted: `src/DataObject/SubmissionData.php` in Postmill.
const POSTS_AN_HOUR: usize = 3;
/// What the account's own profile then says: `templates/user/base.html.twig`.
const IS_LIMITED: &str = "Not whitelisted";
/// Postmill's `ratelimit.error`, where its forms show it.
const MEETS_LIMIT: &str =
    "[...document.querySelectorAll('.form-error-list')].some((e) => e.textContent.includes('You cannot post more'))";

struct FreePosting;

pub(super) fn of(site: &str, tasks: &[&Task], configs: &SiteConfigs) -> Result<Option<Arc<dyn Need>>> {
    let is_lifted = configs.get(site).is_some_and(|config| config.posting_limit_lifted);
    Ok(match site {
        shop::SITE if tasks.iter().copied().any(reads_shop_api) => Some(Arc::new(Admin::configured(configs)?)),
        FORUM if !is_lifted && tasks.iter().filter(|task| task.writes()).count() > POSTS_AN_HOUR => {
            Some(Arc::new(FreePosting))
        }
        _ => None,
    })
}

fn reads_shop_api(task: &Task) -> bool {
    let of_pictures = task.eval.page_image_query.iter().flatten().map(|check| &check.url);
    let of_texts = task.eval.program_html.iter().flatten().flat_map(|check| [&check.url, &check.locator]);
    of_texts.chain(of_pictures).any(|call| shop::HELPERS.iter().any(|helper| call.contains(helper)))
}

#[async_trait]
impl Need for Admin {
    async fn check_site(&self, url: &str, http: &Access) -> Result<()> {
        self.get(http, url, shop::NEWEST_ORDER).await.map(drop).map_err(|fault| {
            let username = &self.username;
            Error::new(
                format!("some tasks could not be scored, as {username} cannot read the orders at {url} ({fault})"),
                "check the account under [sites.shopping_admin.login], which must also be an admin of the shop",
            )
        })
    }
}

#[async_trait]
impl Need for FreePosting {
    async fn check_account(&self, url: &str, username: &str, session: &SignedIn, http: &Access) -> Result<(), Fault> {
        let profile = format!("{url}/user/{username}");
        let page =
            async { http.get(&profile).header("cookie", session.cookie_header(&profile)).send().await?.text().await };
        if !page.await.map_err(Fault::site)?.contains(IS_LIMITED) {
            return Ok(());
        }
        Err(Fault::from(Error::new(
            format!("the forum at {url} lets {username} post only {POSTS_AN_HOUR} times an hour, and more tasks post"),
            "unset REDDIT and its `url`, so that coact starts the forum without that limit; \
             if you have lifted it another way, set `posting_limit_lifted = true` under [sites.reddit]",
        )))
    }
}

/// The forum counts earlier episodes' posts against this one, so its refusal is not the agent's failure.
pub(crate) async fn check_posting_limit(session: &Session, addresses: &Addresses) -> Result<(), Fault> {
    if addresses.contains_key(FORUM) && session.peek(MEETS_LIMIT).await?.is_some_and(|met| met == true) {
        return Err(Fault::site("the forum's posting limit refused a post; a forum that coact starts has none"));
    }
    Ok(())
}
