//! `/reset`, `/step` and `/state`. OpenEnv's own server keeps nothing between them; here `episode_id` joins them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use coact_base::sync::locked;
use serde::Deserialize;
use serde_json::{Value, json};

use super::MAX_MESSAGE_BYTES;
use super::session::{Session, describe, read};
use crate::agent::Move;
use crate::runner::{Desk, Refusal, Wish};

/// Episodes that have timed out are kept until there are this many, so that a late client hears why.
const MAX_SESSIONS: usize = 256;

struct Sessions {
    desk: Arc<Desk>,
    /// Those between two requests, by their episodes' ids.
    resting: Mutex<HashMap<String, Session>>,
}

#[derive(Deserialize)]
struct Step {
    episode_id: String,
    action: Move,
}

#[derive(Deserialize)]
struct Which {
    episode_id: Option<String>,
}

/// `Json` refuses every content type that a web page can send unasked.
pub(super) fn routes(desk: Arc<Desk>) -> Router {
    Router::new()
        .route("/reset", post(reset))
        .route("/step", post(step))
        .route("/state", get(state))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .with_state(Arc::new(Sessions { desk, resting: Mutex::default() }))
}

async fn reset(State(sessions): State<Arc<Sessions>>, Json(body): Json<Value>) -> Result<Json<Value>, Refusal> {
    let wish: Wish = read(body)?;
    let earlier = wish.episode_id.as_ref().and_then(|id| locked(&sessions.resting).remove(id));
    let mut session = earlier.unwrap_or_else(|| Session::new(&sessions.desk));
    let reply = session.reset(wish).await?;
    sessions.keep(session);
    Ok(Json(reply))
}

async fn step(State(sessions): State<Arc<Sessions>>, Json(body): Json<Value>) -> Result<Json<Value>, Refusal> {
    let Step { episode_id, action } = read(body)?;
    let mut session = locked(&sessions.resting).remove(&episode_id).ok_or(Refusal::NoEpisode)?;
    let reply = session.step(action).await?;
    if reply["done"] == false {
        sessions.keep(session);
    }
    Ok(Json(reply))
}

async fn state(State(sessions): State<Arc<Sessions>>, Query(which): Query<Which>) -> Result<Json<Value>, Refusal> {
    Ok(Json(match which.episode_id {
        Some(id) => locked(&sessions.resting).get(&id).ok_or(Refusal::NoEpisode)?.state(),
        None => Session::new(&sessions.desk).state(),
    }))
}

impl Sessions {
    fn keep(&self, session: Session) {
        let mut resting = locked(&self.resting);
        if resting.len() >= MAX_SESSIONS {
            resting.retain(|_, other| other.is_playing());
        }
        resting.insert(session.episode_id.clone().unwrap_or_default(), session);
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::NoEpisode => StatusCode::NOT_FOUND,
            Self::NoneLeft | Self::TimedOut(_) => StatusCode::GONE,
            Self::Busy(_) | Self::SiteHeld(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Fault(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(json!({ "detail": describe(&self) }))).into_response()
    }
}
