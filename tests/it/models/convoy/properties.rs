//! What holds on every board and seed.

use std::collections::BTreeMap;

use balance_sim::model::Nobody;
use balance_sim::models::convoy::{Convoy, Event, Scratch, Whereabouts};
use balance_sim::{Model, prepare};

use super::boards::{Board, UNITS};
use super::{close, columns, reference, replay};

#[test]
fn jumping_between_events_gives_what_playing_every_second_does() {
    let mut scratch = Scratch::default();
    for seed in 0..1500 {
        let board = Board::random(seed, seed % 2 == 1);
        let played = prepare::<Convoy>(&board.to_toml()).unwrap().play(seed, &mut scratch, &mut Nobody);
        for ((name, got), (_, wanted)) in columns(&played).zip(columns(&reference::play(&board, seed))) {
            assert!(close(got, wanted), "{name} is {got}, not {wanted}, on seed {seed} of\n{}", board.to_toml());
        }
    }
}

#[test]
fn a_replay_is_the_same_match_and_its_events_add_up_to_its_metrics() {
    let mut scratch = Scratch::default();
    for seed in 0..300 {
        let board = Board::random(seed, true);
        let model = prepare::<Convoy>(&board.to_toml()).unwrap();
        let (metrics, events) = replay(&model, seed);
        assert_eq!(metrics, model.play(seed, &mut scratch, &mut Nobody), "seed {seed}");
        assert!(events.is_sorted_by_key(|event| event.0), "seed {seed}");
        assert!(close(events.iter().map(|(_, event)| Convoy::timeline_change(event)).sum(), metrics.delivered));
    }
}

#[test]
fn resources_are_conserved_under_jitter_and_ambushes() {
    let mut lost = 0.0;
    for seed in 0..300 {
        let board = Board::random(seed, true);
        let (metrics, events) = replay(&prepare(&board.to_toml()).unwrap(), seed);
        let at_end = events.iter().filter_map(|event| match *event {
            (time_s, Event::Stock { amount, .. }) if time_s > 0.0 => Some(amount),
            _ => None,
        });
        let at_end: Vec<f64> = at_end.collect();
        assert!(at_end.iter().all(|&amount| amount >= 0.0), "seed {seed}");
        let at_start: f64 = board.territories.iter().flat_map(|territory| territory.1).sum();
        let accounted = at_end.iter().sum::<f64>() + metrics.in_transit + metrics.lost;
        assert!(close(at_start + metrics.gathered, accounted), "seed {seed}");
        lost += metrics.lost;
    }
    assert!(lost > 0.0);
}

#[test]
fn no_unit_is_in_two_places_under_jitter_and_ambushes() {
    use Whereabouts::{Gathering, Travelling, Waiting};
    let mut journeys = 0;
    for seed in 0..300 {
        let board = Board::random(seed, true);
        let mut units: [_; UNITS] = std::array::from_fn(|unit| Waiting { territory: board.units[unit].1 });
        // Where each convoy stands; none while it is on a route.
        let mut convoys: BTreeMap<_, _> = board.lines.iter().map(|line| Some(line.0[0])).enumerate().collect();
        for (_, event) in replay(&prepare(&board.to_toml()).unwrap(), seed).1 {
            match event {
                Event::Depart { convoy, leg, .. } => assert_eq!(convoys.insert(convoy, None), Some(Some(leg.from))),
                Event::Arrive { convoy, territory } => assert_eq!(convoys.insert(convoy, Some(territory)), Some(None)),
                Event::Unit { unit, is } => match (std::mem::replace(&mut units[unit], is), is) {
                    (Waiting { territory: a }, Gathering { territory: b, .. })
                    | (Gathering { territory: a, .. }, Waiting { territory: b }) => assert_eq!(a, b),
                    (Waiting { territory }, Travelling { convoy }) => {
                        assert_eq!(*convoys.entry(convoy).or_insert(Some(territory)), Some(territory));
                    }
                    (Travelling { convoy }, Waiting { territory }) => {
                        assert_eq!(convoys[&convoy], Some(territory));
                        journeys += 1;
                    }
                    (was, is) => assert_eq!(was, is, "seed {seed}"),
                },
                _ => {}
            }
        }
    }
    assert!(journeys > 100);
}
