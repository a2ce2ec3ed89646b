//! The runtime that a manifest describes.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use async_trait::async_trait;
use reeve_contracts::{Capabilities, Driver, Result, RuntimeInfo};
use serde_json::Value;

use super::template::Filling;
use super::{Folder, LoginFile, Manifest, Quirks};
use crate::basics::lock;
use crate::folders::read_regular;
use crate::process::Env;
use crate::runtime::cli::Cli;
use crate::runtime::converse::converse;
use crate::runtime::login::Login;
use crate::runtime::private::Layout;
use crate::runtime::{Controls, Launch, Payer, Reports, Runtime, acp, claude, codex, command, terminal};

type Stamp = (PathBuf, Option<SystemTime>);

pub struct Agent {
    pub manifest: &'static Manifest,
    pub(super) cli: Cli,
    quirks: &'static Quirks,
    /// Of this program, as it was when it was asked.
    version: Mutex<Option<(Stamp, String)>>,
}

fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn words(texts: impl IntoIterator<Item = &'static String>) -> &'static [&'static str] {
    texts.into_iter().map(String::as_str).collect::<Vec<_>>().leak()
}

impl Agent {
    pub(super) fn keep(manifest: Manifest) -> &'static Self {
        let manifest = keep(manifest);
        let base = match manifest.driver {
            Driver::Claude => Some(&claude::CLI),
            Driver::Codex => Some(&codex::CLI),
            _ => None,
        };
        let own_layouts = || &*manifest.folders.iter().map(layout).collect::<Vec<_>>().leak();
        let layouts = base.map_or_else(own_layouts, |base| base.layouts);
        let joined = |own: &'static Vec<String>, usual: Option<&[&'static str]>| {
            &*[words(own), usual.unwrap_or_default()].concat().leak()
        };
        let usual_hint = || keep(format!("Log in to {} in a terminal, or set its key.", manifest.label()));
        let cli = Cli {
            program: &manifest.program,
            label: manifest.label(),
            package: &manifest.package,
            version_args: manifest.version_args.as_ref().map_or(&["--version"], words),
            login_hint: manifest.login.hint.as_ref().unwrap_or_else(usual_hint),
            layouts,
            credentials: joined(&manifest.login.keys, base.map(|base| base.credentials)),
            repository_files: joined(&manifest.repository.settings, base.map(|base| base.repository_files)),
            endpoints: keep(move |env: &Env| {
                let filling = Filling { env: manifest.environment(env), ..Filling::default() };
                let own = manifest.network.endpoints.iter().map(|url| filling.text(url));
                let set = manifest.network.setting.iter().flat_map(|key| addresses(layouts, key, env));
                let usual = base.into_iter().flat_map(|base| (base.endpoints)(&filling.env));
                own.chain(set).chain(usual).filter(|url| !url.is_empty()).collect()
            }),
        };
        let quirks = manifest.acp.as_ref().unwrap_or_else(|| keep(Quirks::default()));
        keep(Self { manifest, cli, quirks, version: Mutex::default() })
    }

    /// Some agents take seconds to start, so the program is asked only once, and only if npm has not said.
    async fn version(&self, env: &Env) -> Result<Option<String>> {
        let program = self.cli.locate(env)?.canonicalize()?;
        if let Some(version) = packaged_version(&program).filter(|_| !self.cli.package.is_empty()) {
            return Ok(Some(version));
        }
        if self.cli.version_args.is_empty() {
            return Ok(None);
        }
        let stamp = (program.clone(), program.metadata()?.modified().ok());
        if let Some((_, version)) = lock(&self.version).as_ref().filter(|(known, _)| *known == stamp) {
            return Ok(Some(version.clone()));
        }
        let version = self.cli.version(env).await?;
        *lock(&self.version) = Some((stamp, version.clone()));
        Ok(Some(version))
    }

    /// As far as its variables and files tell. Only a model call would prove it.
    fn payer(&self, env: &Env) -> Payer {
        let (account, label) = (&self.manifest.login, self.cli.label);
        let set = |name: &&String| env.get(name).is_some();
        let key = account.keys.iter().find(set);
        let has_file = !self.cli.login_files(env).is_empty();
        let account = match key {
            Some(key) if account.required && !has_file => Some(format!("API key from {key}")),
            None if account.required && !has_file && !account.variables.iter().any(|name| set(&name)) => None,
            _ => Some(format!("The account in {label}'s own settings")),
        };
        Payer { account, ..Payer::default() }
    }
}

