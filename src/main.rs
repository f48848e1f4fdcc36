//! The `coact` command.

use coact::PracticeSite;

#[tokio::main]
async fn main() -> Result<(), coact::Error> {
    if let Some(path) = std::env::args_os().nth(1) {
        return coact::export_practice_tasks(path.as_ref());
    }
    let mut sites = Vec::new();
    for name in PracticeSite::names() {
        let site = PracticeSite::start(name, 0).await?;
        println!("{name} {}", site.url());
        sites.push(site);
    }
    std::future::pending().await
}
