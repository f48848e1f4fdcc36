//! Finds the answer to one call of a program, at the service or in a recording, and writes it down.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use coact_base::error::{Error, Fault};
use coact_base::sync::locked;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::call::Call;
use super::recorded::{Recorded, first_difference, gist};
use super::{Shared, reading};
use crate::answer::Answer;
use crate::caller::Exchange;
use crate::failure::{Failure, Kind};
use crate::reply::{Reply, Usage};
use crate::request::Role;
use crate::retry::with_retries;
use crate::service::Service;

const MAX_QUOTED_CHARS: usize = 400;
/// A program that gives up on a call which has waited this long to be sent is not to blame.
const HELD_UP: Duration = Duration::from_secs(1);

/// Takes an answer whole, or a stream in parts.
type Program = UnboundedSender<Answer>;

impl Shared {
    pub(super) async fn answer(&self, call: &Call, number: u32, program: &Program) -> Result<(), Fault> {
        let (terms, key) = (&self.terms, format!("{}-{number}", self.terms.scope));
        let service = terms.upstream.service(call.maker).ok();
        let warrant = service.and_then(|service| service.endpoint.warrant(&terms.upstream.config));
        let earlier = self.recorded(call, warrant.as_ref())?;
        let is_recorded = earlier.is_some();
        let (answer, reply, warrant) = match earlier {
            Some((answer, warrant)) => {
                let answer = Answer { body: (terms.reveal)(&answer.body), ..answer };
                let reply = self.read(call, &answer, |_| ()).map_err(|failure| Fault::Model(failure.message))?;
                (answer, reply, warrant)
            }
            None => self.fetch(call, program).await.map(|(answer, reply)| (answer, reply, warrant))?,
        };
        let stored = Answer { body: (terms.hide)(&answer.body), ..answer.clone() };
        let hidden = Recorded { answer: stored, asked: call.asked.clone(), elements: Vec::new(), warrant };
        terms.replies.put(&key, &hidden)?;
        let exchange = reply.map(|reply| Exchange {
            role: Role::Program,
            model: call.model.clone(),
            key,
            messages: call.request.messages.clone(),
            cost: terms.upstream.config.cost_at(call.model.as_deref(), reply.usage),
            reply,
            shared: is_recorded,
            pixels: None,
            reused: is_recorded && !terms.replies.is_replay(),
        });
        self.ledger.send_modify(|ledger| match exchange {
            Some(exchange) => {
                ledger.has_answered = true;
                ledger.exchanges.push(exchange);
            }
            None if call.form.is_some() => {
                ledger.last_refusal = Some(hidden.answer.body.chars().take(MAX_QUOTED_CHARS).collect());
            }
            None => {}
        });
        if is_recorded || !answer.is_stream() {
            _ = program.send(Answer { body: call.as_asked(answer.body), ..answer });
        }
        Ok(())
    }

    /// The other run's answer to the same request, with its warrant. Each is given once.
    fn recorded(&self, call: &Call, warrant: Option<&Value>) -> Result<Option<(Answer, Option<Value>)>, Fault> {
        let (mut earlier, is_replay) = (locked(&self.earlier), self.terms.replies.is_replay());
        if earlier.is_empty() && !is_replay {
            return Ok(None);
        }
        let (asked, last) = (gist(&call.asked, &self.terms.replies.sameness), call.request.messages.last());
        let found = earlier.iter().enumerate().find_map(|(place, (recorded, its_gist))| {
            let is_same = match is_replay {
                // An earlier release's has only its order to go by.
                true => *its_gist == asked || its_gist.is_null(),
                false => {
                    *its_gist == asked
                        && recorded.answer.is_success()
                        && warrant.is_some()
                        && recorded.warrant.as_ref() == warrant
                }
            };
            Some((place, is_same.then(|| recorded.answer_for(&call.asked, last.map_or("", |last| &last.content)))??))
        });
        match (found, earlier.first()) {
            (Some((place, answer)), _) => Ok(Some((answer, earlier.remove(place).0.warrant))),
            (None, _) if !is_replay => Ok(None),
            (None, None) => Err(Fault::Replay("the agent made more model calls than were recorded".to_owned())),
            (None, Some((_, next))) => Err(Fault::Replay(format!(
                "the agent's request is not the recorded one: {}; `ignore` under [run] names text that may differ",
                first_difference(next, &asked)
            ))),
        }
    }