#[async_trait]
impl Runtime for Agent {
    fn name(&self) -> &'static str {
        &self.manifest.name
    }

    fn capabilities(&self) -> Capabilities {
        self.manifest.capabilities()
    }

    fn cli(&self) -> Option<&Cli> {
        Some(&self.cli)
    }

    fn is_any_program(&self) -> bool {
        matches!(self.manifest.driver, Driver::Command | Driver::Terminal)
    }

    fn counts_late(&self) -> bool {
        let Quirks { cost_at_end, context_is_call, .. } = *self.quirks;
        self.manifest.driver == Driver::Acp
            && if self.capabilities().reports_cost { cost_at_end } else { !context_is_call }
    }

    async fn discover(&self, env: &Env) -> RuntimeInfo {
        let env = &self.manifest.environment(env);
        let payer = async {
            match self.manifest.driver {
                Driver::Claude => claude::logged_in(&self.cli, env).await,
                Driver::Codex => codex::logged_in(&self.cli, env).await,
                _ => Ok(self.payer(env)),
            }
        };
        let (version, payer) = tokio::join!(self.version(env), payer);
        self.cli.describe(self, self.cli.label, env, version, payer)
    }

    async fn run(&self, mut launch: Launch, controls: Controls, reports: Reports) -> Result<()> {
        let (cli, manifest) = (&self.cli, self.manifest);
        if matches!(manifest.driver, Driver::Claude | Driver::Codex) {
            let args = self.adjust(&mut launch)?;
            return match manifest.driver {
                Driver::Claude => claude::drive(cli, &args, launch, controls, reports).await,
                _ => codex::drive(cli, &args, launch, controls, reports).await,
            };
        }
        let payer = self.payer(&manifest.environment(&launch.env));
        let equipped = self.equip(&mut launch)?;
        let spec = equipped.spec.clone();
        match manifest.driver {
            Driver::Command => command::drive(spec, launch, controls, reports).await,
            Driver::Terminal => terminal::drive(cli.label, spec, launch, controls, reports).await,
            _ => {
                let has_login = cli.layouts.iter().any(|layout| layout.has_login(&launch.env));
                let methods = self.quirks.authenticate.iter().filter(|_| !has_login);
                let terms = acp::Terms {
                    cli,
                    quirks: self.quirks,
                    can: self.capabilities(),
                    server: equipped.server.clone().filter(|_| self.quirks.send_server),
                    instructs: !manifest.uses(&["instructions", "instructions_file"]),
                    model: launch.spec.model.clone().filter(|_| !manifest.uses(&["model"])),
                    method: methods.filter(|(name, _)| launch.env.get(name).is_some()).map(|it| it.1.clone()).next(),
                    payer,
                    servers: launch.servers()?,
                    own: None,
                };
                converse(cli, spec, acp::Client::new(terms, launch), controls, reports).await
            }
        }
    }
}

fn layout(folder: &'static Folder) -> Layout {
    Layout {
        variable: &folder.variable,
        within: &folder.within,
        default: folder.path.trim_start_matches("~/"),
        shared: words(folder.shared.iter().chain(&folder.secret)),
        secret: words(&folder.secret),
        written: words(folder.files.keys()),
        transient: &[],
        login: folder.login.as_ref().map(login),
    }
}

fn login(LoginFile { file, each, tokens, expires }: &'static LoginFile) -> Login {
    Login {
        file,
        each: *each,
        tokens: words(tokens),
        dates: words(expires),
        expires: keep(move |login: &Value| {
            UNIX_EPOCH.checked_add(Duration::from_millis(login.pointer(expires.as_ref()?)?.as_u64()?))
        }),
        owner: |_| None,
    }
}

/// From the `package.json` of the npm package that holds the program.
fn packaged_version(program: &Path) -> Option<String> {
    let mut folders = program.ancestors().take_while(|folder| folder.iter().any(|part| part == "node_modules"));
    let package = folders.find_map(|folder| read_regular(&folder.join("package.json")))?;
    serde_json::from_str::<Value>(&package).ok()?["version"].as_str().map(String::from)
}

/// The quoted addresses that follow `key` in the user's settings, which may be JSON with comments, or TOML.
fn addresses(layouts: &[Layout], key: &str, env: &Env) -> Vec<String> {
    let files = layouts.iter().flat_map(|layout| layout.users(env).map(|folder| layout.shared_in(&folder)));
    let texts: Vec<_> = files.flatten().filter_map(|file| read_regular(&file.canonicalize().ok()?)).collect();
    let value = |rest: &str| {
        let rest = rest.trim_start_matches(['"', ' ']).strip_prefix([':', '='])?.trim_start().strip_prefix('"')?;
        Some(Filling { env: env.clone(), ..Filling::default() }.text(rest.split_once('"')?.0))
    };
    texts.iter().flat_map(|text| text.split(key).skip(1)).filter_map(value).collect()
}
