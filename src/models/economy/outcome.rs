//! What a match of the economy measures.

use super::params::MOST_RIVALS;
use super::rules::Rules;
use crate::model::Metric;

crate::metrics! {
    /// How a match of the economy went.
    pub struct Outcome {
        /// Credits deposited, over the length of the match.
        credits_per_minute: f64, unit("credits a minute"), headline(), high_is_better();
        /// All that was deposited.
        credits_harvested: u64, unit("credits"), high_is_better();
        /// The balance at the end.
        final_credits: u64, unit("credits"), high_is_better();
        /// How many times a harvester unloaded.
        deliveries: u64, unit("deliveries");
        /// When a harvester first unloaded.
        first_delivery_s: Option<f64>, unit("seconds"), low_is_better();
        /// Mean time from one of a harvester's deliveries to its next.
        cycle_s: Option<f64>, unit("seconds"), low_is_better();
        /// When deposits first covered the price of every harvester and refinery asked for.
        payback_s: Option<f64>, unit("seconds"), low_is_better();
        /// Arrivals at a tile that another harvester had taken.
        wasted_trips: u64, unit("trips"), low_is_better();
        /// Value picked up that did not fit in the harvester.
        overflow: u64, unit("credits"), low_is_better();
        /// Cargo still aboard at the end.
        cargo_held: u64, unit("credits");
        /// Value still on tiles that can be reached.
        ore_left: u64, unit("credits");
        /// When the last tile that can be reached was taken.
        depleted_s: Option<f64>, unit("seconds");
        /// Orders refused because their harvester had not appeared.
        ignored_orders: u32, unit("orders"), alarming(), low_is_better();
        ..extra: Extra
    }
}

/// The measures that are columns only in scenarios that use the rules they describe.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Extra {
    /// Time spent in queues, as a mean over the player's harvesters.
    pub queue_s: f64,
    /// Time spent with no ore to go for or no depot to go to, as a mean over the player's harvesters.
    pub idle_s: f64,
    /// Value that mines put back.
    pub regrown: u64,
    /// What each rival took from the map, in name order.
    pub rivals: [RivalOutcome; MOST_RIVALS],
}

/// Where the ore that a rival took ended up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct RivalOutcome {
    /// All that it deposited.
    pub credits_harvested: u64,
    /// Value that did not fit in its harvesters.
    pub overflow: u64,
    /// Cargo still aboard at the end.
    pub cargo_held: u64,
}

/// A column that only some scenarios have.
#[derive(Debug, Clone, Copy)]
pub(super) enum ExtraMetric {
    Queue,
    Idle,
    Regrown,
    IncomeShare,
    /// By the rival's index in [`Extra::rivals`].
    RivalIncome(usize),
}

impl ExtraMetric {
    /// The columns that these rules give.
    pub fn all(rules: &Rules) -> impl Iterator<Item = Self> {
        let player = &rules.players[0];
        let queues = player.docks.is_some() || player.harvesters_per_tile.is_some();
        let (regrows, rivals) = (rules.regrowth.is_some(), rules.players.len() - 1);
        let idles = queues || regrows || rivals > 0 || player.search_radius.is_some();
        [(Self::Queue, queues), (Self::Idle, idles), (Self::Regrown, regrows), (Self::IncomeShare, rivals > 0)]
            .into_iter()
            .filter_map(|(metric, is_used)| is_used.then_some(metric))
            .chain((0..rivals).map(Self::RivalIncome))
    }

    /// Every kind, with the parameters that [`Self::all`] asks of it.
    pub fn reference() -> Vec<Metric> {
        let kinds = [
            (Self::Queue, "`docks` or `harvesters_per_tile`"),
            (Self::Idle, "`docks`, `harvesters_per_tile`, `search_radius`, `regrowth` or `rivals`"),
            (Self::Regrown, "`regrowth`"),
            (Self::IncomeShare, "`rivals`"),
            (Self::RivalIncome(0), "`rivals`"),
        ];
        let described = kinds.map(|(kind, parameters)| {
            let metric = kind.describe(|_| "NAME");
            Metric { meaning: format!("{} Only with {parameters}.", metric.meaning).into(), ..metric }
        });
        described.into()
    }

    pub fn describe<'a>(self, rival_name: impl Fn(usize) -> &'a str) -> Metric {
        match self {
            Self::Queue => {
                Metric::new("queue_s", "Time that each harvester spent waiting for a dock or a tile.", "seconds")
                    .low_is_better()
            }
            Self::Idle => {
                Metric::new("idle_s", "Time that each harvester spent with no ore or depot to go to.", "seconds")
                    .low_is_better()
            }
            Self::Regrown => Metric::new("regrown", "Value that mines put back.", "credits"),
            Self::IncomeShare => {
                Metric::of::<Option<f64>>("income_share", "The player's part of all deposits; empty if none were made.")
                    .unit("share")
                    .headline()
                    .high_is_better()
            }
            Self::RivalIncome(rival) => {
                Metric::new("", "Credits that this rival deposited, over the length of the match.", "credits a minute")
                    .named(format!("{}.credits_per_minute", rival_name(rival)))
            }
        }
    }

    pub fn value(self, rules: &Rules, outcome: &Outcome) -> f64 {
        let extra = &outcome.extra;
        match self {
            Self::Queue => extra.queue_s,
            Self::Idle => extra.idle_s,
            Self::Regrown => extra.regrown as f64,
            Self::IncomeShare => {
                let rivals: u64 = extra.rivals.iter().map(|rival| rival.credits_harvested).sum();
                outcome.credits_harvested as f64 / (outcome.credits_harvested + rivals) as f64
            }
            Self::RivalIncome(rival) => extra.rivals[rival].credits_harvested as f64 / rules.minutes,
        }
    }
}
