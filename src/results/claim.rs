//! Taking a folder for a command that plays matches, and deciding which of the folder's earlier work still counts.
//!
//! Stored matches are reused only if the game that played them is the one here now. First its command line and files are
//! compared, and then some of the matches are played again. Nothing in the folder changes until that is settled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::folder::{LockedDir, StoredMatches};
use super::game_version::GameVersion;
use super::store::{Header, STORE, Store};
use super::{Claim, Folder, Manifest, SCENARIO, Sweep};
use crate::context::{Context, Event, NotReused};
use crate::error::{Diagnostic, Error, Result};
use crate::runner::plan::Plan;
use crate::scenario::save::Saved;
use crate::text::{quote, shorten};

/// A folder that a plan is to be played into.
pub(crate) struct Claimed {
    pub folder: Folder,
    pub claim: Claim,
    /// How many matches earlier commands stored, if they can be reused.
    pub stored_matches: u64,
    version: GameVersion,
}

impl Claimed {
    /// Tells the caller of an edit since the folder was claimed, to a file that did not stop the run.
    pub fn warn_of_edits(&self, context: &Context) {
        self.version
            .watch(false)
            .edited_file()
            .into_iter()
            .for_each(|file| context.notify(Event::ChangedWhilePlaying { file }));
    }
}

/// What to claim a folder for.
pub(crate) struct ClaimRequest<'a> {
    pub dir: &'a Path,
    /// The manifest of the run to be played.
    pub wanted: Manifest,
    pub saved: &'a Saved,
    pub overwrite: bool,
}

/// Takes the folder, writes the scenario into it, and gives the plan the folder's store of matches.
pub(crate) fn claim(plan: &Plan, context: &Context, request: ClaimRequest) -> Result<Claimed> {
    let ClaimRequest { dir, mut wanted, saved, overwrite } = request;
    let version = GameVersion::of(plan, context)?;
    wanted.game = version.hashes.clone();
    let test = || test_repeats(plan, &version, context);
    // Where no stored matches could make the test needless, it comes before anything is written.
    let tested = (overwrite || !dir.join(STORE).exists()).then(test).transpose()?;

    let locked = LockedDir::open(dir, &wanted, overwrite, context)?;
    let found = locked.found.clone().filter(|_| !overwrite);
    let store = found.as_ref().and_then(|_| Store::load(dir));
    let store =
        found.as_ref().zip(store).map(|(found, store)| vet(store, found, plan, &version, context)).transpose()?;
    let reusable = match (&found, store) {
        (Some(found), Some(Err(why))) if !found.finished => return Err(game_changed(&locked, found, &why)),
        (_, Some(Err(why))) if plan.outside.is_some() => {
            context.notify(Event::NotReused(&why));
            None
        }
        (_, store) => store.and_then(Result::ok),
    };
    let header = match (&reusable, tested) {
        (Some(store), _) if store.header.repeats.is_some() && plan.scenario.run.repeatable != Some(true) => {
            store.header.clone()
        }
        (Some(store), _) if store.header.repeats == Some(true) => store.header.clone(),
        (_, tested) => tested.map_or_else(test, Ok)?,
    };
    plan.outside.iter().for_each(|game| game.set_repeats(repeats(plan, &header)));
    if let Some(sweep) = &mut wanted.sweep {
        sweep.unrepeatable = !plan.repeats();
        wanted.probes.extend(header.probes.iter().filter(|_| sweep.shard.is_some()).map(|&probe| probe.into()));
    }

    let takeover = Takeover::choose(&locked, found.as_ref(), &wanted, reusable.is_some(), plan.outside.is_some());
    let takeover = takeover.map_err(|found| another_run(&locked, found, &wanted, saved))?;
    refuse_to_displace_inputs(&locked, takeover, &wanted, plan)?;
    let stored = if reusable.is_some() { StoredMatches::Keep } else { StoredMatches::Drop };
    let (mut folder, claim) = match takeover {
        Takeover::Keep => locked.keep()?,
        Takeover::Restart => (locked.restart(wanted, stored)?, Claim::Fresh(None)),
        Takeover::RestartFromStore => (locked.restart(wanted, stored)?, Claim::Unfinished),
        Takeover::MoveAside => locked.move_aside(wanted, stored, context)?,
    };
    if claim != Claim::Finished {
        folder.write_scenario(saved)?;
    }
    let mut store = reusable.unwrap_or_else(|| Store::new(&folder.dir, header));
    store.stop_at_edits(version.watch(true));
    let stored_matches = store.earlier_matches;
    plan.use_store(Box::new(store));
    Ok(Claimed { folder, claim, stored_matches, version })
}

