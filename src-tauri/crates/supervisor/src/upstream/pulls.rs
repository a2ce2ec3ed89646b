//! Pull requests and issues, from GitHub's JSON into records of bounded size.

use reeve_contracts::{
    ApiError, CiCheck, CiStatus, ErrorCode, Issue, Oid, PullRequest, PullState, Remark, RemarkKind, Result,
};
use serde_json::{Value, json};

use super::GitHub;
use crate::git::checked;

const MAX_ITEMS: usize = 100;
const MAX_NAME_BYTES: usize = 500;
const MAX_COMMENT_BYTES: usize = 4000;
const MAX_DESCRIPTION_BYTES: usize = 64 << 10;
/// GitHub takes 65,536 characters, and people add their own.
const MAX_REPORT_BYTES: usize = 50_000;
/// Later pushes replace what is between these, and leave what people have written around it.
const REPORT: [&str; 2] = ["<!-- reeve:report -->", "<!-- /reeve:report -->"];

fn cut(text: &str, limit: usize) -> String {
    if text.len() > limit { format!("{}…", &text[..text.floor_char_boundary(limit - 3)]) } else { text.into() }
}

fn text(value: &Value, limit: usize) -> String {
    cut(value.as_str().unwrap_or_default().replace("\r\n", "\n").trim(), limit)
}

fn name(value: &Value) -> String {
    text(value, MAX_NAME_BYTES)
}

/// A status can link to anything, and a client will open it.
fn address(value: &Value) -> Option<String> {
    Some(text(value, MAX_COMMENT_BYTES)).filter(|url| url.starts_with("https://") || url.starts_with("http://"))
}

fn issue(json: &Value) -> Issue {
    let (number, url) = (json["number"].as_u64().unwrap_or(0), address(&json["html_url"]).unwrap_or_default());
    Issue { number, title: name(&json["title"]), url }
}

fn pull(json: &Value) -> Result<PullRequest> {
    let (Issue { number, title, url }, head) = (issue(json), Oid(name(&json["head"]["sha"])));
    checked(&head)?;
    let state = match json["state"].as_str() {
        _ if json["merged_at"].is_string() => PullState::Merged,
        Some("closed") => PullState::Closed,
        _ => PullState::Open,
    };
    Ok(PullRequest {
        draft: json["draft"] == true,
        base: name(&json["base"]["ref"]),
        conflicts: json["mergeable"] == false && state == PullState::Open,
        // Until then it names a trial merge.
        merged_as: json["merge_commit_sha"].as_str().filter(|_| state == PullState::Merged).map(Oid::from),
        number,
        url,
        title,
        state,
        head,
        ..PullRequest::default()
    })
}

fn check_run(json: &Value) -> CiCheck {
    let conclusion = json["conclusion"].as_str();
    let status = match conclusion {
        // These have no result, which is not a pass.
        None | Some("action_required" | "cancelled" | "stale") => CiStatus::Pending,
        Some("success") => CiStatus::Passed,
        Some("failure" | "timed_out" | "startup_failure") => CiStatus::Failed,
        Some(_) => CiStatus::Skipped,
    };
    let said = ["title", "summary"].map(|part| name(&json["output"][part])).join("\n");
    CiCheck {
        id: format!("run-{}", json["id"]),
        name: name(&json["name"]),
        status,
        summary: match conclusion {
            _ if status == CiStatus::Failed => cut(said.trim(), MAX_NAME_BYTES),
            Some(word @ ("action_required" | "cancelled" | "stale")) => word.replace('_', " "),
            _ => String::new(),
        },
        url: address(&json["html_url"]),
        job: json["id"].as_u64().filter(|_| json["app"]["slug"] == "github-actions"),
        sent: false,
    }
}

fn commit_status(json: &Value) -> CiCheck {
    let status = match json["state"].as_str() {
        Some("success") => CiStatus::Passed,
        Some("failure" | "error") => CiStatus::Failed,
        _ => CiStatus::Pending,
    };
    CiCheck {
        id: format!("status-{}", json["id"]),
        name: name(&json["context"]),
        status,
        summary: if status == CiStatus::Failed { name(&json["description"]) } else { String::new() },
        url: address(&json["target_url"]),
        job: None,
        sent: false,
    }
}

