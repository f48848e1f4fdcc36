//! Answers the browser's questions about certificates, for all its tabs, frames and contexts.

use std::sync::Arc;

use coact_base::error::Fault;
use tokio::sync::watch;

use super::{Session, Setback};
use crate::activity::Activity;
use crate::devtools::browser::{AskAboutCertificates, DecideOnCertificate, EnableSecurity};
use crate::devtools::{BROWSER, DevTools, Event};
use crate::trust::Vetting;

impl Session {
    /// Of the browser and not of each tab, which would drop its open questions whenever one of its frames navigates.
    pub(super) async fn vet_certificates(&self) -> Result<(), Setback> {
        if !self.setting.trusted.is_empty() {
            tokio::try_join!(self.command(EnableSecurity {}), self.command(AskAboutCertificates { r#override: true }))?;
        }
        Ok(())
    }
}

pub(super) fn hear(vetting: &mut Vetting, activity: &Arc<watch::Sender<Activity>>, devtools: &DevTools, event: &Event) {
    let Event::CertificateRefused(refused) = event else { return };
    let (verdict, refused) = (vetting.admits(&refused.url), refused.clone());
    let (activity, devtools) = (Arc::clone(activity), devtools.clone());
    tokio::spawn(async move {
        let is_admitted = verdict.await;
        // A request that we cancel only looks aborted.
        if !is_admitted && activity.borrow().setting.reach.is_site(&refused.url) {
            let cause =
                format!("{} could not be loaded: {}; check the site's `ca_file`", refused.url, refused.error_type);
            activity.send_modify(|activity| _ = activity.fault.get_or_insert(Fault::Site(cause)));
        }
        let action = if is_admitted { "continue" } else { "cancel" };
        devtools.tell(BROWSER, DecideOnCertificate { event_id: refused.event_id, action });
    });
}
