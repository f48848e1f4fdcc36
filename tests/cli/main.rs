//! Tests of the `coact` command, with real Chromium. Only the model is scripted.

mod action;
mod against;
mod atif;
mod bad_input;
mod browser;
#[cfg(target_os = "linux")]
mod chaos;
mod check;
mod coact_agent;
mod compare;
#[cfg(target_os = "linux")]
mod containers;
#[cfg(target_os = "linux")]
mod containment;
mod dokuwiki;
#[cfg(target_os = "linux")]
mod env;
mod evidence_agent;
mod experiment;
mod family;
mod formats;
mod generalist;
mod gitea;
#[cfg(target_os = "linux")]
mod grid;
#[cfg(target_os = "linux")]
mod hidden_answers;
mod import;
mod infinity;
#[cfg(target_os = "linux")]
mod interruption;
mod long_phase;
mod miniwob;
mod model_costs;
mod model_endings;
mod model_keys;
mod model_makers;
mod model_service;
mod outputs;
mod own_agent;
mod own_benchmark;
mod own_browser;
mod own_model_calls;
mod paper_agents;
mod practice;
mod published;
mod record;
mod records;
mod replay;
mod report_page;
mod run_folder;
mod scoring;
#[cfg(target_os = "linux")]
mod secrets;
mod shards;
mod sites;
mod snapshots;
mod starting;
mod stop_rules;
mod support;
mod tasks;
mod tool_calls;
mod variants;
mod verified;
mod vision;
mod webarena;