/// What becomes of the run that a folder holds.
#[derive(Clone, Copy, PartialEq)]
enum Takeover {
    /// It is the wanted run, finished or to be resumed from its checkpoints.
    Keep,
    /// There is none, or nothing of it is worth keeping but its stored matches.
    Restart,
    /// It is unfinished, and its stored matches are all that the wanted run needs of it.
    RestartFromStore,
    MoveAside,
}

impl Takeover {
    /// `found` is none if the folder is to be overwritten. The error is an unfinished run whose work would be lost.
    fn choose<'a>(
        locked: &LockedDir,
        found: Option<&'a Manifest>,
        wanted: &Manifest,
        can_reuse: bool,
        is_outside: bool,
    ) -> Result<Self, &'a Manifest> {
        let Some(found) = found else { return Ok(Self::Restart) };
        if (can_reuse || !is_outside) && locked.holds_finished(wanted) {
            // An outside program gets another try at its failed matches, and only a sweep says whether it had any.
            let may_have_failures = found.sweep.as_ref().is_none_or(|sweep| sweep.failed_matches > 0);
            Ok(if is_outside && may_have_failures { Self::Restart } else { Self::Keep })
        } else if found.finished {
            Ok(Self::MoveAside)
        } else if !is_outside && found.is_same_run(wanted) {
            Ok(Self::Keep)
        } else if found.command != wanted.command {
            Err(found)
        } else if can_reuse {
            Ok(Self::RestartFromStore)
        } else if is_outside && found.game.is_some() {
            // It has no stored match, and so nothing to lose.
            Ok(Self::Restart)
        } else {
            Err(found)
        }
    }
}

/// Refuses to delete or move a file that the command reads. The folder's own copy of the scenario may go, if it is about to
/// be written again as it is.
fn refuse_to_displace_inputs(locked: &LockedDir, takeover: Takeover, wanted: &Manifest, plan: &Plan) -> Result<()> {
    let (Some(found), Ok(dir)) = (&locked.found, locked.dir.canonicalize()) else { return Ok(()) };
    let is_displaced = |input: &PathBuf| {
        let Some(name) = input.canonicalize().ok().and_then(|input| Some(input.strip_prefix(&dir).ok()?.to_owned()))
        else {
            return false;
        };
        let listed = found.files.iter().find(|(listed, _)| name == **listed).map(|(_, checksum)| checksum);
        let is_unedited = || listed.is_some_and(|checksum| checksum.is_some_and(|checksum| checksum.matches(input)));
        let comes_back =
            (name == *SCENARIO || name.starts_with("inputs")) && found.inputs == wanted.inputs && is_unedited();
        !comes_back && (takeover == Takeover::MoveAside || takeover != Takeover::Keep && listed.is_some())
    };
    let named = plan.outside.iter().flat_map(|game| game.input_files().cloned());
    let Some(input) = plan.scenario.files().into_iter().chain(named).find(is_displaced) else { return Ok(()) };
    let message =
        format!("writing to {} would displace {}, which this command reads", locked.dir.display(), input.display());
    Err(Diagnostic::new(message).help("give --out another folder".to_owned()).into())
}

/// The store, or why its matches cannot be reused.
fn vet(
    store: Store,
    found: &Manifest,
    plan: &Plan,
    version: &GameVersion,
    context: &Context,
) -> Result<Result<Store, NotReused>> {
    if let Some(difference) = version.difference_from(&store.header.version) {
        return Ok(Err(difference));
    }
    let Some(game) = &plan.outside else { return Ok(Ok(store)) };
    // A finished shard is part of a run that is not finished until the shards are merged.
    let is_over = found.finished && found.sweep.as_ref().is_none_or(|sweep| sweep.shard.is_none());
    let is_watched = !plan.scenario.run.watch.is_empty();
    if is_over && !is_watched {
        return Ok(Err(NotReused::Unwatched));
    }
    let mut played = Some(0);
    if repeats(plan, &store.header) {
        let checks = game.spot_check_points(plan, &store, context)?;
        if let Some((point, seed)) = checks.difference {
            return Ok(Err(NotReused::Reply { point: plan.scenario.describe_point(point), seed }));
        }
        // A search's candidates are checked as it comes to them.
        played = found.sweep.as_ref().map(|_| checks.played);
    }
    if !is_watched {
        context.notify(Event::Checked { files: version.file_count(), matches: played });
    }
    Ok(Ok(store))
}

