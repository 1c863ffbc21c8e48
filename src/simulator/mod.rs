//! The library's entry points. Each joins a study to its results folder and its reports, and returns a typed result.
//!
//! A [`Simulator`] holds the models, with the threads, cancel token and listener. An [`Experiment`] adds one scenario
//! file and its options. There is a file here for each study, which adds that study's method to one of the two.

mod apply;
mod check;
mod compare;
mod experiment;
mod matchup_results;
mod report;
pub(crate) mod sensitivity;
pub(crate) mod sweep;
mod sweep_results;
mod trace;
pub(crate) mod tune;
pub(crate) mod vary_study;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::apply::{Applied, ApplyOptions, LeftToDo};
pub use self::check::CheckOptions;
pub use self::compare::CompareOptions;
pub use self::experiment::Experiment;
pub use self::matchup_results::{ContestantResults, MatchupFigure, MatchupResults};
pub use self::sensitivity::RankOptions;
pub use self::sweep::{SweepEstimate, SweepOptions};
pub use self::sweep_results::{PointResults, Statistics, SweepResults};
pub use self::trace::{Trace, TraceEvent, TraceMetric, TraceOptions};
use crate::context::{CancelToken, Context, Event, Listener};
use crate::error::Result;
use crate::external::ExternalEngine;
use crate::files;
use crate::model::Model;
use crate::model::engine::{Engine, engine};
use crate::models::{combat::Combat, convoy::Convoy, economy::Economy, siege::Siege};
pub use crate::scenario::changes::Change;
pub use crate::study::check::verdict::{
    BandFinding, Check, CheckKind, Detectable, DriftFinding, DriftRule, Finding, FindingDetail, Findings, Replay,
    ReplayReason, Verdict,
};
pub use crate::study::compare::result::{ComparedMetric, ComparedPoint, Comparison, ComparisonNote, Direction};
pub use crate::study::matchups::Verdict as MatchupVerdict;
pub use crate::study::parameters::ParameterChange;
pub use crate::study::sensitivity::{
    EffectDirection, ParameterEffect, RankedMetric, Ranking, SobolIndex, VariedParameter,
};
pub use crate::study::tune::{TargetStatus, TuneBasis, TuneVerdict, Tuned, TunedParameter, TunedTarget};

/// A set of models, with the threads, cancellation and progress of the studies that are run on them.
///
/// The default has no model but `[external]`, uses every core, and reports nothing.
#[derive(Clone, Default)]
pub struct Simulator {
    models: Vec<fn() -> Box<dyn Engine>>,
    threads: Option<usize>,
    cancel: CancelToken,
    listener: Option<Listener>,
    /// The first word of the commands that are suggested to the user, if it is not `balance-sim`.
    command_name: Option<String>,
}

impl Simulator {
    /// A simulator with every built-in model. This is the one list of them.
    pub fn built_in() -> Self {
        Self::default().model::<Economy>().model::<Convoy>().model::<Combat>().model::<Siege>()
    }

    /// Adds a model. A row of results holds its models' metrics in the order in which they were added.
    pub fn model<M: Model>(mut self) -> Self {
        self.models.push(engine::<M>);
        self
    }

    /// Plays on this many threads, or with `None` on one for each core. The results are the same.
    pub fn threads(self, count: impl Into<Option<usize>>) -> Self {
        Self { threads: count.into(), ..self }
    }

    /// Stops any study when this token is cancelled.
    pub fn cancel_with(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// Calls `listener` with progress and other events, from any of the threads.
    pub fn on_event(self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// An experiment on the scenario in this file. The file is not read until a study is run.
    pub fn scenario(&self, path: impl Into<PathBuf>) -> Experiment {
        Experiment::new(self.clone(), path.into())
    }

    /// Starts suggested commands with this word, which is already quoted for a shell.
    pub(crate) fn called_as(self, word: String) -> Self {
        Self { command_name: Some(word), ..self }
    }

    /// Every model, and last the outside program.
    pub(crate) fn engines(&self, program: ExternalEngine) -> Vec<Box<dyn Engine>> {
        self.models.iter().map(|engine| engine()).chain([Box::new(program) as _]).collect()
    }

    /// Starts the threads of one study.
    pub(crate) fn context(&self) -> Result<Context> {
        Context::new(self.threads, self.cancel.clone(), self.listener.clone())
    }
}

/// Refuses an output that would replace one of the `inputs`, or another output. Each comes with the option that names it.
fn refuse_outputs_over(outputs: &[(&str, Option<&PathBuf>)], mut inputs: Vec<PathBuf>) -> Result<()> {
    for &(option, path) in outputs {
        let Some(path) = path else { continue };
        files::refuse_output_over(option, path, &inputs)?;
        inputs.push(path.clone());
    }
    Ok(())
}
