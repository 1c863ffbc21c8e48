//! The gate's verdict as JUnit XML: a test case for each check.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Section, cause};
use crate::error::{Error, Result};
use crate::study::check::verdict::{Check, CheckKind, Verdict};

const REPORT_NAME: &str = "balance-sim check";

pub(crate) fn of_verdict(verdict: &Verdict) -> Result<String> {
    let mut suite = TestSuite::new(&verdict.scenario);
    suite.add_test_cases(verdict.checks.iter().map(|check| test_case(verdict, check)));
    to_xml(suite)
}

/// The report of a check that could not be made, which replaces that of an earlier check.
pub(crate) fn of_no_verdict() -> Result<String> {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(super::NO_VERDICT);
    let mut suite = TestSuite::new(REPORT_NAME);
    suite.add_test_case(TestCase::new("the check was made", status));
    to_xml(suite)
}

/// Whether a file that starts with `head` is a JUnit report that this tool wrote.
pub(crate) fn is_own(head: &str) -> bool {
    let root = head.lines().nth(1).unwrap_or_default();
    head.starts_with("<?xml") && root.starts_with(&format!("<testsuites name=\"{REPORT_NAME}\" "))
}

fn test_case(verdict: &Verdict, check: &Check) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !check.passed {
        let section = Section::of_failures(check);
        let cause = cause(verdict).map(|cause| cause.plain());
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(&section.headline).set_description(section.plain() + &cause.unwrap_or_default());
    }
    let mut case = TestCase::new(&check.name, status);
    let group = match check.kind {
        CheckKind::FailedMatches => "matches",
        CheckKind::Band => "bands",
        _ => "baseline",
    };
    case.set_classname(format!("{} {group}", verdict.scenario));
    if check.unsure.count > 0 {
        case.set_system_out(Section::of_unsure(check).plain());
    }
    case
}

fn to_xml(suite: TestSuite) -> Result<String> {
    let xml = Report::new(REPORT_NAME).add_test_suite(suite).to_string();
    let xml = xml.map_err(|cause| Error::Failed(format!("cannot make the JUnit report: {cause}")))?;
    // The first `skipped` is the root's, which the schema of Jenkins' xUnit plugin does not allow.
    let xml = xml.replacen(" skipped=\"0\"", "", 1);
    // XML cannot hold these two characters, and the library lets them through.
    Ok(xml.replace(['\u{fffe}', '\u{ffff}'], " "))
}
