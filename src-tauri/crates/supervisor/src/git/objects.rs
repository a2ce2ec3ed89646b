//! Many blobs at once, and trees that no commit has.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use reeve_contracts::{Blob, Oid, Result};

use super::{Repo, fields};
use crate::folders::TempFolder;

impl Repo {
    /// Each path of the tree, with its object.
    pub async fn entries(&self, tree: &Oid) -> Result<BTreeMap<String, Oid>> {
        let listed = self.git(&["ls-tree", "-r", "-z", "--full-tree", &tree.0]).bytes().await?;
        let entry = |line: &[u8]| {
            let line = String::from_utf8_lossy(line);
            let (about, path) = line.split_once('\t')?;
            Some((path.into(), about.rsplit(' ').next()?.into()))
        };
        Ok(fields(&listed).filter_map(entry).collect())
    }

    /// The content of each; or just its size, if that is over `each` or those before it have used up `all`.
    pub async fn blobs(&self, ids: &[&Oid], each: u64, mut all: u64) -> Result<HashMap<Oid, Result<Vec<u8>, u64>>> {
        let list = |ids: &mut dyn Iterator<Item = &Oid>| ids.map(|id| format!("{id}\n")).collect::<String>();
        let sizes = self
            .git(&["cat-file", "--batch-check=%(objectname) %(objectsize)"])
            .input(list(&mut ids.iter().copied()))
            .text()
            .await?;
        let (mut blobs, mut wanted) = (HashMap::new(), Vec::new());
        for (id, size) in sizes.lines().filter_map(|line| {
            line.split_once(' ').and_then(|(id, size)| Some((Oid::from(id), size.parse::<u64>().ok()?)))
        }) {
            if blobs.insert(id.clone(), Err(size)).is_none() && size <= each.min(all) {
                all -= size;
                wanted.push((id, size as usize));
            }
        }
        let contents = self
            .git(&["cat-file", "--batch=", "--buffer"])
            .input(list(&mut wanted.iter().map(|(id, _)| id)))
            .bytes()
            .await?;
        let mut rest = contents.as_slice();
        for (id, size) in wanted {
            // An empty line comes before each, and a line end after it.
            let Some(content) = rest.split_off(..size + 2) else { break };
            blobs.insert(id, Ok(content[1..=size].to_vec()));
        }
        Ok(blobs)
    }

    pub async fn write_file(&self, text: String) -> Result<Blob> {
        let id = self.git(&["hash-object", "-w", "--no-filters", "--stdin"]).input(text).text().await?;
        Ok(Blob { id: Oid(id), mode: "100644".into() })
    }

    /// `tree`, with each of these paths replaced or removed.
    pub async fn with_entries(&self, tree: &Oid, entries: Vec<(Vec<u8>, Option<Blob>)>, temp: &Path) -> Result<Oid> {
        let entry = |(path, blob): (Vec<u8>, Option<Blob>)| {
            let (mode, id) = blob.as_ref().map_or(("0", tree), |blob| (&blob.mode, &blob.id));
            [format!("{mode} {id}\t").as_bytes(), &path, b"\0"].concat()
        };
        let folder = TempFolder::within(temp)?;
        let git = |args: &[&str]| self.git(args).env("GIT_INDEX_FILE", folder.join("index").to_string_lossy());
        git(&["read-tree", &tree.0]).run().await?;
        git(&["update-index", "-z", "--index-info"])
            .input(entries.into_iter().flat_map(entry).collect::<Vec<_>>())
            .run()
            .await?;
        git(&["write-tree"]).text().await.map(Oid)
    }
}
