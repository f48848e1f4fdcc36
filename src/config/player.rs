//! The agents of a run, with every setting resolved and their files read.

use std::collections::BTreeMap;
use std::path::Path;

use coact_base::error::{Error, Result};
use coact_base::files::{self, sha256};
use coact_base::process::{Program, obstacle_to_hiding};
use coact_env::Driver;
use coact_model::{ModelConfig, Role};
use coact_task::Task;
use serde_json::{Map, json};

use super::agent::{AgentConfig, FIXED};
use super::file::Config;
use super::mode::{Mode, Recording};
use crate::agent::{AgentSpec, Drives, ProgramSpec, Speech};
use crate::experiment::{Replay, Sources, Variant, files_of_agent};
use crate::knowledge::{Lessons, Search};
use crate::store::check_agent_name;

#[derive(Default)]
pub(crate) struct Player {
    pub(crate) name: String,
    pub(crate) spec: AgentSpec,
    pub(crate) texts: BTreeMap<Speech, String>,
    /// Of the roles that do not have the run's.
    pub(crate) own_models: BTreeMap<Role, ModelConfig>,
    pub(crate) program: Option<Program>,
    pub(crate) search: Option<Search>,
    pub(crate) lessons: Option<Lessons>,
    pub(crate) sources: Sources,
}

impl Player {
    pub(crate) fn all(config: &Config, mode: &Mode, tasks: &[Task]) -> Result<Vec<Self>> {
        for (name, table) in &config.agents {
            if FIXED.contains(&name.as_str()) {
                let hint = format!("give it a new name, and kind = \"{name}\"");
                return Err(Error::new(format!("[agents.{name}] would change a fixed agent"), hint));
            }
            AgentConfig::read(name, table).map_err(|e| e.about(&format!("[agents.{name}]")))?;
        }
        let mut players: Vec<Self> = Vec::new();
        for name in config.run.agents.iter().map(|name| name.trim().to_lowercase()) {
            if players.iter().any(|player| player.name == name) {
                let hint = "name it once, and use --trials to run it again";
                return Err(Error::new(format!("the agent {name} is named twice"), hint));
            }
            check_agent_name(&name)?;
            players.push(match mode {
                Mode::Play | Mode::Check => Self::configured(&name, config, tasks)?,
                Mode::Serve { timeout_seconds, .. } => {
                    Self::bare(&name, AgentSpec::Client { timeout_seconds: Some(*timeout_seconds) })
                }
                Mode::Replay(recording) => Self::recorded(&name, recording, config, tasks)?,
            });
        }
        if players.is_empty() {
            return Err(Error::new("no agent is named", "pass --agents react,coact,coact-fs"));
        }
        Ok(players)
    }

    /// With its built-in texts, and nothing of the user's.
    fn bare(name: &str, spec: AgentSpec) -> Self {
        let texts = spec.texts().into_iter().map(|(speech, text)| (speech, text.to_owned())).collect();
        Self { name: name.to_owned(), spec, texts, ..Self::default() }
    }

    fn configured(name: &str, config: &Config, tasks: &[Task]) -> Result<Self> {
        let (own, spec) = AgentConfig::read(name, config.agents.get(name).unwrap_or(&Map::new()))?;
        let mut player = Self::bare(name, spec);
        let read = player.read_texts(&own, config.folder()).and_then(|()| player.equip(&own, config, tasks));
        read.map(|()| player)
            .map_err(|e| if config.agents.contains_key(name) { e.about(&format!("[agents.{name}]")) } else { e })
    }

