fn main() -> std::process::ExitCode {
    whyplan::run()
}
