//! Plays a sweep into a folder.
//!
//! An outside program's matches are all in the folder's store, so its tables are simply written from the start each
//! time. They are written a second time if a reply turns out to have a metric that the first one lacked.

use std::path::Path;

use super::claim::{ClaimRequest, claim};
use super::journal::{Journal, Recovered};
use super::recorder::Recorder;
use super::{Claim, Folder, MATCHUP_TABLES, Manifest, REPORT, Shard, Sweep, Table, estimate};
use crate::context::{Context, Event};
use crate::error::{Diagnostic, Result};
use crate::runner::Runner;
use crate::runner::plan::Plan;

/// Where and how to record a sweep.
pub(crate) struct Recording<'a> {
    pub command: &'a str,
    pub dir: &'a Path,
    pub overwrite: bool,
    pub summary_only: bool,
    pub shard: Option<Shard>,
    /// The command that replays the match at a point, counted from 0, and a seed.
    pub replay: &'a (dyn Fn(u32, u64) -> String + Sync),
}

/// A finished folder.
pub(crate) struct Recorded {
    pub folder: Folder,
    /// What it held before.
    pub claim: Claim,
    /// How many of its matches an earlier command had stored.
    pub reused_matches: u64,
}

/// Plays whatever the folder still lacks of the sweep. An outside program may add columns to the plan.
pub(crate) fn record(plan: &mut Plan, context: &Context, recording: &Recording) -> Result<Recorded> {
    let mut sweep = Sweep::of(plan, recording.summary_only, recording.shard);
    refuse_summary_only_matchups(plan, &sweep)?;
    estimate::refuse_point_over_limit(plan, context)?;
    let saved = plan.scenario.save(sweep.seeds);
    let wanted =
        Manifest { sweep: Some(sweep.clone()), ..Manifest::new(recording.command, plan, &saved, "", &sweep.files())? };
    let request = ClaimRequest { dir: recording.dir, wanted, saved: &saved, overwrite: recording.overwrite };
    let mut claimed = claim(plan, context, request)?;
    if claimed.claim == Claim::Finished {
        return Ok(Recorded { folder: claimed.folder, claim: claimed.claim, reused_matches: 0 });
    }

    let mut recovered = Recovered::find(&claimed.folder.dir, &sweep);
    if claimed.claim == Claim::Unfinished {
        let done = recovered.seeds_played(&sweep).max(claimed.stored_matches) as f64;
        let share = (done / sweep.matches_in(sweep.points).max(1) as f64).min(1.0);
        context.notify(Event::Resuming { dir: &claimed.folder.dir, share });
    }
    let mut reused_matches = None;
    sweep.unrepeatable = !plan.repeats();
    let journal = loop {
        let journal = Journal::open(&mut claimed.folder, &sweep, &recovered)?;
        let journal = Recorder::play(
            &Runner::new(plan, context),
            &sweep,
            journal,
            std::mem::take(&mut recovered),
            recording.replay,
        )?;
        reused_matches.get_or_insert(plan.reused_matches());
        plan.adopt_late_columns()?;
        let latest = Sweep::of(plan, recording.summary_only, recording.shard);
        if latest == sweep {
            break journal;
        }
        journal.discard()?;
        sweep = latest;
    };
    journal.finish(&mut claimed.folder)?;
    claimed.warn_of_edits(context);
    Ok(Recorded { folder: claimed.folder, claim: claimed.claim, reused_matches: reused_matches.unwrap_or_default() })
}

impl Sweep {
    /// The files that its folder may come to have, besides the scenario's.
    pub(super) fn files(&self) -> Vec<&'static str> {
        let mut files: Vec<_> = self.growing_tables().map(Table::file).collect();
        if self.shard.is_none() {
            files.push(REPORT);
            files
                .extend([Table::Timeline, Table::Shares].map(Table::file).into_iter().filter(|_| self.outside_program));
            files.extend(MATCHUP_TABLES.into_iter().filter(|_| self.matchups.is_some()));
        }
        files
    }

    /// The options of `run` that it was made with, each after a space.
    pub(super) fn options(&self) -> String {
        let shard = self.shard.map(|shard| format!(" --shard {shard}")).unwrap_or_default();
        if self.summary_only { shard + " --summary-only" } else { shard }
    }
}

fn refuse_summary_only_matchups(plan: &Plan, sweep: &Sweep) -> Result<()> {
    let Some(matchups) = plan.scenario.root.get("matchups").filter(|_| sweep.summary_only && sweep.matchups.is_some())
    else {
        return Ok(());
    };
    let message = "[matchups] needs matches.csv, since its intervals compare the contestants seed by seed";
    Err(Diagnostic::at(&matchups.place, message).help("leave out --summary-only".to_owned()).into())
}