    /// The recording decides what it is. The config gives what no recording holds: code, documents and prices.
    fn recorded(name: &str, recording: &Recording, config: &Config, tasks: &[Task]) -> Result<Self> {
        let run = recording.folder.path.display();
        let Variant { spec, prompts, models, sources, edition: _ } = match recording.manifest.agents.get(name) {
            _ if matches!(recording.replay, Replay::ActionsOf(_)) => return Ok(Self::bare(name, AgentSpec::Absent {})),
            None => return Self::configured(name, config, tasks)?.fitting(recording),
            Some(variant) => variant.clone(),
        };
        if matches!(spec, AgentSpec::Client { .. } | AgentSpec::Absent {}) {
            let cause = format!("{run} holds the actions of {name}, and no replies of a model");
            return Err(Error::new(cause, "use --replay-actions"));
        }
        let mut player = Self::bare(name, spec).fitting(recording)?;
        let own = AgentConfig::read(name, config.agents.get(name).unwrap_or(&Map::new()));
        if let Ok((own, _)) = &own {
            player.equip(own, config, tasks)?;
        }
        let lacks_program = player.spec.program().is_some() != player.program.is_some();
        if lacks_program
            || sources.search.is_some() != player.search.is_some()
            || sources.lessons.is_some() != player.lessons.is_some()
        {
            let cause = format!("{name} had a program, documents or lessons in {run} that a recording does not hold");
            return Err(Error::new(
                cause,
                format!("name the config file that has its [agents.{name}], or use --replay-actions"),
            ));
        }
        player.texts.extend(prompts);
        let priced = std::mem::take(&mut player.own_models);
        for (role, spec) in models {
            let keys = json!(spec).as_object().cloned().unwrap_or_default();
            player.add_model(role, priced.get(&role).unwrap_or(&config.model), &keys)?;
        }
        Ok(player)
    }

    /// Refuses replies that were given to an edition of it which asked other questions.
    fn fitting(self, recording: &Recording) -> Result<Self> {
        let kin = recording.manifest.agents.values().filter(|recorded| recorded.spec.is_same_kind(&self.spec));
        let mut editions = kin.map(|recorded| recorded.edition);
        let Some(then) = editions.find(|then| !self.spec.replayable_editions().contains(then)) else { return Ok(self) };
        let (run, name, now) = (recording.folder.path.display(), &self.name, self.spec.edition());
        Err(Error::new(
            format!("the replies in {run} were given to edition {then} of {name}, and edition {now} asks otherwise"),
            "use --replay-actions, which plays and scores the recorded actions again",
        ))
    }

    fn read_texts(&mut self, own: &AgentConfig, folder: &Path) -> Result<()> {
        let instructions = own.prompts.iter().map(|(role, file)| ((*role).into(), file));
        for (speech, file) in instructions.chain(own.verdict_prompt.iter().map(|file| (Speech::Verdict, file))) {
            self.require(speech)?;
            let path = folder.join(file);
            let text = files::read_text(&path)?.replace("\r\n", "\n").replace('\r', "\n");
            if text.trim().is_empty() {
                return Err(Error::new(format!("{} is empty", path.display()), "write the agent's instructions in it"));
            }
            speech.check(&text).map_err(|e| e.about(&path.display().to_string()))?;
            self.texts.insert(speech, text);
        }
        Ok(())
    }

    fn equip(&mut self, own: &AgentConfig, config: &Config, tasks: &[Task]) -> Result<()> {
        own.models.iter().try_for_each(|(role, keys)| self.add_model(*role, &config.model, keys))?;
        let program = own.command.as_ref().map(|line| line.in_folder(config.folder())).transpose();
        self.program = program.map_err(|e| Error::new(e, "correct `command`; it runs in the config file's folder"))?;
        let sites: Vec<String> = tasks.iter().flat_map(Task::sites_used).chain(config.sites.keys().cloned()).collect();
        self.search =
            own.search.as_ref().map(|source| Search::open(source, config.folder(), tasks, &sites)).transpose()?;
        self.lessons = own.lessons.as_ref().map(|path| Lessons::read(&config.folder().join(path))).transpose()?;
        let files = self.program.as_ref().map(|program| files_of_agent(program, own.files.as_deref()));
        self.sources = Sources {
            // Its arguments may hold a key.
            command: self
                .program
                .as_ref()
                .map(|program| sha256(json!([program.path.file_name(), program.arguments]).to_string())),
            files: files.transpose()?.unwrap_or_default(),
            search: self.search.as_ref().map(Search::identity),
            lessons: self.lessons.as_ref().map(|lessons| sha256(json!(lessons).to_string())),
        };
        Ok(())
    }

