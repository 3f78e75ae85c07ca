//! What a program that depends on one crate has to build.

use std::process::Command;

use crate::repository;

#[test]
fn a_learning_crate_pulls_in_no_command_line_format_chess_or_plotting_code() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "--edges", "normal", "--prefix", "none"]).current_dir(std::env::temp_dir());
    tree.arg("--manifest-path").arg(repository().join("Cargo.toml"));
    for name in ["core", "ltu", "eval", "select", "rve", "learn", "teach", "why"] {
        tree.args(["-p", &format!("scale-{name}")]);
    }
    let listed = String::from_utf8(tree.output().unwrap().stdout).unwrap();
    let crates: Vec<&str> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains(&"rayon"), "{listed}");
    for unwanted in ["clap", "indicatif", "anyhow", "scale-io", "serde_json", "csv", "maud", "cozy-chess", "plotters"] {
        assert!(!crates.contains(&unwanted), "{unwanted}");
    }
}
