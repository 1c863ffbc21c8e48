//! The siege's rules, and that its parts are the other three models.

use balance_sim::model::{Nobody, Stream};
use balance_sim::models::convoy;
use balance_sim::models::economy::Economy;
use balance_sim::models::siege::{Event, Metrics, Scratch, Siege};
use balance_sim::{Model, prepare};

/// Every shot hits, and a red alien takes two.
const MARKSMAN: &str = "combat.weapon = 'machine_gun'\ncombat.player.aim_error_deg = 0\n\
                        combat.weapons.machine_gun.cooldown_frames = 10\n";
const NO_INCOME: &str = "economy.harvesters = 0\n";

fn siege(keys: &str) -> Siege {
    prepare(&format!("[siege]\n{keys}")).unwrap_or_else(|error| panic!("{error}"))
}

fn replay(model: &Siege, seed: u64) -> (Metrics, Vec<(f64, Event)>) {
    let mut events = Vec::new();
    (model.play(seed, &mut Scratch::default(), &mut |time_s, event| events.push((time_s, event))), events)
}

fn play(keys: &str) -> Metrics {
    replay(&siege(keys), 1).0
}

/// A siege with a random pace, price and supply line, whose credits all come from the harvesters.
fn random_siege(seed: u64) -> String {
    let mut dice = Stream::new(seed, "siege");
    let mut pick = |choices: &[f64]| choices[dice.below(choices.len() as u32) as usize];
    let keys = [
        ("waves", pick(&[1.0, 4.0, 12.0])),
        ("wave_every_s", pick(&[1.0, 45.0, 120.0])),
        ("shot_cost", pick(&[0.7, 10.0, 75.0])),
        ("starting_shots", pick(&[0.0, 20.0, 500.0])),
        ("economy.speed", pick(&[1.0, 20.0])),
        ("economy.tick_rate", pick(&[1.0, 20.0])),
        ("convoy.travel_jitter", pick(&[0.0, 0.5])),
        ("convoy.routes.north.ambush_chance", pick(&[0.0, 0.3])),
        ("convoy.lines.main.depart_at", pick(&[0.0, 0.5, 1.0])),
        ("convoy.lines.main.mix.beetle", pick(&[0.0, 1.0])),
    ];
    keys.map(|(key, value)| format!("{key} = {value}\n")).concat()
}

#[test]
fn no_credit_appears_from_nowhere() {
    let (mut all_spent, mut all_lost) = (0.0, 0.0);
    for seed in 0..300 {
        let (metrics, events) = replay(&siege(&random_siege(seed)), seed);
        let [mut earned, mut banked, mut aboard, mut lost, mut supplied, mut spent, mut stocked] = [0.0; 7];
        for (time_s, event) in events {
            match event {
                Event::Economy(event) => earned += event.credits_deposited() as f64,
                Event::Banked { credits } => banked += credits,
                Event::Convoy(convoy::Event::Load { amount, .. }) => aboard += amount,
                Event::Convoy(convoy::Event::Unload { amount, .. }) => aboard -= amount,
                Event::Convoy(convoy::Event::Ambush { amount, .. }) => {
                    (aboard, lost) = (aboard - amount, lost + amount)
                }
                Event::Convoy(convoy::Event::Stock { amount, .. }) => stocked += amount,
                Event::Supplied { credits } => supplied += credits,
                Event::Bought { credits, .. } => spent += credits,
                _ => {}
            }
            assert!(banked <= earned && supplied <= banked && spent <= supplied + 1e-6, "seed {seed} at {time_s} s");
        }
        assert!((banked - (stocked + aboard + lost + spent)).abs() < 1e-6, "seed {seed}");
        assert_eq!((metrics.credits_earned as f64, metrics.credits_at_front), (earned, supplied), "seed {seed}");
        (all_spent, all_lost) = (all_spent + spent, all_lost + lost);
    }
    assert!(all_spent > 0.0 && all_lost > 0.0);
}

#[test]
fn a_replay_is_the_same_siege_and_its_events_are_in_order() {
    let mut scratch = Scratch::default();
    for seed in 0..100 {
        let model = siege(&random_siege(seed));
        let (metrics, events) = replay(&model, seed);
        assert_eq!(metrics, model.play(seed, &mut scratch, &mut Nobody), "seed {seed}");
        assert!(events.is_sorted_by_key(|event| event.0), "seed {seed}");
    }
}

#[test]
fn the_default_siege_is_won_30_to_70_times_in_100() {
    let (model, mut scratch) = (siege(""), Scratch::default());
    let wins = (1..=1000).filter(|&seed| model.play(seed, &mut scratch, &mut Nobody).siege_won).count();
    assert!((300..=700).contains(&wins), "{wins}");
}

#[test]
fn the_harvesters_earn_what_they_do_in_the_economy_alone() {
    let (model, economy) = (siege("starting_shots = 9999"), prepare::<Economy>("[economy]\nminutes = 20").unwrap());
    for seed in 1..20 {
        let alone = economy.play(seed, &mut Default::default(), &mut Nobody);
        assert_eq!(replay(&model, seed).0.credits_earned, alone.credits_harvested);
    }
}

#[test]
fn a_deposit_is_banked_in_the_next_whole_second_in_time_for_the_line() {
    for tick_rate in [1, 20] {
        let events =
            replay(&siege(&format!("starting_shots = 9999\neconomy = {{ speed = 20, tick_rate = {tick_rate} }}")), 1).1;
        let first = |wanted: fn(&Event) -> bool| events.iter().find(|event| wanted(&event.1)).unwrap().0;
        let due_s =
            first(|event| matches!(event, Event::Economy(event) if event.credits_deposited() > 0)).floor() + 1.0;
        assert_eq!(first(|event| matches!(event, Event::Banked { .. })), due_s);
        assert_eq!(first(|event| matches!(event, Event::Convoy(convoy::Event::Load { .. }))), due_s);
    }
}

