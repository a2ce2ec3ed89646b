//! Reading a manifest, and saying what is wrong with one and where.

use std::path::{Component, Path};

use reeve_contracts::{ApiError, Driver, ErrorCode, Result};

use super::template::{self, ENV, NAMES, SERVER_ARGS};
use super::{Condition, Folder, Manifest};
use crate::{config, runtime, secrets};

const HINT: &str = "docs/runtimes.md lists every key.";
const MAX_NAME: usize = 48;
const MAX_FOLDERS: usize = 8;

/// The text to find it by, and what is wrong with it.
type Flaw<'a> = (&'a str, String);

impl Manifest {
    /// `file` is how the user knows it.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self> {
        let manifest: Self = config::parse(file, bytes).map_err(|error| ApiError {
            hint: error.hint.as_ref().map(|hint| hint.replace(config::HINT, HINT)),
            ..error
        })?;
        if let Err((sought, cause)) = manifest.check() {
            let holds = |line: &str| !line.trim_start().starts_with('#') && line.contains(sought);
            let line = String::from_utf8_lossy(bytes).lines().position(holds).unwrap_or(0) + 1;
            return Err(ApiError::new(ErrorCode::InvalidConfig, format!("{file}, line {line}: {cause}")).hint(HINT));
        }
        Ok(manifest)
    }

    fn check(&self) -> Result<(), Flaw<'_>> {
        let Self { name, program, .. } = self;
        let allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_".contains(letter);
        let well_formed =
            name.starts_with(char::is_alphanumeric) && name.chars().all(allowed) && name.len() <= MAX_NAME;
        require(well_formed, "name", format!("{name:?} is not up to {MAX_NAME} small letters, digits, - or _"))?;
        require(!runtime::is_built_in(name), "name", format!("{name} is the name of a built-in runtime"))?;
        let is_name = !program.is_empty() && !program.contains(|letter: char| letter == '/' || letter.is_whitespace());
        let cause = format!("{program:?} is no name on PATH, and no path from / or ~/; its arguments go in `args`");
        require(is_name || program.starts_with('/') || program.starts_with("~/"), "program", cause)?;

        let variables = self.when.values().flat_map(|it| it.env.keys()).chain(self.env.keys());
        let moving = self.folders.iter().map(|folder| &folder.variable).filter(|name| !name.is_empty());
        for name in variables.chain(&self.login.keys).chain(&self.login.variables).chain(moving) {
            require(secrets::check_name(name).is_ok(), name, format!("{name:?} cannot name a variable"))?;
        }
        for text in self.templates() {
            require(!text.contains('\0'), "\\u0000", "no text can hold a null character".into())?;
            for (place, name) in template::placeholders(text) {
                let (whole, known) = (&text[place], name.starts_with(ENV) || NAMES.contains(&name));
                let cause = format!("{whole} is no placeholder; there are {{env:NAME}}, {{{}}}", NAMES.join("}, {"));
                require(known, whole, cause)?;
                require(
                    name != SERVER_ARGS || whole == text,
                    whole,
                    format!("{whole} must be a whole item of a list"),
                )?;
            }
        }
        for url in self.network.endpoints.iter().filter(|url| !url.starts_with('{')) {
            let has_host = url::Url::parse(url).is_ok_and(|url| url.has_host());
            require(has_host, url, format!("{url:?} is no address such as https://api.example.com"))?;
        }
        let repository = &self.repository;
        let mut files = repository.settings.iter().chain(repository.hide.iter().flatten());
        files.try_for_each(|path| inside(path, "the repository"))?;
        repository.instructions.iter().try_for_each(|path| inside(path, "the repository"))?;
        self.check_driver()?;
        self.check_folders()
    }

    fn check_driver(&self) -> Result<(), Flaw<'_>> {
        let (driver, can) = (self.driver, self.capabilities());
        let plain = matches!(driver, Driver::Command | Driver::Terminal);
        let beyond = [
            ("steer", plain && can.steer),
            ("resume", plain && can.resume),
            ("permissions", plain && can.permissions),
            ("reports_tokens", plain && can.reports_tokens),
            ("reports_cost", (plain || driver == Driver::Codex) && can.reports_cost),
            ("server_program", !plain && driver != Driver::Acp && self.uses(&["server_program"])),
            ("acp", driver != Driver::Acp && self.acp.is_some()),
            ("folder", matches!(driver, Driver::Claude | Driver::Codex) && !self.folders.is_empty()),
        ];
        beyond.iter().try_for_each(|(key, is)| require(!is, key, format!("the {driver} driver has no `{key}`")))?;
        let chosen = !(plain && can.model) || self.when.contains_key(&Condition::Model);
        require(chosen, "model", "a model is claimed, but no [when.model] passes it on".into())
    }

    fn check_folders(&self) -> Result<(), Flaw<'_>> {
        require(self.folders.len() <= MAX_FOLDERS, "folder", format!("there are more than {MAX_FOLDERS} folders"))?;
        for (index, Folder { path, within, shared, secret, login, files, .. }) in self.folders.iter().enumerate() {
            let below = path.strip_prefix("~/").ok_or((path.as_str(), format!("{path:?} does not start with ~/")))?;
            inside(below, "the home folder")?;
            // An agent could put a link where the inner one is kept.
            let nests =
                |other: &Folder| Path::new(path).starts_with(&other.path) || Path::new(&other.path).starts_with(path);
            require(!self.folders[..index].iter().any(nests), path, format!("{path} overlaps another folder"))?;
            require(Path::new(path).ends_with(within), "within", format!("{path} does not end with {within:?}"))?;
            let names = shared.iter().map(|name| name.strip_suffix("/*").unwrap_or(name));
            for name in names.chain(secret.iter().chain(login.iter().map(|login| &login.file)).map(String::as_str)) {
                inside(name, "the folder")?;
                require(!name.contains('/'), name, format!("{name:?} is not directly in the folder"))?;
            }
            for name in files.keys() {
                inside(name, "the folder")?;
                let covers = |shared: &&String| Path::new(name).starts_with(shared) && *shared != name;
                if let Some(shared) = shared.iter().find(covers) {
                    return Err((name, format!("{shared} is read-only; share {shared}/* to add a file to it")));
                }
            }
            for pointer in login.iter().flat_map(|login| login.tokens.iter().chain(&login.expires)) {
                require(pointer.starts_with('/'), pointer, format!("{pointer:?} is no JSON pointer, such as /token"))?;
            }
        }
        Ok(())
    }
}

fn require(holds: bool, sought: &str, cause: String) -> Result<(), Flaw<'_>> {
    if holds { Ok(()) } else { Err((sought, cause)) }
}

fn inside<'a>(path: &'a str, what: &str) -> Result<(), Flaw<'a>> {
    let plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    require(plain && !path.is_empty() && !path.contains('\0'), path, format!("{path:?} is no path inside {what}"))
}
