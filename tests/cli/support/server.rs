//! Web servers on loopback that live as long as a test holds them.

use std::sync::LazyLock;

use axum::Router;
use axum::response::Html;
use axum::routing::any;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub struct Server {
    pub url: String,
    task: JoinHandle<std::io::Result<()>>,
}

impl Server {
    pub fn start(routes: Router) -> Self {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        Self { url, task: RUNTIME.spawn(axum::serve(listener, routes).into_future()) }
    }

    /// The address of a server that has just stopped.
    pub fn stopped() -> String {
        let mut server = Self::start(Router::new());
        server.task.abort();
        _ = RUNTIME.block_on(&mut server.task);
        server.url.clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Fixed pages by their paths.
pub fn pages(pages: &[(&str, &str)]) -> Router {
    pages.iter().fold(Router::new(), |routes, (path, body)| {
        let page = format!("<!doctype html><meta charset=utf-8>{body}");
        routes.route(path, any(async || Html(page)))
    })
}
