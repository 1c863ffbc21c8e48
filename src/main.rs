//! The `balance-sim` command.

fn main() -> std::process::ExitCode {
    balance_sim::models::built_in().main()
}