/// Stands for the checks that the user's token may not read. A fine-grained one cannot read a private repository's
/// check runs, and that must keep neither a push from going out nor a merge from being seen.
fn unread(list: &str, error: &ApiError) -> CiCheck {
    CiCheck {
        id: format!("unread-{list}"),
        name: format!("{} that gh may not read", list.replace('_', " ")),
        status: CiStatus::Pending,
        summary: cut(&error.message, MAX_NAME_BYTES),
        url: None,
        job: None,
        sent: false,
    }
}

/// Whether a pull request is from a branch of the repository itself.
fn is_own(json: &Value) -> bool {
    json["head"]["repo"]["full_name"] == json["base"]["repo"]["full_name"]
}

/// `None` for a review that is unfinished or dismissed, or only holds comments on lines.
fn remark(list: &str, json: &Value) -> Option<Remark> {
    let text = text(&json["body"], MAX_COMMENT_BYTES);
    let kind = match json["state"].as_str() {
        Some("APPROVED") => RemarkKind::Approved,
        Some("CHANGES_REQUESTED") => RemarkKind::ChangesRequested,
        Some("COMMENTED") | None if !text.is_empty() => RemarkKind::Comment,
        _ => return None,
    };
    let line = json["line"].as_u64().or(json["original_line"].as_u64());
    Some(Remark {
        id: format!("{list}-{}", json["id"]),
        kind,
        author: name(&json["user"]["login"]),
        member: matches!(json["author_association"].as_str(), Some("OWNER" | "MEMBER" | "COLLABORATOR")),
        text,
        path: json["path"].is_string().then(|| name(&json["path"])),
        line: line.and_then(|line| line.try_into().ok()),
        url: address(&json["html_url"]),
        sent: false,
    })
}

fn framed(report: &str) -> String {
    format!("{}\n{}\n{}", REPORT[0], cut(report, MAX_REPORT_BYTES), REPORT[1])
}

/// A pull request without its checks and comments.
pub struct Found {
    pub pull: PullRequest,
    /// `None` if it is a fork's.
    pub branch: Option<String>,
    pub description: String,
    etag: String,
}

