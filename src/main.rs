//! The `balance-sim` command.

fn main() -> std::process::ExitCode {
    balance_sim::Cli::from(balance_sim::Simulator::built_in()).main()
}
