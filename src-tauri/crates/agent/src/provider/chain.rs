//! Which model answers: aliases, retries, and the fallback chain with its circuit breakers.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use super::Model;
use super::endpoint::Provider;
use crate::client::View;
use crate::config::Config;
use crate::error::{Error, Kind, Result};

/// Of the last model in the chain, and of one that has another behind it.
const TRIES: (u32, u32) = (6, 2);
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// How long a model that has failed is passed over. It doubles with each failure, up to 16 times.
const REST: Duration = Duration::from_secs(60);

pub struct Models {
    providers: Vec<Rc<Provider>>,
    aliases: BTreeMap<String, String>,
    fallback: Vec<String>,
    known: RefCell<HashMap<String, Rc<Model>>>,
    breakers: RefCell<HashMap<String, Breaker>>,
}

#[derive(Clone)]
struct Breaker {
    failures: u32,
    until: SystemTime,
    cause: Error,
}

impl Models {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            providers: config.providers.iter().map(|it| Provider::new(it).map(Rc::new)).collect::<Result<_>>()?,
            aliases: config.aliases.clone(),
            fallback: config.fallback.clone(),
            known: RefCell::default(),
            breakers: RefCell::default(),
        })
    }

    pub fn provider(&self, name: &str) -> Result<&Rc<Provider>> {
        let found = self.providers.iter().find(|provider| provider.name() == name);
        found.ok_or_else(|| Error::new(Kind::Config, format!("There is no provider named {name:?}.")))
    }

    pub fn alias(&self, name: &str) -> Option<&str> {
        self.aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, model)| model.as_str())
    }

    /// What an editor offers to choose from.
    pub fn choices(&self) -> impl Iterator<Item = String> {
        let names = self.aliases.keys().chain(&self.fallback).map(String::as_str);
        names.chain(self.providers.iter().map(|it| it.name())).filter_map(|name| self.label(name).ok())
    }

    /// `PROVIDER/MODEL`; or `PROVIDER`, if only its listing can tell.
    pub fn label(&self, name: &str) -> Result<String> {
        let (provider, model) = self.find(name)?;
        Ok(model.map_or(provider.name().into(), |model| format!("{}/{model}", provider.name())))
    }

    /// `name` is an alias, a provider, `PROVIDER/MODEL`, a bare model, or empty.
    fn find<'a>(&'a self, name: &'a str) -> Result<(&'a Rc<Provider>, Option<&'a str>)> {
        let first = self.providers.first().ok_or_else(|| {
            Error::new(Kind::Login, "The built-in agent has no provider of models.")
                .hint("Set ANTHROPIC_API_KEY, OPENAI_API_KEY or OLLAMA_HOST, or add a provider in Reeve's settings.")
        })?;
        // An alias may name another.
        let name = (0..4).fold(name, |name, _| self.alias(name).unwrap_or(name));
        let (provider, model) = name.split_once('/').unwrap_or((name, ""));
        let (provider, model) = self.provider(provider).map(|provider| (provider, model)).unwrap_or_else(|_| {
            let makes_it = |it: &&Rc<Provider>| it.preset.family.is_some_and(|family| name.starts_with(family));
            (self.providers.iter().find(makes_it).filter(|_| first.preset.family.is_some()).unwrap_or(first), name)
        });
        let usual = provider.config.model.as_deref().or(provider.preset.model);
        Ok((provider, Some(model).filter(|model| !model.is_empty()).or(usual)))
    }

    pub async fn get(&self, name: &str) -> Result<Rc<Model>> {
        let label = self.label(name)?;
        if let Some(model) = self.known.borrow().get(&label) {
            return Ok(model.clone());
        }
        let (provider, name) = self.find(name)?;
        let model = Rc::new(provider.model(name).await?);
        self.known.borrow_mut().insert(label, model.clone());
        Ok(model)
    }

    /// Does the work with the named model, or else with each fallback in turn. The work is told how often to try.
    pub async fn first_to_answer<T>(
        &self,
        name: &str,
        view: &View,
        work: impl AsyncFn(Rc<Model>, u32) -> Result<T>,
    ) -> Result<T> {
        let mut chain = vec![self.label(name)?];
        for label in self.fallback.iter().filter_map(|name| self.label(name).ok()) {
            if !chain.contains(&label) {
                chain.push(label);
            }
        }
        let rests = |label: &String| self.breakers.borrow().get(label).is_some_and(|it| it.until > SystemTime::now());
        let all_rest = chain.iter().all(rests);
        let awake: Vec<_> = chain.iter().filter(|label| all_rest || !rests(label)).collect();
        for (index, label) in awake.iter().enumerate() {
            let (next, failures) =
                (awake.get(index + 1), self.breakers.borrow().get(*label).map_or(0, |it| it.failures));
            let tries = match (next, failures) {
                (None, _) => TRIES.0,
                (_, 0) => TRIES.1,
                _ => 1,
            };
            let attempt = async { work(retrying(tries, view, async || self.get(label).await).await?, tries).await };
            let cause = match attempt.await {
                Ok(done) => {
                    self.breakers.borrow_mut().remove(*label);
                    return Ok(done);
                }
                // Not the model's failure: the conversation could not be saved, say.
                Err(error) if error.provider.is_none() => return Err(error),
                Err(error) => error,
            };
            if let Some(next) = next {
                view.retry(&cause, Duration::ZERO, &format!("Going on with {next}."));
            }
            let until = cause.reset.unwrap_or(SystemTime::now() + REST * (1 << failures.min(4)));
            self.breakers.borrow_mut().insert(label.to_string(), Breaker { failures: failures + 1, until, cause });
        }
        let breakers = self.breakers.borrow();
        let causes = chain.iter().filter_map(|label| Some(breakers.get(label)?.cause.clone()));
        let all = causes.reduce(|all, next| Error { message: format!("{} {}", all.message, next.message), ..all });
        Err(all.unwrap_or_else(|| Error::new(Kind::Network, "No model answered.")))
    }
}

/// Tries again after a failure that may pass, waiting as long as the provider asks.
pub async fn retrying<T>(tries: u32, view: &View, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    let mut tried = 1;
    loop {
        let error = match attempt().await {
            Err(error) if error.may_pass() && tried < tries => error,
            outcome => return outcome,
        };
        // Spread out, so that agents which failed together do not come back together.
        let spread = 0.75 + f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 1024.0;
        let asked = error.reset.map(|at| at.duration_since(SystemTime::now()).unwrap_or_default());
        let wait = asked.unwrap_or((FIRST_WAIT * (1 << (tried - 1))).mul_f64(spread));
        if wait > LONGEST_WAIT {
            return Err(error);
        }
        tried += 1;
        view.retry(&error, wait, &format!("Try {tried} of {tries} follows in {:.1} s.", wait.as_secs_f64()));
        tokio::time::sleep(wait).await;
    }
}
