//! From a manifest and a launch to a command line, with the sandbox around it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use reeve_contracts::{ApiError, Driver, ErrorCode, Permissions, Result};
use serde_json::Value;

use super::template::{self, Filling};
use super::{Agent, Condition, Folder, Manifest};
use crate::folders::read_regular;
use crate::process::{Env, Spec};
use crate::runtime::launch::{PromptFiles, ReportServer};
use crate::runtime::private::{Layout, Private};
use crate::runtime::{Launch, terminal};
use crate::sandbox::bridge::Bridge;
use crate::secrets::{is_secret_name, mask};

/// Keep it for as long as the program runs.
pub struct Equipped {
    pub spec: Spec,
    pub server: Option<ReportServer>,
    _folders: Vec<Private>,
    _bridge: Option<Bridge>,
}

impl Manifest {
    /// With the variables that it sets whatever the run.
    pub(super) fn environment(&self, env: &Env) -> Env {
        Filling { env: env.clone(), ..Filling::default() }.variables(self.env.iter())
    }

    /// Sets its variables for this launch, and gives its arguments.
    fn apply(&self, launch: &mut Launch, filling: &Filling) -> Vec<String> {
        let holds = |condition: &Condition| match condition {
            Condition::Ask => launch.permissions != Permissions::Auto,
            Condition::Auto => launch.permissions == Permissions::Auto,
            Condition::Trusted => launch.trusted,
            Condition::Untrusted => !launch.trusted,
            Condition::Model => launch.spec.model.is_some(),
        };
        let additions: Vec<_> = self.when.iter().filter(|(when, _)| holds(when)).map(|(_, it)| it).collect();
        let variables = || self.env.iter().chain(additions.iter().flat_map(|it| &it.env));
        launch.env = filling.variables(variables());
        launch.withheld.extend(variables().map(|(name, _)| name.clone()).filter(|name| is_secret_name(name)));
        mask::learn_from(&launch.env);
        self.args.iter().chain(additions.iter().flat_map(|it| &it.args)).flat_map(|arg| filling.item(arg)).collect()
    }
}

impl Agent {
    /// For a driver that makes its own command line. Gives the arguments that come before the driver's.
    pub(super) fn adjust(&self, launch: &mut Launch) -> Result<Vec<String>> {
        self.distrust(launch)?;
        let files = launch.write_prompt_files()?;
        let filling = filling(launch, &files, None);
        Ok(self.manifest.apply(launch, &filling))
    }

    pub(super) fn equip(&self, launch: &mut Launch) -> Result<Equipped> {
        let (cli, manifest) = (&self.cli, self.manifest);
        let program = cli.locate(&launch.env)?;
        self.distrust(launch)?;
        let serves = manifest.hands_off() && manifest.driver == Driver::Acp || manifest.uses(&["server_program"]);
        let server = serves.then(|| launch.report_server()).transpose()?;
        let _bridge = launch.reach_model(cli)?;
        let files = launch.write_prompt_files()?;
        let mut filling = filling(launch, &files, server.as_ref());
        let mut _folders = Vec::new();
        for (folder, layout) in manifest.folders.iter().zip(cli.layouts) {
            // Nothing else could make it look for its folder in another place.
            if launch.sandbox.can_mount() || !folder.variable.is_empty() {
                _folders.push(mount(folder, layout, launch, &filling)?);
            }
        }
        filling.env = launch.env.clone();
        let mut tables = manifest.env.iter().filter(|(_, value)| value.is_object());
        tables.try_for_each(|(name, _)| mergeable(name, launch.env.get(name)))?;
        let args = manifest.apply(launch, &filling);
        if manifest.driver == Driver::Acp {
            withhold(launch, &files)?;
        }
        Ok(Equipped {
            spec: Spec::confined(program, &launch.sandbox, &launch.env).args(args),
            server,
            _folders,
            _bridge,
        })
    }