#[test]
fn deposits_do_not_pay_for_more_harvesters() {
    let earned = |keys| play(&format!("starting_shots = 9999\neconomy = {{ {keys} }}")).credits_earned;
    assert_eq!(earned("harvesters = 3, starting_credits = 399"), earned("harvesters = 1"));
    assert!(earned("harvesters = 3, starting_credits = 400") > earned("harvesters = 1"));
}

#[test]
fn waves_grow_and_round_down_by_type() {
    let keys = "waves = 4\nwave_growth = 0.5\nstarting_shots = 9999\ncombat.enemies = { red = 1, guard = 3 }";
    let waves = replay(&siege(keys), 1).1.into_iter().filter_map(|(time_s, event)| match event {
        Event::Wave { enemies, .. } => Some((time_s, enemies)),
        _ => None,
    });
    assert_eq!(waves.collect::<Vec<_>>(), [(120.0, 1 + 3), (240.0, 1 + 4), (360.0, 2 + 6), (480.0, 2 + 7)]);
}

#[test]
fn shots_carry_over_until_the_first_wave_that_is_not_cleared() {
    let with_shots =
        |shots| play(&format!("{MARKSMAN}{NO_INCOME}waves = 3\nwave_growth = 0\nstarting_shots = {shots}"));
    let unhurt = Metrics { health_left: 200.0, ..Metrics::default() };
    assert_eq!(with_shots(7), Metrics { siege_won: true, waves_cleared: 3, shots_left: 1, ..unhurt });
    assert_eq!(with_shots(6), Metrics { siege_won: true, waves_cleared: 3, ..unhurt });
    assert_eq!(with_shots(5), Metrics { waves_cleared: 2, starved: true, ..unhurt });
    assert_eq!(with_shots(0), Metrics { starved: true, ..unhurt });
}

#[test]
fn health_carries_over_and_dying_is_not_starving() {
    let keys = "waves = 1000\nwave_growth = 0\nstarting_shots = 99999\ncombat = { aliens_attack = true, distance = 2 }";
    let metrics = play(&format!("{NO_INCOME}{keys}"));
    assert!(metrics.waves_cleared > 10 && !metrics.siege_won && !metrics.starved, "{metrics:?}");
    assert_eq!(metrics.health_left, 0.0);
}

#[test]
fn credits_that_arrive_in_the_second_of_a_wave_buy_shots_and_the_change_is_kept() {
    // An ant takes 36 seconds with each load of 100, and is back after 72.
    let with_waves_every = |every_s| {
        play(&format!(
            "{MARKSMAN}{NO_INCOME}waves = 2\nwave_every_s = {every_s}\nstarting_shots = 0\nshot_cost = 40
             convoy.territories = {{ T1.stock.credits = 200, T2 = {{}} }}
             convoy.routes.r = {{ between = ['T1', 'T2'], distance = 0.1 }}
             convoy.lines.x = {{ from = 'T1', to = 'T2', mix.ant = 1 }}"
        ))
    };
    assert_eq!([35, 36, 53, 54].map(|every_s| with_waves_every(every_s).waves_cleared), [0, 1, 1, 2]);
    assert_eq!((with_waves_every(54).shots_left, with_waves_every(54).credits_at_front), (1, 200.0));
}

#[test]
fn a_line_loads_credits_first_whatever_else_is_in_stock() {
    let at_front = |other: &str| {
        play(&format!(
            "starting_shots = 9999\nconvoy.territories = {{ T1.stock.{other} = 1e6, T2 = {{}} }}
             convoy.routes.r = {{ between = ['T1', 'T2'], distance = 0.1 }}
             convoy.lines.x = {{ from = 'T1', to = 'T2', mix.beetle = 2 }}"
        ))
        .credits_at_front
    };
    assert!(at_front("coal") > 0.0);
    assert_eq!(at_front("coal"), at_front("tin"));
}

#[test]
fn a_base_at_the_front_needs_no_convoy() {
    let metrics = play("front = 'T1'\nstarting_shots = 9999\nconvoy.territories.T1 = {}");
    assert!(metrics.credits_earned > 0);
    assert_eq!(metrics.credits_at_front, metrics.credits_earned as f64);
}

#[test]
fn a_mistake_names_its_path_within_the_siege() {
    for (keys, expected) in [
        ("front = 'T3'", "`siege.front`: unknown territory"),
        ("convoy.territories.A = {}", "`siege.base`: unknown territory"),
        ("convoy.lines.main.to = 'T3'", "`siege.convoy.lines.main.to`: unknown territory"),
        ("combat.weapon = 'plazma'", "`siege.combat.weapon`: unknown weapon"),
        ("economy = { starting_credits = 0, refineries.a.toward_ore = 1 }", "`siege.economy.starting_credits`"),
        ("economy.minutes = 5", "minutes"),
        ("convoy.minutes = 5", "minutes"),
        ("combat.player.ammo = 5", "ammo"),
        ("wave_growth = 2000", "`siege.wave_growth`: wave 10 would have 18001 aliens"),
        ("wave_every_s = 1000000", "`siege.wave_every_s`: 10 waves would take"),
    ] {
        let message = prepare::<Siege>(&format!("[siege]\n{keys}")).expect_err(keys).to_string();
        assert!(message.contains(expected), "{keys}\n{message}");
    }
}
