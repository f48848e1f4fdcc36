//! The `func:` helpers of WebArena's tasks. They are parsed, never executed as code.

use std::str::FromStr;

use coact_base::error::Fault;
use coact_base::files::plain;
use serde_json::{Value, json};
use url::Url;

use super::Sources;
use crate::webarena::shop;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Helper {
    PostUrl,
    LatestOrderUrl,
    LatestReviewAuthor { sku: String },
    LatestReviewRating { sku: String },
    MemberRole { user: String },
}

impl FromStr for Helper {
    type Err = String;

    fn from_str(call: &str) -> Result<Self, String> {
        let (name, arguments) = call.trim().split_once('(').unwrap_or((call, ""));
        let quoted = || {
            arguments.split(['\'', '"']).nth(1).map(str::to_owned).ok_or(format!("`func:{call}` lacks its argument"))
        };
        Ok(match name {
            "reddit_get_post_url" => Self::PostUrl,
            "shopping_get_latest_order_url" => Self::LatestOrderUrl,
            "shopping_get_sku_latest_review_author" => Self::LatestReviewAuthor { sku: quoted()? },
            "shopping_get_sku_latest_review_rating" => Self::LatestReviewRating { sku: quoted()? },
            // The spelling is WebArena's.
            "gitlab_get_project_memeber_role" => Self::MemberRole { user: quoted()? },
            _ => return Err(format!("there is no helper `{name}`")),
        })
    }
}

impl Helper {
    pub(super) async fn call(&self, sources: &Sources<'_>) -> Result<String, Fault> {
        let found = match self {
            Self::PostUrl => return Ok(post_url(sources.session.url().await?)),
            Self::LatestOrderUrl => return latest_order_url(sources).await,
            Self::LatestReviewAuthor { sku } => latest_review(sources, sku).await?["nickname"].take(),
            Self::LatestReviewRating { sku } => latest_review(sources, sku).await?["ratings"][0]["percent"].clone(),
            Self::MemberRole { user } => {
                let call = format!("({})({})", include_str!("scripts/member_role.js"), json!(user));
                sources.session.evaluate(&call).await?.unwrap_or_default()
            }
        };
        Ok(plain(&found))
    }
}

/// Cuts `/f/<forum>/<id>/...` down to the post itself.
fn post_url(current: String) -> String {
    let Ok(url) = Url::parse(&current) else { return current };
    match url.path().split('/').collect::<Vec<_>>()[..] {
        ["", "f", forum, id, ..] => format!("{}/f/{forum}/{id}/", url.origin().ascii_serialization()),
        _ => current,
    }
}

fn shop<'a>(sources: &Sources<'a>) -> Result<&'a str, Fault> {
    let address = sources.addresses.get(shop::SITE).map(String::as_str);
    address.ok_or_else(|| Fault::site("a check needs the shopping site, which the task does not list"))
}

async fn latest_order_url(sources: &Sources<'_>) -> Result<String, Fault> {
    let orders = ask_shop(sources, shop::NEWEST_ORDER).await?;
    let number = plain(&orders["items"][0]["increment_id"]).parse::<u64>();
    let number = number.map_err(|_| Fault::site("the shop's API lists no order"))?;
    Ok(format!("{}/sales/order/view/order_id/{number}/", shop(sources)?))
}

async fn latest_review(sources: &Sources<'_>, sku: &str) -> Result<Value, Fault> {
    let reviews = ask_shop(sources, &format!("products/{sku}/reviews")).await?;
    Ok(reviews
        .as_array()
        .and_then(|reviews| reviews.last())
        .filter(|last| last.is_object())
        .cloned()
        .unwrap_or_default())
}

async fn ask_shop(sources: &Sources<'_>, resource: &str) -> Result<Value, Fault> {
    shop::Admin::configured(sources.configs)?.get((sources.http)(shop::SITE), shop(sources)?, resource).await
}
