//! The official conformance suite, against the kernel with its fixture toolset.

use crate::{example, installed, node, output, support::Http};

#[test]
#[ignore = "needs Node and the conformance suite"]
fn every_scored_scenario_passes_without_a_warning() {
    let server = Http::start(example("conformance").arg("0"));
    let package = installed("node/node_modules/@modelcontextprotocol/conformance");
    for (revision, count) in [("2025-11-25", 30), ("2026-07-28", 37)] {
        let (mut suite, results) = (node(), tempfile::tempdir().unwrap());
        suite.arg(package.join("dist/index.js")).args([
            "server",
            "--url",
            &server.url(),
            "--requirements",
            revision,
            "-o",
        ]);
        output(suite.arg(results.path()));

        let requirements =
            std::fs::read_to_string(package.join(format!("requirements/{revision}.yaml"))).unwrap();
        let scored = requirements
            .lines()
            .skip_while(|line| *line != "server:")
            .skip(1)
            .map_while(|line| line.strip_prefix("  - "));
        let scored: Vec<&str> = scored.collect();
        assert_eq!(scored.len(), count);
        for scenario in scored {
            let mut folders = std::fs::read_dir(results.path()).unwrap().flatten();
            let folder = folders.find(|folder| {
                folder.file_name().to_string_lossy().starts_with(&format!("server-{scenario}-2"))
            });
            let checks = std::fs::read(
                folder.unwrap_or_else(|| panic!("{scenario} did not run")).path().join("checks.json"),
            );
            let checks: Vec<serde_json::Value> = serde_json::from_slice(&checks.unwrap()).unwrap();
            let faults: Vec<_> = checks
                .iter()
                .filter(|check| check["status"] == "FAILURE" || check["status"] == "WARNING")
                .collect();
            assert!(faults.is_empty(), "{revision} {scenario}: {faults:#?}");
        }
    }
}
