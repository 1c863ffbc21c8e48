//! The gate's verdict as JUnit XML: a test case for each check.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::gate::{GateReport, indented};
use crate::error::{Error, Result};
use crate::study::check::Kind;

pub(crate) fn junit(report: &GateReport) -> Result<String> {
    let cause = report.cause().map(|(sentence, changes)| format!("{sentence}\n{}", indented(changes)));
    let mut suite = TestSuite::new(&report.scenario);
    for check in &report.judgement.checks {
        let mut status = TestCaseStatus::success();
        if let Some(failure) = &check.failure {
            let details = report.details(failure, failure.examples.len());
            let description = format!("{}\n{details}{}", failure.headline, cause.as_deref().unwrap_or_default());
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(&failure.headline).set_description(description);
        }
        let mut case = TestCase::new(&check.name, status);
        case.set_classname(format!(
            "{} {}",
            report.scenario,
            if check.kind == Kind::Band { "bands" } else { "baseline" }
        ));
        suite.add_test_case(case);
    }
    let xml = Report::new("balance-sim check").add_test_suite(suite).to_string();
    // XML cannot hold these two characters, and the library lets them through.
    let xml = xml.map(|xml| xml.replace(['\u{fffe}', '\u{ffff}'], " "));
    xml.map_err(|cause| Error::Failed(format!("cannot make the JUnit report: {cause}")))
}
