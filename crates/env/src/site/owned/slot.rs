//! One copy of a site in containers that episodes share: a site that none can change, or whose changes are to stay
//! from one task to the next. Its reset is the next copy from the pool.

use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use coact_base::error::{Error, Result};
use coact_base::sync::locked;

use super::launch::Launch;
use super::pool::{Pool, Taken};
use crate::site::access::Access;
use crate::site::replica::{Renewal, Replica, Server};

struct Slot {
    pool: Arc<Pool>,
    launch: Launch,
    copy: Mutex<Option<Arc<Taken>>>,
}

/// Its first reset starts it.
pub(crate) fn shared_replica(pool: &Arc<Pool>, launch: &Launch, url: &str) -> Result<Replica> {
    let mut replica = launch.replica(url, &Access::routed(url)?)?;
    replica.server = Some(Box::new(Slot { pool: Arc::clone(pool), launch: launch.clone(), copy: Mutex::default() }));
    Ok(replica)
}

impl Slot {
    fn copy(&self) -> Option<Arc<Taken>> {
        locked(&self.copy).clone()
    }
}

#[async_trait]
impl Server for Slot {
    async fn check_alive(&self) -> Result<()> {
        self.copy().ok_or_else(|| Error::new("no copy of it runs", "try again"))?.check_alive().await
    }

    fn variables(&self) -> Vec<(&'static str, OsString)> {
        self.copy().and_then(|copy| Some(copy.server.as_ref()?.variables())).unwrap_or_default()
    }

    fn renewal(&self) -> Option<&dyn Renewal> {
        Some(self)
    }
}

#[async_trait]
impl Renewal for Slot {
    async fn renew(&self, http: &Access) -> Result<()> {
        *locked(&self.copy) = None;
        let copy = self.pool.take(&self.launch).await?;
        http.follow(&copy.http);
        *locked(&self.copy) = Some(Arc::new(copy));
        Ok(())
    }
}
