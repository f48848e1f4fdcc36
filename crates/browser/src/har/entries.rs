//! Writes the recorded requests as the entries of a HAR file.

use serde_json::{Map, Value, json};
use url::Url;

use super::{Hop, Log};
use crate::devtools::text;

/// The status of a request that got no answer. Some of WebArena-Verified's checks expect this very number.
const NO_RESPONSE: i64 = -1;

impl Log {
    pub(super) fn entries(&self) -> Vec<Value> {
        let entry = |(index, hop): (usize, &Hop)| {
            let chain = self.chains.get(&hop.id)?;
            let earlier = chain.hops.iter().filter(|other| **other < index && !self.hops[**other].is_local).count();
            let [sent, received] = [&chain.sent, &chain.received]
                .map(|events| events.get(earlier).filter(|_| !hop.is_local).unwrap_or(&Value::Null));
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

    fn request(&self, sent: &Value, paused_headers: &Value) -> Value {
        let mut fields =
            sent["headers"].as_object().or(self.request["headers"].as_object()).cloned().unwrap_or_default();
        if self.is_local && !fields.keys().any(|name| name.eq_ignore_ascii_case("accept")) {
            fields.extend(paused_headers.get("Accept").map(|accept| ("Accept".to_owned(), accept.clone())));
        }
        let headers = lines(&fields);
        let cookies = values(&headers, "cookie").flat_map(|line| line.split(';')).filter_map(cookie);
        let url = Url::parse(text(&self.request["url"])).ok();
        let query = url.iter().flat_map(Url::query_pairs).map(|(name, value)| pair((&name, &value)));
        let mut request = json!({
            "method": self.request["method"],
            "url": self.request["url"],
            "httpVersion": text(&self.response["protocol"]).to_uppercase(),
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

    fn response(&self, received: &Value, next: Option<&Hop>) -> Value {
        let none = Map::new();
        let [seen, real] = [&self.response, received].map(|source| source["headers"].as_object());
        let headers = lines(real.or(seen).unwrap_or(&none));
        let cookies = values(&headers, "set-cookie").filter_map(|line| cookie(line.split(';').next()?));
        let kind = values(&headers, "content-type").next().unwrap_or(text(&self.response["mimeType"]));
        let mut content = json!({ "size": self.body.as_ref().map_or(0, String::len), "mimeType": kind });
        if let Some(body) = &self.body {
            content["text"] = json!(body);
        }
        // The page's view comes first: to the page, a 304 is the 200 that it confirms.
        let status = self.response["status"].as_i64().or(received["statusCode"].as_i64());
        let target = next.map(|next| text(&next.request["url"])).or(values(&headers, "location").next());
        let mut response = json!({
            "status": status.unwrap_or(NO_RESPONSE),
            "statusText": text(&self.response["statusText"]),
            "httpVersion": text(&self.response["protocol"]).to_uppercase(),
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
fn lines(headers: &Map<String, Value>) -> Vec<(&str, &str)> {
    headers.iter().flat_map(|(name, value)| text(value).split('\n').map(move |line| (name.as_str(), line))).collect()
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
