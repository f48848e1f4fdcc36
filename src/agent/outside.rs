//! Holds an agent that calls its own model to the run's limits on calls and money.

use async_trait::async_trait;
use coact_base::error::Fault;
use coact_env::{Ending, StopReason};
use coact_model::{Caller, Clock, Exchange, Halt, ModelConfig, Quota, Relay, Usage};
use futures_util::future::OptionFuture;

use super::contract::{Agent, Asked, Decision, Situation};
use super::event::Event;

/// The relay through which a program calls its model, if it has one.
pub(crate) struct Proxy(pub(crate) Option<Relay>);

impl Proxy {
    /// By which the program's time is kept.
    pub(crate) fn clock(&self) -> Clock {
        self.0.as_ref().map(Relay::clock).unwrap_or_default()
    }

    /// A fault if the program has crashed on a request that the relay does not serve.
    pub(crate) fn excuse(&self, ending: Ending) -> Result<Ending, Fault> {
        let unserved = self.0.as_ref().and_then(Relay::unserved).filter(|_| ending.reason == StopReason::AgentCrashed);
        unserved.map_or(Ok(ending), |why| Err(Fault::Model(format!("{why}; set `proxy = false` for this agent"))))
    }

    /// Returns when the program's calls are spent, or its service has failed.
    pub(crate) async fn halted(&self) -> Result<Ending, Fault> {
        let Some(relay) = &self.0 else { return std::future::pending().await };
        match relay.halted().await {
            Halt::CallsSpent => Ok(Ending::without_answer(StopReason::MaxModelCalls)),
            Halt::Fault(fault) => Err(fault),
        }
    }

    pub(crate) fn take_exchanges(&self) -> Vec<Exchange> {
        self.0.iter().flat_map(Relay::take_exchanges).collect()
    }

    /// A fault if the service has failed: a program that it has brought down is not to blame.
    pub(crate) async fn close(&self) -> Result<(), Fault> {
        OptionFuture::from(self.0.as_ref().map(Relay::close)).await.unwrap_or(Ok(()))
    }
}

pub(crate) struct Outside<'a> {
    pub(crate) agent: Box<dyn Agent>,
    pub(crate) proxy: Proxy,
    /// The tokens that it reports cost what this model's do.
    pub(crate) prices: &'a ModelConfig,
    pub(crate) quota: &'a Quota,
}

#[async_trait]
impl Agent for Outside<'_> {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        if !self.quota.has_money() {
            return Err(Fault::ModelClosed(Quota::SPENT.to_owned()).into());
        }
        let before = self.own_usage();
        let decision = tokio::select! {
            biased;
            ending = self.proxy.halted() => ending.map(Decision::End).map_err(Into::into),
            decision = self.agent.step(situation, model) => decision,
        };
        model.adopt(self.proxy.take_exchanges());
        let [before, now] = [before, self.own_usage()].map(|usage| self.prices.cost(usage).unwrap_or_default());
        self.quota.spend(now - before);
        match decision? {
            Decision::End(ending) => Ok(Decision::End(self.proxy.excuse(ending)?)),
            decision => Ok(decision),
        }
    }

    async fn leave(&mut self, end: Option<&Situation<'_>>, model: &mut Caller<'_>) -> Result<(), Fault> {
        let (left, served) = tokio::join!(self.agent.leave(end, model), self.proxy.close());
        model.adopt(self.proxy.take_exchanges());
        served.and(left)
    }

    fn take_events(&mut self) -> Vec<Event> {
        self.agent.take_events()
    }

    /// A proxy has counted what the program may also report.
    fn own_usage(&self) -> Usage {
        if self.proxy.0.is_some() { Usage::default() } else { self.agent.own_usage() }
    }
}
