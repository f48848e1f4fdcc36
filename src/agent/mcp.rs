//! An agent that is given our observation and actions as the tools of an MCP server.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::Router;
use base64::prelude::{BASE64_STANDARD, Engine};
use coact_base::error::{Fault, Result};
use coact_base::loopback::Server;
use coact_browser::ActionSet;
use coact_env::PictureFile;
use coact_model::{Caller, Picture};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::contract::{Agent, Asked, Decision, Setback, Situation};
use super::event::Event;
use super::launch::Start;
use super::program::Running;
use super::prompts;

const OBSERVE: &str = "observe";
const ABOUT_OBSERVE: &str = "Show the objective and the page. It costs no step, and every action shows the page too.";
const ENDED: &str = "The episode has ended.";
/// For a program to take in that it has ended, and to end by itself.
const FAREWELL: Duration = Duration::from_secs(2);

pub(super) struct Mcp {
    program: Running,
    calls: mpsc::UnboundedReceiver<Call>,
    /// The call whose action is being taken.
    waiting: Option<oneshot::Sender<CallToolResult>>,
    events: Vec<Event>,
    _server: Server,
}

type Call = (CallToolRequestParams, oneshot::Sender<CallToolResult>);

#[derive(Clone)]
struct Tools {
    set: ActionSet,
    calls: mpsc::UnboundedSender<Call>,
}

impl Mcp {
    pub(super) async fn start(start: Start, objective: &str, set: ActionSet) -> Result<Self> {
        let (sender, calls) = mpsc::unbounded_channel();
        let tools = Tools { set, calls: sender };
        let settings = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
        let service =
            StreamableHttpService::new(move || Ok(tools.clone()), Arc::new(NeverSessionManager::default()), settings);
        // No web page and no other user of the machine can know it.
        let path = format!("/{}/mcp", uuid::Uuid::new_v4().simple());
        let server = Server::start("the MCP server", Router::new().route_service(&path, service), 0).await?;
        let program = Running::start(start.with("COACT_MCP_URL", &(server.url() + &path)), objective)?;
        Ok(Self { program, calls, waiting: None, events: Vec::new(), _server: server })
    }
}

/// What the built-in agents are shown at a turn.
fn shown(situation: &Situation<'_>, model: &Caller<'_>) -> Result<Vec<ContentBlock>, Fault> {
    let picture =
        situation.page.picture.iter().map(|png| ContentBlock::image(BASE64_STANDARD.encode(&**png), "image/png"));
    Ok([ContentBlock::text(prompts::turn(prompts::REACT_TURN, situation, &[], model)?)]
        .into_iter()
        .chain(picture)
        .collect())
}

/// The task's pictures, each after its label.
fn given(situation: &Situation<'_>) -> Vec<ContentBlock> {
    let each = situation.pictures.iter().map(PictureFile::for_model).enumerate();
    let blocks = |(place, picture): (usize, Picture)| {
        [ContentBlock::text(Picture::label(place)), ContentBlock::image(picture.base64(), picture.media_type())]
    };
    each.flat_map(blocks).collect()
}

#[async_trait]
impl Agent for Mcp {
    async fn step(&mut self, situation: &Situation<'_>, model: &mut Caller<'_>) -> Asked<Decision> {
        if let Some(caller) = self.waiting.take() {
            let result = if situation.problem.is_some() { CallToolResult::error } else { CallToolResult::success };
            _ = caller.send(result(shown(situation, model)?));
        }
        loop {
            let (call, caller) = tokio::select! {
                biased;
                ended = self.program.ended() => {
                    let (ending, event) = ended?;
                    self.events.push(event);
                    return Ok(Decision::End(ending));
                }
                Some(call) = self.calls.recv() => call,
            };
            if call.name == OBSERVE {
                _ = caller.send(CallToolResult::success([shown(situation, model)?, given(situation)].concat()));
                continue;
            }
            self.waiting = Some(caller);
            let action = situation.page.actions.call(&call.name, &json!(call.arguments));
            return action.map(Decision::from).map_err(Setback::Unreadable);
        }
    }

    async fn leave(&mut self, _: Option<&Situation<'_>>, _: &mut Caller<'_>) -> Result<(), Fault> {
        self.waiting = None;
        self.calls.close();
        while self.calls.try_recv().is_ok() {}
        _ = tokio::time::timeout(FAREWELL, self.program.ended()).await;
        Ok(())
    }

    fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("coact", env!("CARGO_PKG_VERSION")))
            .with_instructions(
                "These tools operate a web browser. Call observe first, and stop when the objective is met.",
            )
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |name, about, schema: Value| Tool::new(name, about, schema.as_object().cloned().unwrap_or_default());
        let observe = tool(OBSERVE, ABOUT_OBSERVE, json!({ "type": "object", "properties": {} }));
        let actions =
            self.set.tools().into_iter().map(|action| tool(action.name, action.description, action.parameters));
        Ok(ListToolsResult::with_all_items([observe].into_iter().chain(actions).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (caller, result) = oneshot::channel();
        _ = self.calls.send((call, caller));
        Ok(result.await.unwrap_or_else(|_| CallToolResult::success(vec![ContentBlock::text(ENDED)])).into())
    }
}
