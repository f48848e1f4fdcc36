//! Finds the answer to one call of a program, at the service or in a recording, and writes it down.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use coact_base::error::{Error, Fault};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::call::Call;
use super::{Shared, numbering, reading};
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

#[derive(Serialize, Deserialize)]
struct Recorded {
    #[serde(flatten)]
    answer: Answer,
    /// The numbers by which its request showed the page's elements.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    elements: Vec<u64>,
}

impl Shared {
    pub(super) async fn answer(&self, call: &Call, key: String, program: &Program) -> Result<(), Fault> {
        let (terms, is_replay) = (&self.terms, self.terms.replies.is_replay());
        let elements = numbering::shown(call.request.messages.last().map_or("", |last| &last.content));
        let (answer, reply) = if is_replay {
            let surplus = || Fault::Replay("the agent made more model calls than were recorded".to_owned());
            let recorded: Recorded = terms.replies.recorded(&key).ok_or_else(surplus)?;
            let body = numbering::renumbered(&(terms.reveal)(&recorded.answer.body), &recorded.elements, &elements);
            let answer = Answer { body, ..recorded.answer };
            let reply = self.read(call, &answer).map_err(|failure| Fault::Model(failure.message))?;
            (answer, reply)
        } else {
            self.fetch(call, program).await?
        };
        let hidden = Recorded { answer: Answer { body: (terms.hide)(&answer.body), ..answer.clone() }, elements };
        terms.replies.put(&key, &hidden)?;
        let exchange = reply.map(|reply| Exchange {
            role: Role::Program,
            model: call.model.clone(),
            key,
            messages: call.request.messages.clone(),
            cost: terms.upstream.config.cost_at(call.model.as_deref(), reply.usage),
            reply,
            shared: is_replay,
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
        if is_replay || !answer.is_stream() {
            _ = program.send(Answer { body: call.as_asked(answer.body), ..answer });
        }
        Ok(())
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
                self.read(call, &answer).map(|reply| (answer, reply))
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
    fn read(&self, call: &Call, answer: &Answer) -> Result<Option<Reply>, Failure> {
        let read = match call.form {
            Some(form) if answer.is_success() => {
                let (api, whole) = reading::answer(form, &(self.terms.hide)(&answer.body));
                answer.reply(api, &whole, &call.request, |usage| self.charge(call, usage)).map(Some)
            }
            None if answer.is_success() || answer.status == 404 => Ok(None),
            _ => Err(answer.failure(&answer.json())),
        };
        read.or_else(|failure| match failure.kind {
            Kind::Filtered => Ok(Some(Reply::refused(&failure.message))),
            Kind::OutOfRoom => {
                let usage = call.usage_at_most();
                self.charge(call, usage);
                Ok(Some(Reply { cut_off: true, usage, ..Reply::default() }))
            }
            Kind::Refused => Ok(None),
            _ => Err(failure),
        })
    }

    fn charge(&self, call: &Call, usage: Usage) {
        let (upstream, is_live) = (&self.terms.upstream, !self.terms.replies.is_replay());
        upstream
            .quota
            .spend(upstream.config.cost_at(call.model.as_deref(), usage).filter(|_| is_live).unwrap_or_default());
    }
}
