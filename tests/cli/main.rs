//! Tests of the `coact` command, with real Chromium. Only the model is scripted.

mod coact_agent;
mod support;

mod gitea;

mod practice;

mod verified;