    async fn fetch(&self, call: &Call, program: &Program) -> Result<(Answer, Option<Reply>), Fault> {
        let (upstream, asked) = (&self.terms.upstream, Instant::now());
        let price = upstream.config.cost_at(call.model.as_deref(), Usage::default());
        if call.form.is_some() && upstream.quota.limits_cost() && price.is_none() {
            let model = call.model.as_deref().unwrap_or_default();
            return Err(Fault::Setup(Error::new(
                format!("--max-cost cannot be kept, as an agent has called the model {model:?}, which has no price"),
                format!(
                    "add prices.{model:?} = {{ input = …, output = … }} under [model], in US dollars for a million tokens"
                ),
            )));
        }
        let service = upstream.service(call.maker)?;
        let send = async |body| {
            let sent = with_retries(upstream.config.retries, || self.send(service, call, body, program, asked));
            sent.await.map_err(|failure| service.fault(&failure))
        };
        match send(call.counting_body.as_ref().unwrap_or(&call.body)).await? {
            // Not every server knows it.
            (refusal, None) if call.counting_body.is_some() && refusal.body.contains("stream_options") => {
                send(&call.body).await
            }
            answered => Ok(answered),
        }
    }

    async fn send(
        &self,
        service: &Service,
        call: &Call,
        body: &Bytes,
        program: &Program,
        asked: Instant,
    ) -> Result<(Answer, Option<Reply>), Failure> {
        service.admit().await?;
        let (waited, has_begun) = (asked.elapsed(), AtomicBool::new(false));
        let is_awaited = || match waited >= HELD_UP && program.is_closed() && !has_begun.load(Ordering::Relaxed) {
            true => {
                Err(Failure::new("the agent gave up on a call that a rate limit or a retry had held up", Kind::Final))
            }
            false => Ok(()),
        };
        is_awaited()?;
        let request = service.request(call.method.clone(), &call.path, &call.query);
        let pass = |part: Answer| {
            has_begun
                .fetch_or(program.send(Answer { body: call.as_asked(part.body), ..part }).is_ok(), Ordering::Relaxed);
        };
        let read =
            Answer::to(request.headers(call.headers.clone()).body(body.clone()), pass).await.and_then(|mut answer| {
                if !answer.is_success() {
                    answer.body = service.without_key(&answer.body);
                }
                self.read(call, &answer, |usage| self.charge(call, usage)).map(|reply| (answer, reply))
            });
        match read {
            Ok(answered) => is_awaited().map(|()| answered),
            Err(mut failure) => {
                if failure.is_paid && call.form.is_some() {
                    self.charge(call, call.usage_at_most());
                }
                // The program has read part of this answer, so only its episode can begin anew.
                if has_begun.into_inner() && matches!(failure.kind, Kind::Passing(_) | Kind::RateLimited(_)) {
                    failure.kind = Kind::Final;
                }
                Err(failure)
            }
        }
    }

    /// No reply for a free request, or for one that the service finds fault with, which is the program's to read.
    fn read(&self, call: &Call, answer: &Answer, charge: impl Fn(Usage)) -> Result<Option<Reply>, Failure> {
        let read = match call.form {
            Some(form) if answer.is_success() => {
                let (api, whole) = reading::answer(form, &(self.terms.hide)(&answer.body));
                answer.reply(api, &whole, &call.request, &charge).map(Some)
            }
            None if answer.is_success() || answer.status == 404 => Ok(None),
            _ => Err(answer.failure(&answer.json())),
        };
        read.or_else(|failure| match failure.kind {
            Kind::Filtered => Ok(Some(Reply::refused(&failure.message))),
            Kind::OutOfRoom => {
                let usage = call.usage_at_most();
                charge(usage);
                Ok(Some(Reply { cut_off: true, usage, ..Reply::default() }))
            }
            Kind::Refused => Ok(None),
            _ => Err(failure),
        })
    }

    fn charge(&self, call: &Call, usage: Usage) {
        let upstream = &self.terms.upstream;
        upstream.quota.spend(upstream.config.cost_at(call.model.as_deref(), usage).unwrap_or_default());
    }
}
