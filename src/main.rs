fn main() -> std::process::ExitCode {
    ci_router::commands::main()
}
