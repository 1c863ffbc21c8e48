//! What is wrong on any seed is refused, at the path of the value at fault.

use balance_sim::models::convoy::Convoy;
use balance_sim::prepare;

fn refusal(keys: &str) -> String {
    prepare::<Convoy>(&format!("[convoy]\n{keys}")).expect_err(keys).to_string()
}

#[test]
fn a_mistake_in_the_board_names_its_path_and_cause() {
    let island = "territories = { A = {}, B = {} }\nlines.x = { from = 'A', to = 'B', mix = {} }";
    for (keys, path, cause) in [
        ("lines.main.to = 'T22'", "lines.main.to", "unknown territory `T22`; did you mean `T2`?"),
        ("lines.main.to = 'T1'", "lines.main.to", "starts at `T1` too"),
        ("lines.main.via = ['T3', 'T9']", "lines.main.via.2", "unknown territory `T9`"),
        ("lines.main.mix = { beetel = 0 }", "lines.main.mix.beetel", "did you mean `beetle`?"),
        ("lines.x = { from = 'T1', to = 'T2' }", "lines.x.mix", "is missing"),
        (island, "lines.x.to", "no chain of routes leads from `A` to `B`"),
        ("routes.north.between = ['T1', 'T9']", "routes.north.between.2", "unknown territory"),
        ("routes.north.between = ['T1', 'T1']", "routes.north.between.2", "listed twice"),
        ("territories.A.zones = ['Z1']", "territories.A.zones.1", "unknown zone"),
        ("zones.Z2.R1.resource = 'gold'", "zones.Z2.R1", "zone `Z1` has a deposit `R1` already"),
        ("crews.miners.at = 'T3'", "crews.miners.deposit", "out of reach"),
        ("crews.miners.deposit = 'R7'", "crews.miners.deposit", "unknown deposit"),
        ("units.U = { type = 'bee', at = 'T1' }", "units.U.type", "unknown unit type"),
        ("unit_types.ant.gather = { glod = 3 }", "unit_types.ant.gather.glod", "did you mean `gold`?"),
        ("unit_types.mule.speed = 3", "unit_types.mule.capacity", "is missing"),
    ] {
        let message = refusal(keys);
        assert!(message.contains(&format!("`convoy.{path}`")) && message.contains(cause), "{keys}\n{message}");
    }
}

#[test]
fn a_mistake_in_an_order_names_its_path_and_cause() {
    for (action, path, cause) in [
        ("", "", "exactly one of"),
        ("unassign.unit = 'U'\nassign = { unit = 'U', deposit = 'R' }", "", "exactly one of"),
        ("unassign.unit = 'V'", ".unassign.unit", "unknown unit"),
        ("assign = { unit = 'U', deposit = 'S' }", ".assign.deposit", "unknown deposit"),
        ("send = { units = [], to = 'B' }", ".send.units", "at least one unit"),
        ("send = { units = ['U', 'U'], to = 'B' }", ".send.units.2", "listed twice"),
        ("send = { units = ['U'], to = 'C' }", ".send.to", "no chain of routes"),
        ("send = { units = ['U'], to = 'B', load.gold = 101 }", ".send.load", "above the convoy's capacity of 100"),
        ("send = { units = ['U'], to = 'B', via = ['C'] }", ".send.via.1", "no chain of routes leads from `C`"),
        ("send = { units = ['U'], to = 'B', load.tin = 1 }", ".send.load.tin", "unknown resource"),
    ] {
        let message = refusal(&format!(
            "territories = {{ A = {{}}, B = {{}}, C = {{}} }}
             routes.r = {{ between = ['A', 'B'], distance = 1 }}
             zones.Z.R.resource = 'gold'
             units.U = {{ type = 'ant', at = 'A' }}
             [[convoy.orders]]\nat_s = 0\n{action}"
        ));
        assert!(
            message.contains(&format!("`convoy.orders.1{path}`")) && message.contains(cause),
            "{action}\n{message}"
        );
    }
}

#[test]
fn several_mistakes_are_reported_together() {
    let message = refusal("lines.main = { from = 'X', to = 'Y' }\nroutes.east.between = ['T1', 'Z']");
    assert_eq!(message.matches("unknown territory").count(), 3, "{message}");
}

#[test]
fn a_match_with_too_much_work_in_it_is_refused() {
    let lines: String = (0..100).map(|i| format!("lines.x{i} = {{ from = 'T1', to = 'T2', mix.ant = 1 }}\n")).collect();
    assert!(refusal(&format!("minutes = 1e6\nroutes.north.distance = 0.001\n{lines}")).contains("over the limit"));
}

#[test]
fn a_board_that_was_emptied_by_writing_one_territory_gets_a_warning() {
    let warnings = |keys| balance_sim::Model::warnings(&super::board(keys)).concat();
    assert!(warnings("territories.T1.stock.gold = 500").contains("use [set]"));
    assert_eq!(warnings("routes.north.distance = 5"), "");
}