fn repeats(plan: &Plan, header: &Header) -> bool {
    plan.scenario.run.repeatable != Some(false) && header.repeats != Some(false)
}

/// The header of a new store, with what playing a few requests twice shows.
fn test_repeats(plan: &Plan, version: &GameVersion, context: &Context) -> Result<Header> {
    let (version, promised) = (version.stored.clone(), plan.scenario.run.repeatable);
    let Some(game) = plan.outside.as_ref().filter(|_| promised != Some(false)) else {
        return Ok(Header { version, repeats: None, probes: Vec::new() });
    };
    let test = game.test_repeats(plan, context)?;
    if let Some((point, seed)) = test.difference.filter(|_| promised == Some(true)) {
        let (place, point) = (
            &plan.scenario.root.nearest(&["run".into(), "repeatable".into()]).place,
            plan.scenario.describe_point(point),
        );
        let message = format!("the game does not repeat: {point}, seed {seed}, gave two different replies");
        let help = "seed every random generator from the request's seed, and carry nothing over from the last match";
        return Err(Diagnostic::at(place, message).help(help.to_owned()).into());
    }
    let repeats = test.difference.is_none();
    Ok(Header { version, repeats: Some(repeats), probes: if repeats { test.probes } else { Vec::new() } })
}

fn game_changed(locked: &LockedDir, found: &Manifest, why: &NotReused) -> Error {
    let dir = quote(&locked.dir);
    let reading = found.sweep.as_ref().map(|_| format!("; `report {dir}` and `export {dir}` read what it has"));
    locked
        .cannot_resume(&why.to_string(), Some(format!("undo that change to resume it{}", reading.unwrap_or_default())))
}

/// The refusal of an unfinished run that differs from the `wanted` one. It says how, and what would resume it.
fn another_run(locked: &LockedDir, found: &Manifest, wanted: &Manifest, saved: &Saved) -> Error {
    let options = |manifest: &Manifest| manifest.sweep.as_ref().map(Sweep::options).unwrap_or_default();
    let why = if found.command != wanted.command {
        format!("it was started by `{}`", found.command)
    } else if found.build != wanted.build {
        return locked
            .cannot_resume("it comes from another build of the tool", Some("resume it with that build".into()));
    } else if let Some(lines) = changed_lines(&locked.dir, saved) {
        format!("its scenario differs\n{lines}")
    } else if options(found) != options(wanted) {
        "it was started with another --summary-only or --shard".into()
    } else {
        "a file that it reads, or an option, has changed".into()
    };
    let (scenario, dir) = (quote(locked.dir.join(SCENARIO)), quote(&locked.dir));
    let remedy = match &*found.command {
        "run" => format!("to resume it: balance-sim run {scenario} --out {dir}{}", options(found)),
        command => format!("to resume it, give the `{command}` command that started it"),
    };
    locked.cannot_resume(&why, Some(remedy))
}

/// The first few lines that only one of the two has: the folder's scenario, and the one to be played now.
fn changed_lines(dir: &Path, now: &Saved) -> Option<String> {
    const MOST_LINES: usize = 4;
    let before = std::fs::read_to_string(dir.join(SCENARIO)).ok()?;
    let only_in = |label: &str, text: &str, other: &str| -> Vec<String> {
        let other: BTreeSet<&str> = other.lines().collect();
        let own = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#') && !other.contains(line));
        own.take(MOST_LINES).map(|line| format!("  {label} {}", shorten(line, 100))).collect()
    };
    let lines = [only_in("was:", &before, &now.toml), only_in("now:", &now.toml, &before)].concat();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
