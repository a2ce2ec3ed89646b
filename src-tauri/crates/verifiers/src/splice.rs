//! Rust keeps tests in the file that they test, so one side's tests cannot simply be checked out over the other's.

use std::ops::Range;

use crate::suite::discover::rust_test_items;
use crate::syntax::{Language, Tree};

/// `source` with the tests of `tests_from` in place of its own. `None` if either does not parse.
///
/// Tests that were within another module go back into the module of that name, if `source` has it.
pub fn splice_tests(source: &str, tests_from: &str) -> Option<String> {
    let parse = |text| Tree::whole(Language::Rust, text).filter(|tree| !tree.has_errors);
    let (host, donor) = (parse(source)?, parse(tests_from)?);
    let mut ends = std::collections::HashMap::from([(String::new(), source.len())]);
    for module in (0..host.nodes.len()).filter(|node| host.kind(*node) == "mod_item") {
        if let Some(body) = host.field(module, "body") {
            ends.insert(modules(&host, body), host.nodes[body].bytes.end - 1);
        }
    }
    let mut edits: Vec<(Range<usize>, &str)> =
        rust_test_items(&host).into_iter().map(|item| (bytes(&host, item), "")).collect();
    for item in rust_test_items(&donor) {
        if let Some(end) = ends.get(&modules(&donor, donor.parent(item.1))) {
            edits.push((*end..*end, tests_from.get(bytes(&donor, item))?));
        }
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut spliced, mut at) = (String::new(), 0);
    for (range, tests) in edits {
        spliced.push_str(source.get(at..range.start).unwrap_or_default());
        if !tests.is_empty() {
            spliced.extend(["\n", tests, "\n"]);
        }
        at = at.max(range.end);
    }
    Some(spliced + source.get(at..)?)
}

fn bytes(tree: &Tree, (first, item): (usize, usize)) -> Range<usize> {
    tree.nodes[first].bytes.start..tree.nodes[item].bytes.end
}

fn modules(tree: &Tree, node: usize) -> String {
    let names = tree.upwards(node).filter(|node| tree.kind(*node) == "mod_item").filter_map(|module| tree.name(module));
    names.collect::<Vec<_>>().join("::")
}
