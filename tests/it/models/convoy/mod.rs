//! The convoy model's rules.

mod boards;
mod mistakes;
mod properties;
mod reference;

use balance_sim::model::picture::Mark;
use balance_sim::model::{Metrics as _, TraceRow};
use balance_sim::models::convoy::{Convoy, Event, Metrics, Refusal, Scratch};
use balance_sim::{Model, prepare};

fn replay(model: &Convoy, seed: u64) -> (Metrics, Vec<(f64, Event)>) {
    let mut events = Vec::new();
    (model.play(seed, &mut Scratch::default(), &mut |time_s, event| events.push((time_s, event))), events)
}

fn board(keys: &str) -> Convoy {
    prepare(&format!("[convoy]\n{keys}")).unwrap_or_else(|error| panic!("{error}"))
}

fn play(keys: &str) -> Metrics {
    replay(&board(keys), 1).0
}

/// Each metric's name and value, NaN if it has none.
fn columns(metrics: &Metrics) -> impl Iterator<Item = (String, f64)> + use<> {
    let described = serde_json::to_value(Metrics::describe()).unwrap().as_array().unwrap().clone();
    let mut row = vec![0.0; described.len()];
    metrics.write(&mut row);
    described.into_iter().map(|metric| metric["name"].as_str().unwrap().to_owned()).zip(row)
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * b.abs().max(1.0) || a.is_nan() && b.is_nan()
}

/// The default board without its crew and line, and with two ants at `T1` and one at `T2`.
fn scripted(orders: &str) -> Convoy {
    board(&format!(
        "crews.miners.mix = {{}}\nlines.main.mix = {{}}\norders = [{orders}]
         units = {{ A = {{ type = 'ant', at = 'T1' }}, B = {{ type = 'ant', at = 'T1' }}, C = {{ type = 'ant', at = 'T2' }} }}"
    ))
}

#[test]
fn every_known_case_gives_its_answer() {
    for (line, nth) in include_str!("../../../cases/convoy.jsonl").lines().zip(1..) {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let played: Vec<_> = columns(&replay(&prepare(case["scenario"].as_str().unwrap()).unwrap(), 1).0).collect();
        for (name, expected) in case["expected"].as_object().unwrap() {
            let got = played.iter().find(|column| column.0 == *name).unwrap().1;
            assert!(close(got, expected.as_f64().unwrap_or(f64::NAN)), "case {nth}: {name} is {got}, not {expected}");
        }
    }
}

#[test]
fn an_ant_and_a_beetle_take_4629_seconds_over_a_distance_of_9() {
    // The line leaves on the first tick.
    let metrics = play("lines.main = { mix = { ant = 1, beetle = 1 }, depart_at = 0 }");
    assert_eq!(metrics.first_arrival_s, Some(60 + 4629));
}

#[test]
fn an_ant_unassigned_after_90_seconds_has_gathered_15() {
    let orders = "{ at_s = 180, assign = { unit = 'A', deposit = 'R1' } }, { at_s = 270, unassign.unit = 'A' }";
    assert_eq!(replay(&scripted(orders), 1).0.gathered, 15.0);
}

#[test]
fn the_default_board_hauls_nine_full_loads_in_a_day() {
    // 600 gold is ready at 900 s, and a round trip takes 9,258 s.
    let expected = Metrics {
        delivered_per_minute: 3.75,
        gathered: 57_600.0,
        delivered: 5400.0,
        in_transit: 600.0,
        trips: 9,
        first_arrival_s: Some(900 + 4629),
        load_factor: Some(1.0),
        backlog: 51_600.0,
        fleet_cost: 160.0,
        ..Metrics::default()
    };
    assert_eq!(play(""), expected);
}

#[test]
fn a_line_with_no_units_does_nothing_but_leave_a_backlog() {
    let expected = Metrics { gathered: 57_600.0, backlog: 57_600.0, ..Metrics::default() };
    assert_eq!(play("lines.main.mix = { ant = 0 }"), expected);
}

#[test]
fn writing_territories_discards_the_default_board() {
    assert_eq!(play("territories.T1 = {}"), Metrics::default());
}

#[test]
fn of_equally_short_chains_the_safest_is_taken_whatever_its_name() {
    for (direct, risky) in [("k", "k"), ("z", "z"), ("k", "b"), ("z", "b")] {
        let chance = |route| u32::from(route == risky);
        let metrics = play(&format!(
            "territories = {{ A.stock.gold = 100, B = {{}}, C = {{}} }}
             routes.m = {{ between = ['A', 'B'], distance = 0.1 }}
             routes.b = {{ between = ['B', 'C'], distance = 0.2, ambush_chance = {} }}
             routes.{direct} = {{ between = ['A', 'C'], distance = 0.3, ambush_chance = {} }}
             lines.x = {{ from = 'A', to = 'C', mix.ant = 1 }}",
            chance("b"),
            chance(direct)
        ));
        assert_eq!((metrics.lost, metrics.delivered), (0.0, 100.0), "{direct}, {risky}");
    }
}

#[test]
fn a_line_goes_by_its_waypoints_and_returns_by_them() {
    let model = board("lines.main = { via = ['T3'], mix = { wasp = 1 } }");
    let (metrics, events) = replay(&model, 1);
    let arrivals = events.iter().filter_map(|(_, event)| match event {
        Event::Arrive { territory, .. } => Some(territory + 1),
        _ => None,
    });
    assert_eq!(arrivals.take(6).collect::<Vec<_>>(), [3, 1, 2, 1, 3, 1]);
    // It leaves on the first tick, and a wasp covers 12 + 12 + 9 in 3,960 seconds.
    assert_eq!(metrics.first_arrival_s, Some(60 + 3960));
}