impl GitHub<'_> {
    /// Takes `12`, `#12` or an address in this repository.
    pub fn number(&self, given: &str) -> Result<u64> {
        let (given, remote) = (given.trim().to_lowercase(), &self.link.remote);
        let own = format!("https://{}/{}/", remote.host, remote.repository).to_lowercase();
        let in_address = given.strip_prefix(&own).and_then(|rest| {
            rest.strip_prefix("issues/").or(rest.strip_prefix("pull/"))?.split(['/', '#', '?']).next()
        });
        in_address.unwrap_or(given.trim_start_matches('#')).parse().map_err(|_| {
            let message = format!("{given:?} names no issue or pull request of {}", remote.repository);
            ApiError::new(ErrorCode::InvalidRequest, message).hint("Give its number, or its address.")
        })
    }

    /// `kind` is `issues` or `pulls`.
    pub async fn open_ones(&self, kind: &str) -> Result<Vec<Issue>> {
        let (listed, _) = self.get(&format!("{kind}?state=open&per_page={MAX_ITEMS}"), None).await?;
        // GitHub counts pull requests among the issues.
        Ok(listed.as_array().into_iter().flatten().filter(|it| it["pull_request"].is_null()).map(issue).collect())
    }

    /// With its description and its latest comments.
    pub async fn issue(&self, number: u64) -> Result<(Issue, String, Vec<Remark>)> {
        let (json, _) = self.get(&format!("issues/{number}"), None).await?;
        if !json["pull_request"].is_null() {
            return Err(ApiError::new(ErrorCode::InvalidRequest, format!("#{number} is a pull request, not an issue"))
                .hint(format!("`--pr {number}` continues it.")));
        }
        let comments = self.remarks(&[("comment", format!("issues/{number}/comments"))], None).await?;
        Ok((issue(&json), text(&json["body"], MAX_DESCRIPTION_BYTES), comments))
    }

    pub async fn pull(&self, number: u64) -> Result<Found> {
        let (json, etag) = self.get(&format!("pulls/{number}"), None).await?;
        let (branch, description) = (name(&json["head"]["ref"]), text(&json["body"], MAX_DESCRIPTION_BYTES));
        Ok(Found { pull: pull(&json)?, branch: is_own(&json).then_some(branch), description, etag })
    }

    /// The open pull request from this branch, or else the latest.
    pub async fn pull_from(&self, branch: &str) -> Result<Option<PullRequest>> {
        let owner = self.link.remote.repository.split('/').next().unwrap_or_default();
        let head: String = url::form_urlencoded::byte_serialize(format!("{owner}:{branch}").as_bytes()).collect();
        let (listed, _) = self.get(&format!("pulls?head={head}&state=all"), None).await?;
        // GitHub ignores a filter that it cannot make sense of.
        let from_it = listed.as_array().into_iter().flatten().filter(|it| it["head"]["ref"] == branch && is_own(it));
        from_it.max_by_key(|it| (it["state"] == "open", it["number"].as_u64())).map(pull).transpose()
    }

    /// Adds the checks of its head, and its comments. A new comment changes the pull request, so until then they are
    /// not asked for.
    pub async fn in_full(&self, Found { pull, etag, .. }: Found) -> Result<PullRequest> {
        let PullRequest { number, head, .. } = &pull;
        let mut checks = self.checks(&format!("commits/{head}/check-runs"), "check_runs", check_run).await?;
        checks.extend(self.checks(&format!("commits/{head}/status"), "statuses", commit_status).await?);
        checks.sort_by_key(|check| (check.status != CiStatus::Failed, check.status, check.name.clone()));
        checks.truncate(MAX_ITEMS);
        let lists = [
            ("review", format!("pulls/{number}/reviews")),
            ("line", format!("pulls/{number}/comments")),
            ("comment", format!("issues/{number}/comments")),
        ];
        Ok(PullRequest { checks, comments: self.remarks(&lists, Some(&etag)).await?, ..pull })
    }

    async fn checks(&self, path: &str, list: &str, read: fn(&Value) -> CiCheck) -> Result<Vec<CiCheck>> {
        match self.list(path, Some(list), None).await {
            Err(error) if error.code == ErrorCode::UpstreamFailed => Ok(vec![unread(list, &error)]),
            listed => Ok(listed?.iter().map(read).collect()),
        }
    }

    async fn remarks(&self, lists: &[(&str, String)], version: Option<&str>) -> Result<Vec<Remark>> {
        let mut dated = Vec::new();
        for (list, path) in lists {
            for json in self.list(path, None, version.filter(|version| !version.is_empty())).await? {
                let at = name(json.get("submitted_at").unwrap_or(&json["created_at"]));
                dated.extend(remark(list, &json).map(|remark| (at, remark)));
            }
        }
        dated.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(dated.drain(dated.len().saturating_sub(MAX_ITEMS)..).map(|(_, remark)| remark).collect())
    }

    pub async fn open(
        &self,
        (head, base): (&str, &str),
        title: &str,
        closes: Option<u64>,
        report: &str,
        draft: bool,
    ) -> Result<PullRequest> {
        let title: String = title.chars().take(256).collect();
        // Outside the report, which a run that continues the pull request replaces with its own.
        let body = closes.map(|issue| format!("Closes #{issue}\n\n")).unwrap_or_default() + &framed(report);
        let new = json!({ "title": title, "head": head, "base": base, "body": body, "draft": draft });
        pull(&self.send("POST", "pulls", new).await?)
    }

    pub async fn edit(&self, number: u64, field: &str, value: &str) -> Result<PullRequest> {
        pull(&self.send("PATCH", &format!("pulls/{number}"), json!({ field: value })).await?)
    }

    /// A description with no report in it is a person's, and stays.
    pub async fn replace_report(&self, number: u64, report: &str) -> Result<()> {
        let (json, _) = self.get(&format!("pulls/{number}"), None).await?;
        let opened = json["body"].as_str().and_then(|body| body.split_once(REPORT[0]));
        let Some((before, (_, after))) = opened.and_then(|(before, rest)| Some((before, rest.split_once(REPORT[1])?)))
        else {
            return Ok(());
        };
        self.edit(number, "body", &format!("{before}{}{after}", framed(report))).await.map(drop)
    }
}
