//! Which values a section has in a job, to tell cheaply whether the next job gives it the same ones.

use std::sync::Arc;

use super::Job;
use super::plan::Plan;
use crate::scenario::selector::Setting;

#[derive(Clone)]
pub(super) struct Selection {
    /// Which of the sets of values that the axes give to the section.
    pub variant: u32,
    /// The job's overrides, if any of them reaches the section.
    pub overrides: Option<Arc<[Setting]>>,
}

impl Selection {
    pub fn of(plan: &Plan, section: usize, job: &Job) -> Self {
        let reaches = |all: &&Arc<[Setting]>| all.iter().any(|one| plan.scenario.affects(&one.address, section));
        Self {
            variant: plan.scenario.variant(section, job.point),
            overrides: job.overrides.as_ref().filter(reaches).cloned(),
        }
    }
}

/// Overrides are compared by address. Holding them keeps that address from being used for others.
impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.variant == other.variant
            && self.overrides.as_ref().map(Arc::as_ptr) == other.overrides.as_ref().map(Arc::as_ptr)
    }
}
