//! The `func:` helpers of the tasks of WebArena and its relatives. They are parsed, never executed as code.

use std::str::FromStr;
use std::sync::LazyLock;

use coact_base::error::Fault;
use coact_base::files::plain;
use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use super::Sources;
use crate::webarena::shop;

const MEMBER_ROLE: &str = include_str!("scripts/member_role.js");
const TEXT_CONTENT: &str = include_str!("scripts/text_content.js");
const ORDER_ITEM: &str = include_str!("scripts/order_item.js");
const PRODUCT_FACT: &str = include_str!("scripts/product_fact.js");
const LATEST_COMMENT: &str = include_str!("scripts/latest_comment.js");

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Helper {
    PostUrl,
    LatestOrderUrl,
    /// `part` is a JSON pointer into the review.
    LatestReview {
        sku: String,
        part: &'static str,
    },
    /// A function of ours, called in the page.
    OnPage {
        script: &'static str,
        arguments: Vec<String>,
    },
}

impl FromStr for Helper {
    type Err = String;

    fn from_str(call: &str) -> Result<Self, String> {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'([^']*)'|"([^"]*)""#).expect("valid pattern"));
        let (name, arguments) = call.trim().split_once('(').unwrap_or((call, ""));
        let quoted = Vec::from_iter(QUOTED.captures_iter(arguments).map(|found| found.extract::<1>().1[0]));
        let first = |count: usize| quoted.get(..count).ok_or(format!("`func:{call}` lacks its argument"));
        let review = |part| first(1).map(|sku| Self::LatestReview { sku: sku[0].to_owned(), part });
        let on_page = |script, fixed: &[&str], count| {
            let arguments = fixed.iter().chain(first(count)?).map(ToString::to_string).collect();
            Ok(Self::OnPage { script, arguments })
        };
        match name {
            "reddit_get_post_url" => Ok(Self::PostUrl),
            "shopping_get_latest_order_url" => Ok(Self::LatestOrderUrl),
            "shopping_get_sku_latest_review_author" => review("/nickname"),
            "shopping_get_sku_latest_review_rating" => review("/ratings/0/percent"),
            "shopping_get_sku_latest_review_text" => review("/detail"),
            // The spelling is WebArena's.
            "gitlab_get_project_memeber_role" => on_page(MEMBER_ROLE, &[], 1),
            "get_query_text" => on_page(TEXT_CONTENT, &[], 1),
            "shopping_get_order_product_name_list" => on_page(ORDER_ITEM, &["names"], 0),
            "shopping_get_order_product_quantity" => on_page(ORDER_ITEM, &["quantity"], 1),
            "shopping_get_order_product_option" => on_page(ORDER_ITEM, &["option"], 2),
            "shopping_get_product_price" => on_page(PRODUCT_FACT, &["price"], 0),
            "shopping_get_num_reviews" => on_page(PRODUCT_FACT, &["reviews"], 0),
            "shopping_get_product_attributes" => on_page(PRODUCT_FACT, &["details"], 1),
            "reddit_get_latest_comment_content_by_username" => on_page(LATEST_COMMENT, &["text"], 1),
            "reddit_get_parent_comment_username_of_latest_comment_by_username" => {
                on_page(LATEST_COMMENT, &["parent"], 1)
            }
            _ => Err(format!("there is no helper `{name}`")),
        }
    }
}

impl Helper {
    pub(super) async fn call(&self, sources: &Sources<'_>) -> Result<String, Fault> {
        let found = match self {
            Self::PostUrl => return Ok(post_url(sources.session.url().await?)),
            Self::LatestOrderUrl => return latest_order_url(sources).await,
            Self::LatestReview { sku, part } => {
                latest_review(sources, sku).await?.pointer(part).cloned().unwrap_or_default()
            }
            Self::OnPage { script, arguments } => {
                sources.session.evaluate(&format!("({script})(...{})", json!(arguments))).await?.unwrap_or_default()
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
