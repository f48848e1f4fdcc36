//! The shop's REST API, through which some checks read orders and reviews.

use coact_base::error::{Fault, Result, with_causes};
use serde_json::{Value, json};

use super::SITES;
use crate::site::{Access, SiteConfigs};

pub(crate) const SITE: &str = "shopping";
/// Its account is the API's too.
const ADMIN_SITE: &str = "shopping_admin";
/// A task's helper calls the API if its name begins with one of these. The shop's other helpers read a page.
pub(super) const HELPERS: [&str; 2] = ["shopping_get_latest_order_url", "shopping_get_sku_latest_review"];
pub(crate) const NEWEST_ORDER: &str = "orders?searchCriteria%5BsortOrders%5D%5B0%5D%5Bfield%5D=created_at\
                                       &searchCriteria%5BsortOrders%5D%5B0%5D%5Bdirection%5D=DESC\
                                       &searchCriteria%5BpageSize%5D=1";

pub(crate) struct Admin {
    pub(super) username: String,
    password: String,
}

impl Admin {
    pub(crate) fn configured(configs: &SiteConfigs) -> Result<Self> {
        let login = SITES.complete(ADMIN_SITE, configs).login(ADMIN_SITE)?;
        let (username, password) = login.and_then(|login| login.credentials()).unwrap_or_default();
        Ok(Self { username, password })
    }

    pub(crate) async fn get(&self, http: &Access, shop: &str, resource: &str) -> Result<Value, Fault> {
        let exchange = async {
            let login = http.post(format!("{shop}/rest/default/V1/integration/admin/token"));
            let login = login.json(&json!({ "username": self.username, "password": self.password }));
            let token: String = login.send().await?.error_for_status()?.json().await?;
            let request = http.get(format!("{shop}/rest/V1/{resource}")).bearer_auth(token);
            request.send().await?.error_for_status()?.json().await
        };
        exchange.await.map_err(|e: reqwest::Error| Fault::site(format!("the shop's API: {}", with_causes(&e))))
    }
}
