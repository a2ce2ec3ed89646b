use reeve_verifiers::{MAX_PATCH_BYTES, Side, parse_patch};

const HEADER: &str = "diff --git a/src/my app.py b/src/my app.py\nindex 1111111..2222222 100644\n";
const NAMES: &str = "--- a/src/my app.py\t\n+++ b/src/my app.py\t\n";
const HUNK: &str = "@@ -7,3 +7,3 @@ def main():\n a = 1\n\n--- b\n+++ c\n";

#[test]
fn a_patch_reads_the_same_however_it_was_saved() {
    let patch = format!("{HEADER}{NAMES}{HUNK}");
    let wanted = parse_patch(patch.as_bytes()).unwrap();
    let Side::Partial(hunks) = &wanted[0].new else { panic!("{wanted:?}") };
    assert_eq!((&*wanted[0].path, hunks[0].line, &*hunks[0].text), ("src/my app.py", 7, "a = 1\n\n++ c\n"));
    for variant in [
        patch.replace('\n', "\r\n"),
        format!("\u{feff}{patch}"),
        patch.trim_end().into(),
        format!("{patch}\\ No newline at end of file\n"),
        patch.replace("1111111", &"1".repeat(64)),
        patch.replace(" a/", " ").replace(" b/", " "),
        format!(
            "From 1234 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Fix\n\n- a point\n---\n a | 2 +-\n\n{patch}-- \n2.39.0\n\n"
        ),
        format!("{NAMES}{HUNK}"),
        format!(
            "diff -ru old new\n--- old/src/my app.py\t2024-01-01 10:00:00\n+++ new/src/my app.py\t2024-01-02 10:00:00\n{HUNK}"
        ),
        format!("--- src/my app.py.orig\n+++ src/my app.py\n{HUNK}"),
    ] {
        assert_eq!(parse_patch(variant.as_bytes()).as_ref(), Ok(&wanted), "{variant}");
    }
}

#[test]
fn every_kind_of_file_change_is_read() {
    let patch = "diff --git a/a b/c d\nsimilarity index 100%\nrename from a\nrename to c d\n\
                 diff --git a/empty b/empty\nnew file mode 100644\nindex 0000000..e69de29\n\
                 diff --git \"a/\\303\\251\" \"b/\\303\\251\"\ndeleted file mode 100644\n--- \"a/\\303\\251\"\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\
                 diff --git a/p.png b/p.png\nindex 1..2 100644\nGIT binary patch\nliteral 9\nzabc\n\nliteral 4\nzabc\n\n";
    let changes = parse_patch(patch.as_bytes()).unwrap();
    let seen: Vec<_> =
        changes.iter().map(|change| (change.old_path.as_deref(), &*change.path, change.new.clone())).collect();
    assert_eq!(
        seen,
        [
            (Some("a"), "c d", Side::Partial(vec![])),
            (None, "empty", Side::Whole(String::new())),
            (None, "é", Side::Absent),
            (None, "p.png", Side::Opaque { bytes: 9 }),
        ]
    );
}

#[test]
fn a_malformed_patch_is_refused_with_its_cause() {
    let patch = format!("{HEADER}{NAMES}{HUNK}");
    for (bytes, cause) in [
        (b"hello\n".to_vec(), "no `diff --git` line"),
        (patch.replace("+++ c\n", "").into(), "hunk at line 5 is cut short"),
        (patch.replace(" a = 1", "a = 1").into(), "line 6 does not fit"),
        (format!("{patch}+more\n").into(), "line 10 is beyond"),
        (patch.replace("-7,3", "-x").into(), "not a valid hunk header"),
        (format!("{HEADER}{NAMES}").into(), "before any hunk"),
        (HUNK.into(), "names no file"),
        (patch.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16"),
        (b"\x1b[1mdiff --git a/a b/a\x1b[m\n".to_vec(), "colour"),
        (vec![b'a'; MAX_PATCH_BYTES + 1], "32 MiB"),
    ] {
        let error = parse_patch(&bytes).unwrap_err();
        assert!(error.message.contains(cause) && error.hint.is_some(), "{cause}: {error:?}");
    }
}