/// What a match unloads in each of the default board's territories.
fn unloaded(keys: &str) -> [f64; 3] {
    let mut amounts = [0.0; 3];
    for (_, event) in replay(&board(keys), 1).1 {
        if let Event::Unload { territory, amount, .. } = event {
            amounts[territory] += amount;
        }
    }
    amounts
}

#[test]
fn lines_that_wait_at_one_stock_take_turns_whatever_their_names() {
    for name in ["east", "west"] {
        let amounts = unloaded(&format!(
            "minutes = 600\nunit_types.ant.gather = 1\ncrews.miners.mix = {{ ant = 1 }}\nlines.main.mix = {{ wasp = 3 }}
             lines.{name} = {{ from = 'T1', to = 'T3', mix = {{ wasp = 3 }} }}"
        ));
        assert_eq!(amounts, [0.0, 240.0, 240.0], "{name}");
    }
}

#[test]
fn a_line_loads_listed_resources_first_and_the_rest_in_proportion_whatever_their_names() {
    for name in ["amber", "zinc"] {
        let model = board(&format!(
            "territories.T1 = {{ zones = ['Z'], stock.gold = 20 }}\nterritories.T2 = {{}}\nminutes = 1
             routes.r = {{ between = ['T1', 'T2'], distance = 1 }}
             zones.Z = {{ a.resource = '{name}', b.resource = 'silver' }}
             crews.a = {{ at = 'T1', deposit = 'a', mix.ant = 30 }}
             crews.b = {{ at = 'T1', deposit = 'b', mix.ant = 10 }}
             lines.x = {{ from = 'T1', to = 'T2', mix.ant = 1 }}"
        ));
        let rows: Vec<TraceRow> = replay(&model, 1).1.iter().map(|(_, event)| model.describe(event)).collect();
        for (resource, amount) in [("gold", 20), (name, 60), ("silver", 20)] {
            let row = TraceRow::new("load").subject("line x").value(amount).detail(format!("{resource} at T1"));
            assert!(rows.contains(&row), "{row:?}");
        }
    }
}

#[test]
fn only_jitter_and_ambushes_make_a_board_random() {
    assert!(!board("").is_random());
    for keys in ["travel_jitter = 0.1", "yield_jitter = 0.1", "routes.north.ambush_chance = 0.5"] {
        let model = board(keys);
        assert!(model.is_random());
        assert_ne!(replay(&model, 1).0, replay(&model, 2).0, "{keys}");
    }
}

#[test]
fn each_refusal_is_counted_and_the_trace_says_why() {
    let model = scripted(
        "{ at_s = 0, unassign.unit = 'A' },
         { at_s = 0, assign = { unit = 'C', deposit = 'R1' } },
         { at_s = 0, send = { units = ['A', 'C'], to = 'T3' } },
         { at_s = 0, send = { units = ['A'], to = 'T1' } },
         { at_s = 0, send = { units = ['A'], to = 'T2', load.gold = 1 } },
         { at_s = 0, send = { units = ['B'], to = 'T2' } },
         { at_s = 9, assign = { unit = 'B', deposit = 'R1' } }",
    );
    let (metrics, events) = replay(&model, 1);
    let refused: Vec<_> = events.iter().filter(|event| matches!(event.1, Event::Refused { .. })).collect();
    let row = |order, why| TraceRow::new("refused").subject(format!("order {order}")).detail(why);
    let expected = [
        row(1, "A is not gathering: it is waiting in T1"),
        row(2, "R1 is out of reach of C in T2"),
        row(3, "C stands apart from the others: it is in T2, not T1"),
        row(4, "the units are at T1 already"),
        row(5, "the stock is short: T1 has 0 gold of the 1 wanted"),
        row(7, "B is busy: it is travelling to T2 in the convoy of order 6"),
    ];
    assert_eq!(refused.iter().map(|event| model.describe(&event.1)).collect::<Vec<_>>(), expected);
    assert!(matches!(refused[5], (9.0, Event::Refused { why: Refusal::Busy { unit: 1, .. }, .. })));
    assert_eq!(metrics.refused_orders, 6);
}

#[test]
fn the_trace_follows_a_convoy_along_its_route() {
    let events = replay(&scripted("{ at_s = 0, send = { units = ['A'], to = 'T2' } }"), 1).1;
    let progress = events.into_iter().filter_map(|(time_s, event)| match event {
        Event::Progress { share, .. } => Some((time_s, share)),
        _ => None,
    });
    assert_eq!(progress.collect::<Vec<_>>(), [(810.0, 0.25), (1620.0, 0.5), (2430.0, 0.75)]);
}

#[test]
fn the_picture_shows_the_board_with_its_convoys() {
    let model = board("");
    let picture = model.draw(1, &replay(&model, 1).1).unwrap();
    let marks = |label: &str| &picture.layers.iter().find(|layer| layer.label == label).expect(label).marks;
    assert_eq!(marks("line main: 5400 delivered").len(), 1);
    assert_eq!(marks("convoy at the end").len(), 1);
    let [[left, top], [right, bottom]] = picture.view;
    let in_view =
        |mark: &&Mark| matches!(mark, Mark::Square([x, y]) if (left..right).contains(x) && (top..bottom).contains(y));
    assert_eq!(marks("territory").iter().filter(in_view).count(), 3);
}
