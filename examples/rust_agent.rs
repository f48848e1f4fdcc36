//! A toy agent: it clicks the first link that the objective names, and stops.
//!
//! Run it with `cargo build --example rust_agent`, then `coact run examples/agents.toml --agents rust --task-ids 1000`.

use coact::protocol::{Agent, Observation, Reply, serve};

#[derive(Default)]
struct LinkFollower {
    has_clicked: bool,
}

impl Agent for LinkFollower {
    fn step(&mut self, seen: &Observation) -> Reply {
        let objective = seen.objective.to_lowercase();
        let named = seen
            .elements
            .iter()
            .find(|element| element.role == "link" && objective.contains(&element.name.to_lowercase()));
        match named.filter(|_| !std::mem::replace(&mut self.has_clicked, true)) {
            Some(link) => {
                Reply::action(format!("click [{}]", link.id)).with_thought(format!("It says {:?}.", link.name))
            }
            None => Reply::action("stop []"),
        }
    }
}

fn main() -> std::io::Result<()> {
    serve(LinkFollower::default())
}