    fn add_model(&mut self, role: Role, base: &ModelConfig, keys: &Map<String, serde_json::Value>) -> Result<()> {
        self.require(role.into())?;
        let model =
            base.with(keys).map_err(|e| Error::new(format!("models.{role}: {e}"), "use the keys of [model]"))?;
        self.own_models.insert(role, model);
        Ok(())
    }

    fn require(&self, speech: Speech) -> Result<()> {
        let cause = match speech {
            _ if self.texts.contains_key(&speech) => return Ok(()),
            Speech::Verdict if self.texts.contains_key(&Role::Executor.into()) => return Ok(()),
            Speech::Instructions(role) => format!("it has no role `{role}`"),
            Speech::Verdict => "it has no executor to give a verdict".to_owned(),
        };
        Err(Error::new(
            cause,
            "react and generalist have `react`, and computer has `computer`; the CoAct kinds have `planner` and `executor`",
        ))
    }

    pub(crate) fn roles(&self) -> impl Iterator<Item = Role> + use<'_> {
        self.texts.keys().filter_map(|speech| if let Speech::Instructions(role) = speech { Some(*role) } else { None })
    }

    /// The model of each of its roles.
    pub(crate) fn models<'a>(&'a self, usual: &'a ModelConfig) -> impl Iterator<Item = (Role, &'a ModelConfig)> {
        self.roles().map(move |role| (role, self.own_models.get(&role).unwrap_or(usual)))
    }

    pub(crate) fn driver(&self) -> Driver {
        match &self.spec {
            AgentSpec::Program(ProgramSpec { drives: Drives::Browser, .. }) => Driver::Browser,
            AgentSpec::Program(_) | AgentSpec::Client { .. } => Driver::Program,
            _ => Driver::Harness,
        }
    }

    /// A warning, if it is a program from which the answers are not hidden.
    pub(crate) fn exposure(&self) -> Option<String> {
        let cause = match self.spec.program()?.sees_answers {
            true => "it has `sees_answers`".to_owned(),
            false => format!("this machine cannot hide them ({})", obstacle_to_hiding()?),
        };
        Some(format!("{} can read the tasks' answers and the run folders while it plays, as {cause}", self.name))
    }

    /// Whether it is a program whose model calls go through us.
    pub(crate) fn has_proxy(&self) -> bool {
        self.spec.program().is_some_and(ProgramSpec::has_proxy)
    }

    /// What makes its comparison with the others less than like for like.
    pub(crate) fn warnings(&self, tasks: &[Task]) -> Vec<String> {
        let name = &self.name;
        let overlap = self.lessons.as_ref().map_or(0, |lessons| lessons.templates_among(tasks));
        let leak = (overlap > 0).then(|| {
            format!("the lessons of {name} come from {overlap} of the templates being tested, so its rate overstates what it does on new tasks")
        });
        let idle = self.lessons.as_ref().and_then(|lessons| lessons.idle_site(tasks));
        let idle =
            idle.map(|site| format!("the lessons of {name} are for other sites, such as {site}, so none is used"));
        let other_model = |(role, model): (&Role, &ModelConfig)| {
            let model = model.name.as_deref().map(|model| format!(" ({model})")).unwrap_or_default();
            format!("the {role} of {name} has model settings of its own{model}, so a difference may be the model's")
        };
        let own_ways = (self.driver() == Driver::Browser).then(|| {
            format!(
                "{name} drives the browser itself, with its own observation and actions and no budget of steps, so its \
                 steps are not comparable with those of the other agents"
            )
        });
        self.own_models.iter().map(other_model).chain(leak).chain(idle).chain(own_ways).collect()
    }
}
