//! The events that we listen to.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde_json::value::RawValue;

use super::browser::{DownloadState, RefusedCertificate, TargetInfo};
use super::network::{Headers, LoadError, Paused, Response, Sending};
use super::page::{DialogKind, Disposition, Frame};

/// As in `received!`, a field that is missing is empty.
macro_rules! events {
    ($($method:literal $(| $alias:literal)* $name:ident $(($whole:ty))? $({ $($field:ident: $type:ty),* })?)*) => {
        #[derive(Deserialize)]
        #[serde(rename_all_fields = "camelCase")]
        pub(crate) enum Event {
            $(#[serde(rename = $method $(, alias = $alias)*)]
            $name $(($whole))? $({ $(#[serde(default)] $field: $type),* })?,)*
            /// The socket has closed.
            #[serde(skip)]
            Disconnected,
            /// A required command was refused, by a tab that is still there.
            #[serde(skip)]
            Refused { method: String, reason: String },
        }
    };
}

events! {
    "Inspector.targetCrashed" Crashed {}
    "Target.attachedToTarget" Attached { session_id: String, target_info: TargetInfo }
    "Target.detachedFromTarget" Detached { session_id: String }
    "Browser.downloadWillBegin" DownloadBegins { guid: String, suggested_filename: String }
    "Browser.downloadProgress" DownloadProgress { guid: String, received_bytes: f64, state: DownloadState, file_path: Option<PathBuf> }
    "Security.certificateError" CertificateRefused(RefusedCertificate)
    "Runtime.bindingCalled" BindingCalled { name: String, payload: String }

    "Page.javascriptDialogOpening" DialogOpening { r#type: DialogKind, message: String, default_prompt: String }
    "Page.javascriptDialogClosed" DialogClosed { result: bool, user_input: String }
    "Page.fileChooserOpened" FileChooserOpened { backend_node_id: Option<i64> }
    "Page.windowOpen" WindowOpen { url: String }
    "Page.frameRequestedNavigation" NavigationRequested { frame_id: String, url: String, disposition: Disposition }
    "Page.frameStartedLoading" FrameStarted { frame_id: String }
    "Page.frameStoppedLoading" | "Page.frameDetached" FrameStopped { frame_id: String }
    "Page.navigatedWithinDocument" NavigatedWithinDocument { frame_id: String }
    "Page.frameNavigated" FrameNavigated { frame: Frame }

    "Fetch.requestPaused" RequestPaused(Paused)
    "Network.requestWillBeSent" Request(Sending)
    "Network.requestWillBeSentExtraInfo" RequestOnWire { request_id: String, headers: Headers }
    "Network.responseReceivedExtraInfo" ResponseOnWire { request_id: String, headers: Headers, status_code: i64 }
    "Network.responseReceived" Response {
        request_id: String, timestamp: Option<f64>, response: Response, has_extra_info: Option<bool>
    }
    "Network.dataReceived" | "Network.eventSourceMessageReceived" | "Network.resourceChangedPriority"
        Loading { request_id: String, timestamp: Option<f64> }
    "Network.loadingFinished" Loaded { request_id: String, timestamp: Option<f64> }
    "Network.loadingFailed" LoadingFailed { request_id: String, timestamp: Option<f64>, error_text: LoadError }
    "Network.webSocketCreated" SocketCreated { request_id: String, url: String }
    "Network.webSocketFrameSent" SocketSent {}
    "Network.webSocketFrameReceived" SocketReceived {}
    "Network.webSocketClosed" SocketClosed { request_id: String }
}

impl Event {
    /// Nothing for any other method.
    pub(super) fn read(method: &str, params: Option<&RawValue>) -> Option<Self> {
        let params = params.or_else(|| serde_json::from_str("{}").ok())?;
        Self::deserialize(MapAccessDeserializer::new(MapDeserializer::new(std::iter::once((method, params))))).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_heard_with_fields_missing_or_unknown_and_words_unknown() {
        let params = serde_json::from_str(r#"{ "type": "hologram", "message": "Sure?", "colour": [1] }"#).unwrap();
        let event = Event::read("Page.javascriptDialogOpening", params);
        assert!(
            matches!(event, Some(Event::DialogOpening { r#type: DialogKind::Confirm, message, .. }) if message == "Sure?")
        );
        assert!(matches!(Event::read("Inspector.targetCrashed", None), Some(Event::Crashed {})));
        assert!(matches!(Event::read("Fetch.requestPaused", None), Some(Event::RequestPaused(_))));
        assert!(Event::read("Page.loadEventFired", None).is_none());
    }
}
