//! The domains `Browser`, `Target`, `Security` and `Storage`, whose commands go to the browser itself.

use serde::Serialize;

use super::Command;

commands! {
    "Browser.getVersion" GetVersion {} -> Version
    "Browser.setDownloadBehavior" SaveDownloads { behavior: &'static str, download_path: String, events_enabled: bool }
    "Browser.cancelDownload" CancelDownload<'a> { guid: &'a str, browser_context_id: &'a str }
    "Browser.setPermission" SetPermission { permission: Permission, setting: &'static str }
    "Target.createBrowserContext" CreateContext {
        dispose_on_detach: bool, proxy_server: String, proxy_bypass_list: String,
    } -> Context
    "Target.setAutoAttach" SetAutoAttach {
        auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool, filter: [TargetFilter; 1],
    }
    "Target.detachFromTarget" DetachFromTarget<'a> { session_id: &'a str }
    "Target.createTarget" CreateTarget<'a> { url: &'a str } -> CreatedTarget
    "Target.activateTarget" ActivateTarget<'a> { target_id: &'a str }
    "Target.closeTarget" CloseTarget<'a> { target_id: &'a str }
    "Target.getTargetInfo" GetTargetInfo<'a> { target_id: &'a str } -> Target
    "Target.getTargets" GetTargets {} -> Targets
    "Security.enable" EnableSecurity {}
    "Security.setOverrideCertificateErrors" AskAboutCertificates { r#override: bool }
    "Security.handleCertificateError" DecideOnCertificate { event_id: i64, action: &'static str }
    "Storage.getCookies" GetCookies {} -> Cookies
    "Storage.setCookies" SetCookies<'a> { cookies: &'a [Cookie] }
    "Storage.clearCookies" ClearCookies {}
}

sent! { Permission { name: &'static str } }
sent! { TargetFilter { r#type: &'static str } }

received! {
    Version { product: String }
    Context { browser_context_id: String }
    CreatedTarget { target_id: String }
    Target { target_info: TargetInfo }
    Targets { target_infos: Vec<TargetInfo> }
    TargetInfo { target_id: String, browser_context_id: String, url: String, title: String }
    Cookies { cookies: Vec<Cookie> }
    #[derive(Clone)]
    RefusedCertificate { event_id: i64, error_type: String, #[serde(rename = "requestURL")] url: String }
}

words! { DownloadState { Completed, Canceled; InProgress } }

/// A command for the context with this id, or else for the browser's own.
#[derive(Serialize)]
pub(crate) struct InContext<C> {
    #[serde(rename = "browserContextId", skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    #[serde(flatten)]
    pub(crate) command: C,
}

impl<C: Command> Command for InContext<C> {
    const METHOD: &'static str = C::METHOD;
    type Reply = C::Reply;
}

#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
    pub source_port: i32,
}