    /// Keeps a repository's own settings from the agent, until the user trusts them.
    fn distrust(&self, launch: &mut Launch) -> Result<()> {
        if launch.trusted {
            return Ok(());
        }
        let (repository, work) = (&self.manifest.repository, launch.sandbox.work().to_owned());
        launch.add_repository_instructions(&repository.instructions.iter().map(String::as_str).collect::<Vec<_>>());
        for name in repository.hide.as_ref().unwrap_or(&repository.settings) {
            let path = work.join(name);
            if path.symlink_metadata().is_err() {
                continue;
            }
            // A link may lead elsewhere inside the sandbox than it does here.
            if !launch.sandbox.confines() || !path.canonicalize().is_ok_and(|real| real == path) {
                let cause = if launch.sandbox.confines() { "it is a link" } else { "there is no sandbox" };
                let message = format!("{} would load {name}, which cannot be hidden: {cause}", self.cli.label);
                return Err(ApiError::new(ErrorCode::Forbidden, message)
                    .hint("Read it, and allow it with `reeve workspace trust`; or use another agent."));
            }
            launch.sandbox = launch.sandbox.clone().hide(&path);
            launch.spec.instructions +=
                &format!("\n\n{name} is hidden from you, so git may call it deleted. It is not: leave it alone.");
        }
        Ok(())
    }
}

fn filling(launch: &Launch, files: &PromptFiles, server: Option<&ReportServer>) -> Filling {
    let path = |path: &Path| path.to_string_lossy().into_owned();
    let texts = [
        ("instructions", terminal::argument(&launch.spec.instructions, "Your guidance", &files.instructions)),
        ("instructions_file", path(&files.instructions)),
        ("model", launch.spec.model.clone().unwrap_or_default()),
        ("objective", terminal::objective(launch, files)),
        ("objective_file", path(&files.objective)),
        ("random", uuid::Uuid::new_v4().simple().to_string()),
        ("server_program", server.map(|server| server.0.clone()).unwrap_or_default()),
        ("worktree", path(launch.sandbox.work())),
    ];
    let server_args = server.map(|server| server.1.to_vec()).unwrap_or_default();
    Filling { env: launch.env.clone(), texts: texts.into(), server_args }
}

/// Also writes the manifest's files there, read-only. The user's own JSON file of that name is laid over a table.
fn mount(folder: &Folder, layout: &'static Layout, launch: &mut Launch, filling: &Filling) -> Result<Private> {
    let users = layout.users(&launch.env)?;
    let private = layout.mount(launch, None)?;
    for (name, template) in &folder.files {
        let content = match filling.value(template) {
            Value::String(text) => text,
            table if name.ends_with(".toml") => toml::to_string(&table).map_err(|error| {
                ApiError::new(ErrorCode::InvalidConfig, format!("{name} cannot be written as TOML: {error}"))
                    .hint("Make it a table in the manifest.")
            })?,
            table => {
                let own = users.join(name).canonicalize().ok().and_then(|file| read_regular(&file));
                mergeable(&users.join(name).to_string_lossy(), own.as_deref())?;
                let own = own.and_then(|text| serde_json::from_str(&text).ok());
                own.into_iter().fold(table, template::merge).to_string()
            }
        };
        let file = private.outside.join(name);
        std::fs::create_dir_all(file.parent().unwrap_or(&file))?;
        std::fs::write(&file, content)?;
        launch.sandbox = launch.sandbox.clone().read_only_at(&file, &private.inside.join(name));
    }
    Ok(private)
}

/// Otherwise the user's own settings would be dropped without a word.
fn mergeable(place: &str, own: Option<&str>) -> Result<()> {
    let Some(Err(error)) = own.map(serde_json::from_str::<Value>) else { return Ok(()) };
    Err(ApiError::new(ErrorCode::InvalidConfig, format!("Reeve cannot add its settings to {place}: {error}"))
        .hint("Make it plain JSON, with no comments."))
}

/// The protocol has no say in the environment of an agent's commands. So `bash -c` is made to drop the keys.
fn withhold(launch: &mut Launch, files: &PromptFiles) -> Result<()> {
    let Some(bash) = launch.env.find("bash") else { return Ok(()) };
    let (folder, bash) = (files.objective.with_file_name("bin"), bash.to_string_lossy());
    let (unset, bash) = (launch.unsetting(), shell_words::quote(&bash));
    let script = format!("#!/bin/sh\ncase \" $1 $2 $3 \" in *' -c '* | *' -lc '*)\n{unset}esac\nexec {bash} \"$@\"\n");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("bash"), script)?;
    std::fs::set_permissions(folder.join("bash"), std::fs::Permissions::from_mode(0o755))?;
    let path = format!("{}:{}", folder.display(), launch.env.get("PATH").unwrap_or("/usr/bin:/bin"));
    launch.env = launch.env.clone().with("PATH", path);
    Ok(())
}
