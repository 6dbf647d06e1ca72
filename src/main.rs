fn main() -> std::process::ExitCode {
    ci_router::cli::main()
}
