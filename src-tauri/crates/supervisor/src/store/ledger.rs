//! The ledger of what agents have spent, the limits raised for today, and the accounts that pay.

use reeve_contracts::{Account, Cap, Event, Instance, Millis, Operation, Result, Scope, Spend};
use reeve_core::budget::{self, Totals};
use serde_json::to_string;

use super::Tx;

const TODAY: &str = "date('now', 'localtime')";

/// Whose raise it is, as the column `workspace` has it.
fn owner(operation: &Operation, scope: Scope) -> String {
    match scope {
        Scope::Workspace => operation.workspace.to_string(),
        Scope::Team => format!("team:{}", operation.team.as_deref().unwrap_or_default()),
        _ => String::new(),
    }
}

impl Tx<'_> {
    /// Enters what the operation's last instance has spent since it was `before`.
    pub(super) fn enter_spend(&self, before: Option<&Instance>, operation: &Operation, at: Millis) -> Result<()> {
        let Some(instance) = operation.instances.last() else { return Ok(()) };
        let Totals { usd, tokens, time, .. } = budget::entry(before, instance);
        if (usd, tokens, time) == (0.0, 0.0, 0.0) && before.is_none_or(|before| before.usage == instance.usage) {
            return Ok(());
        }
        let sql =
            "INSERT INTO spend VALUES (date(?1 / 1000, 'unixepoch', 'localtime'), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
                   ON CONFLICT DO UPDATE SET subscription = ?5, estimated = ?6, usd = coalesce(usd + ?7, ?7, usd),
                                             tokens = tokens + ?8, time_ms = time_ms + ?9";
        let (estimated, usd) = (instance.usage.estimated_usd.is_some(), budget::cost(instance.usage).map(|_| usd));
        let (id, workspace) = (instance.id.as_str(), operation.workspace.as_str());
        self.execute(
            sql,
            (
                at as i64,
                id,
                workspace,
                &instance.profile,
                instance.subscription,
                estimated,
                usd,
                tokens,
                time,
                &operation.team,
            ),
        )
        .map(drop)
    }

    /// Of the operation's workspace or team, or of all. Money leaves out what subscriptions cover.
    pub fn spent_today(&self, operation: &Operation, scope: Scope) -> Result<Totals> {
        let workspace = (scope == Scope::Workspace).then_some(operation.workspace.as_str());
        let team = operation.team.as_deref().filter(|_| scope == Scope::Team);
        let sql = format!(
            "SELECT total(usd) FILTER (WHERE NOT subscription), total(tokens), total(time_ms)
             FROM spend WHERE day = {TODAY} AND (?1 IS NULL OR workspace = ?1) AND (?2 IS NULL OR team = ?2)"
        );
        let read = |row: &rusqlite::Row| {
            Ok(Totals { usd: row.get(0)?, tokens: row.get(1)?, time: row.get(2)?, ..Totals::default() })
        };
        Ok(self.rows(&sql, [workspace, team], read)?.pop().unwrap_or_default())
    }

    /// The last `count` days, and what was spent in them.
    pub fn spend(&self, count: u32) -> Result<(Vec<String>, Vec<Spend>)> {
        let days = "WITH RECURSIVE back(n) AS (SELECT ?1 - 1 UNION ALL SELECT n - 1 FROM back WHERE n > 0)
                    SELECT date('now', 'localtime', -n || ' days') FROM back";
        let days: Vec<String> = self.rows(days, [count], |row| row.get(0))?;
        let sql = "SELECT json_object('day', day, 'workspace', workspace, 'profile', profile,
                       'usd', total(usd) FILTER (WHERE NOT subscription AND NOT estimated),
                       'estimated_usd', total(usd) FILTER (WHERE NOT subscription AND estimated),
                       'subscription_usd', total(usd) FILTER (WHERE subscription),
                       'tokens', max(CAST(total(tokens) AS INTEGER), 0), 'time_ms', CAST(total(time_ms) AS INTEGER),
                       'unpriced', count(*) - count(usd))
                   FROM spend WHERE day >= ? GROUP BY day, workspace, profile";
        let spend = self.bodies(sql, [days.first()])?;
        Ok((days, spend))
    }

    pub fn raised_today(&self, operation: &Operation) -> Result<Vec<Cap>> {
        let sql = format!("SELECT body FROM raises WHERE day = {TODAY} AND workspace IN ('', ?, ?)");
        self.bodies(&sql, [Scope::Workspace, Scope::Team].map(|scope| owner(operation, scope)))
    }

    pub(super) fn raise_for_today(&self, operation: &Operation, cap: &Cap) -> Result<usize> {
        let sql = format!("INSERT OR REPLACE INTO raises VALUES ({TODAY}, ?, ?, ?)");
        self.execute(&sql, (owner(operation, cap.scope), cap.measure.to_string(), to_string(cap)?))
    }

    pub fn drop_raises_of_the_day(&self) -> Result<()> {
        self.execute("DELETE FROM raises WHERE workspace = ''", ()).map(drop)
    }

    pub fn drop_raises_of_team(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM raises WHERE workspace = ?", [format!("team:{name}")]).map(drop)
    }

    pub fn is_today(&self, at: Millis) -> Result<bool> {
        let sql = format!("SELECT date(? / 1000, 'unixepoch', 'localtime') = {TODAY}");
        Ok(self.rows(&sql, [at as i64], |row| row.get(0))?.pop().unwrap_or(true))
    }

    /// The latest to be used first.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        self.bodies("SELECT body FROM accounts ORDER BY body ->> 'seen_at' DESC LIMIT 20", ())
    }

    /// A blank one, if it has not been seen.
    pub fn account(&self, id: &str) -> Result<Account> {
        let found = self.bodies("SELECT body FROM accounts WHERE id = ?", [id])?.pop();
        Ok(found.unwrap_or_else(|| Account { id: id.into(), ..Account::default() }))
    }

    pub fn edit_account(&mut self, id: &str, edit: impl FnOnce(&mut Account)) -> Result<()> {
        let before = self.account(id)?;
        let mut account = before.clone();
        edit(&mut account);
        self.execute("INSERT OR REPLACE INTO accounts VALUES (?, ?)", (id, to_string(&account)?))?;
        // A quota is a reading, and changes with every call to the model.
        if (account.parked_until, account.subscription) != (before.parked_until, before.subscription) {
            self.journal(None, &Event::AccountChanged { account })?;
        }
        Ok(())
    }
}
