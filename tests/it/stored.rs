//! What users stored with each format version still opens. The files in `tests/stored/` are never rewritten.

use crate::sandbox::{Sandbox, repo};

#[test]
fn format_1_opens_whole() {
    let (sandbox, stored) = (Sandbox::new(), repo("tests/stored/format-1"));
    for name in sandbox.files(stored.to_str().unwrap()).keys() {
        sandbox.write(name, std::fs::read(stored.join(name)).unwrap());
    }
    sandbox.ok("report run");
    sandbox.ok("export run --format xlsx");
    sandbox.ok("merge shard-1 shard-2 --out merged");
    for table in ["matches.csv", "summary.csv", "stats.csv", "timeline.csv"] {
        assert_eq!(sandbox.read(&format!("merged/{table}")), sandbox.read(&format!("run/{table}")));
    }
    sandbox.ok("run run/scenario.toml --out today");
    sandbox.ok("compare run today").prints("at 2 points");
    sandbox.ok("check s.toml");
}
