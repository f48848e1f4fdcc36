//! Writes the recorded requests as the entries of a HAR file.

use serde_json::{Value, json};
use url::Url;

use super::{Hop, Log};
use crate::devtools::network::{Headers, Response};

/// The status of a request that got no answer. Some of WebArena-Verified's checks expect this very number.
const NO_RESPONSE: i64 = -1;

impl Log {
    pub(super) fn entries(&self) -> Vec<Value> {
        let entry = |(index, hop): (usize, &Hop)| {
            let chain = self.chains.get(&hop.id)?;
            let earlier = chain.hops.iter().filter(|other| **other < index && !self.hops[**other].is_local).count();
            let sent = chain.sent.get(earlier).filter(|_| !hop.is_local);
            let received = chain.received.get(earlier).filter(|_| !hop.is_local);
            let next = chain.hops.iter().find(|other| **other > index).map(|next| &self.hops[*next]);
            Some(hop.entry(hop.request(sent, &chain.paused_headers), hop.response(received, next)))
        };
        self.hops.iter().enumerate().filter_map(entry).collect()
    }
}

impl Hop {
    fn entry(&self, request: Value, response: Value) -> Value {
        let started = jiff::Timestamp::from_millisecond((self.wall_time * 1000.0) as i64).unwrap_or_default();
        let milliseconds = ((self.span.1 - self.span.0) * 1000.0).round().max(0.0);
        json!({
            "startedDateTime": started,
            "time": milliseconds,
            "request": request,
            "response": response,
            "cache": {},
            "timings": { "send": 0, "wait": milliseconds, "receive": 0 },
            "_resourceType": self.kind.to_lowercase(),
        })
    }

    fn request(&self, sent: Option<&Headers>, paused_headers: &Headers) -> Value {
        let own = sent.unwrap_or(&self.headers);
        let accept = paused_headers.iter().find(|(name, _)| *name == "Accept" && self.is_local && !own.has(name));
        let headers = lines(own.iter().chain(accept));
        let cookies = values(&headers, "cookie").flat_map(|line| line.split(';')).filter_map(cookie);
        let url = Url::parse(&self.url).ok();
        let query = url.iter().flat_map(Url::query_pairs).map(|(name, value)| pair((&name, &value)));
        let mut request = json!({
            "method": self.method,
            "url": self.url,
            "httpVersion": self.response.as_ref().map(|seen| seen.protocol.to_uppercase()).unwrap_or_default(),
            "cookies": cookies.collect::<Vec<_>>(),
            "headers": headers.iter().copied().map(pair).collect::<Vec<_>>(),
            "queryString": query.collect::<Vec<_>>(),
            "headersSize": -1,
            "bodySize": self.posted.as_ref().map_or(0, String::len),
        });
        if let Some(posted) = &self.posted {
            let kind = values(&headers, "content-type").next().unwrap_or_default();
            request["postData"] = json!({ "mimeType": kind, "text": posted });
        }
        request
    }

    fn response(&self, received: Option<&(Headers, i64)>, next: Option<&Hop>) -> Value {
        let none = Response::default();
        let seen = self.response.as_ref().unwrap_or(&none);
        let headers = lines(received.map_or(&seen.headers, |(real, _)| real).iter());
        let cookies = values(&headers, "set-cookie").filter_map(|line| cookie(line.split(';').next()?));
        let kind = values(&headers, "content-type").next().unwrap_or(&seen.mime_type);
        let mut content = json!({ "size": self.body.as_ref().map_or(0, String::len), "mimeType": kind });
        if let Some(body) = &self.body {
            content["text"] = json!(body);
        }
        // The page's view comes first: to the page, a 304 is the 200 that it confirms.
        let status = seen.status.or(received.map(|(_, status)| *status));
        let target = next.map(|next| next.url.as_str()).or(values(&headers, "location").next());
        let mut response = json!({
            "status": status.unwrap_or(NO_RESPONSE),
            "statusText": seen.status_text,
            "httpVersion": seen.protocol.to_uppercase(),
            "cookies": cookies.collect::<Vec<_>>(),
            "headers": headers.iter().copied().map(pair).collect::<Vec<_>>(),
            "content": content,
            "redirectURL": target.unwrap_or_default(),
            "headersSize": -1,
            "bodySize": -1,
        });
        if let Some(failure) = &self.failure {
            response["_failureText"] = json!(failure);
        }
        response
    }
}

/// DevTools joins the values of a repeated header with line breaks.
fn lines<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<(&'a str, &'a str)> {
    headers.flat_map(|(name, value)| value.split('\n').map(move |line| (name, line))).collect()
}

fn values<'a>(headers: &'a [(&str, &str)], name: &'a str) -> impl Iterator<Item = &'a str> {
    headers.iter().filter(move |(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| *value)
}

fn cookie(assignment: &str) -> Option<Value> {
    assignment.trim().split_once('=').map(pair)
}

fn pair((name, value): (&str, &str)) -> Value {
    json!({ "name": name, "value": value })
}
