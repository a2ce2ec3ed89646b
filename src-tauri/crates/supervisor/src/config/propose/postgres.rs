//! A database for each slot, where a repository develops against a PostgreSQL on the same machine.

use serde_json::Value;
use shell_words::quote;
use url::Url;

use super::{Draft, has_script};
use crate::config::dotenv;

const VARIABLE: &str = "DATABASE_URL";
const MIGRATIONS: [&str; 3] = ["db:migrate", "migrate", "db:push"];
/// The parameters that `createdb` needs. It refuses those of other libraries, such as Prisma's `schema`.
const OF_THE_CONNECTION: [&str; 5] = ["host", "port", "user", "password", "sslmode"];

fn local_database(text: &str) -> Option<Url> {
    let url = Url::parse(dotenv::variables(text).find(|(name, _)| *name == VARIABLE)?.1).ok()?;
    let name = url.path().strip_prefix('/')?;
    let is_plain = !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    let is_local = ["localhost", "127.0.0.1"].contains(&url.host_str()?);
    (url.scheme().starts_with("postgres") && is_local && is_plain).then_some(url)
}

impl Draft<'_> {
    pub(super) async fn postgres(&mut self, node: Option<&(&str, Value)>) {
        // Settings may be committed, so a password is taken only from a file that is committed already.
        let private =
            local_database(&dotenv::read(&self.repo.path.join(".env"))).filter(|url| url.password().is_none());
        let shared = [self.text(".env").await, self.text(".env.example").await, self.text(".env.sample").await];
        let found = private.or_else(|| shared.iter().find_map(|text| local_database(text)));
        let Some(mut url) = found.filter(|_| self.repo.env.find("createdb").is_some()) else { return };

        let name = format!("{}_$REEVE_SLOT", url.path().trim_start_matches('/'));
        url.set_path(&name);
        self.env.push((VARIABLE, url.to_string()));
        url.set_path("postgres");
        let is_known = |pair: &&str| pair.split_once('=').is_some_and(|(key, _)| OF_THE_CONNECTION.contains(&key));
        let query = url.query().unwrap_or_default().split('&').filter(is_known).collect::<Vec<_>>().join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        let server = format!("--maintenance-db {}", quote(url.as_str()));
        self.setup.push(format!("createdb {server} {name}"));
        self.teardown.push(format!("dropdb --if-exists --force {server} {name}"));
        if let Some((tool, package)) = node {
            let script = MIGRATIONS.into_iter().find(|name| has_script(package, name));
            self.setup.extend(script.map(|script| format!("{tool} run {script}")));
        }
    }
}
