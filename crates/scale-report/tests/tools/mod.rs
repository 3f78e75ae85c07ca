//! What the tests that run other programs share.

use std::process::Command;

/// Names that mean something to Prolog, HTML, DOT or a terminal.
pub const ODD_NAMES: [&str; 28] = [
    "",
    "Ann",
    "_",
    "it's",
    "back\\slash\\",
    "say \"hi\"",
    "line\nbreak",
    "\u{1b}[2J",
    "nul\0",
    "\u{202e}evil",
    "né 猫 🐈",
    "dynamic",
    "is",
    "-",
    ",",
    "|",
    ".",
    "[]",
    "{}",
    "12",
    "true",
    "end_of_file",
    "% /* comment",
    "a). :- halt(3). x(",
    "</script><img src=x onerror=\"document.title='taken'\">",
    "<!--<script>",
    "&amp;",
    "__proto__",
];

/// Whether a test must be skipped for want of a program. Where `CI` is set, none is.
pub fn is_missing(program: &str) -> bool {
    let missing = Command::new(program).arg("--version").output().is_err();
    assert!(!missing || std::env::var_os("CI").is_none(), "{program} is not installed");
    if missing {
        eprintln!("skipped: {program} is not installed");
    }
    missing
}
