//! What a match of the economy measures.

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
    }
}
