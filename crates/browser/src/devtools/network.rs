//! The domains `Network` and `Fetch`: requests as they are reported, and as they are paused.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

commands! {
    "Network.enable" Enable { max_post_data_size: usize }
    "Network.configureDurableMessages" KeepBodies { max_total_buffer_size: usize, max_resource_buffer_size: usize }
    "Network.getRequestPostData" GetPostData { request_id: String } -> Body
    "Network.getResponseBody" GetResponseBody { request_id: String } -> Body
    "Fetch.enable" PauseRequests { patterns: Vec<Pattern> }
    "Fetch.continueRequest" ContinueRequest<'a> { request_id: &'a str } optional { headers: Vec<Header> }
    "Fetch.continueResponse" ContinueResponse<'a> { request_id: &'a str, response_headers: Vec<Header> }
        optional { response_code: i64 }
    "Fetch.fulfillRequest" FulfillRequest<'a> { request_id: &'a str, response_code: i64, response_headers: [Header; 1] }
        optional { body: &'a str }
    "Fetch.failRequest" FailRequest<'a> { request_id: &'a str, error_reason: &'a str }
}

sent! {
    #[derive(Default)]
    Pattern {} optional { url_pattern: String, resource_type: &'static str, request_stage: &'static str }
}

received! {
    Request {
        url: String, method: String, headers: Headers,
        has_post_data: bool, post_data: Option<String>, post_data_entries: Vec<PostDataEntry>,
    }
    PostDataEntry { bytes: Option<String> }
    #[derive(Clone)]
    Response { status: Option<i64>, status_text: String, protocol: String, mime_type: String, headers: Headers }
    Body { #[serde(alias = "postData")] body: String, base64_encoded: bool }
    #[derive(Clone, Serialize)]
    Header { name: String, value: String }
    Paused {
        request_id: String, network_id: String, frame_id: String, request: Request,
        response_status_code: Option<i64>, response_error_reason: Option<String>, response_headers: Vec<Header>,
    }
    Sending {
        request_id: String, loader_id: String, frame_id: String, r#type: String, request: Request,
        timestamp: Option<f64>, wall_time: Option<f64>,
        redirect_response: Option<Response>, redirect_has_extra_info: Option<bool>,
    }
}

impl Header {
    pub(crate) fn new((name, value): (&str, &str)) -> Self {
        Self { name: name.to_owned(), value: value.to_owned() }
    }
}

/// In the browser's order.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct Headers(Map<String, Value>);

impl Headers {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str().unwrap_or_default()))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.keys().any(|own| own.eq_ignore_ascii_case(name))
    }
}

/// Why a request failed.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub(crate) struct LoadError {
    pub(crate) kind: LoadErrorKind,
    pub(crate) text: String,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum LoadErrorKind {
    Aborted,
    Certificate,
    Outage,
    /// The machine has gained or lost an address, at which the browser drops the requests that it has not yet sent.
    NetworkChanged,
    /// A part of browsing, such as a form that cannot be sent again.
    #[default]
    Other,
}

impl From<String> for LoadError {
    fn from(text: String) -> Self {
        let outages =
            ["CONNECTION", "EMPTY_RESPONSE", "TIMED_OUT", "NAME_", "ADDRESS_", "INTERNET_", "NETWORK_", "SOCKS_"];
        let kind = match text.strip_prefix("net::ERR_").unwrap_or_default() {
            "ABORTED" => LoadErrorKind::Aborted,
            "NETWORK_CHANGED" => LoadErrorKind::NetworkChanged,
            name if name.starts_with("CERT_") => LoadErrorKind::Certificate,
            name if outages.iter().any(|outage| name.starts_with(outage)) => LoadErrorKind::Outage,
            _ => LoadErrorKind::Other,
        };
        Self { kind, text }
    }
}
