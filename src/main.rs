fn main() -> std::process::ExitCode {
    // With `RUST_BACKTRACE` set, as in many workflows, each error would walk the stack. No error shows a
    // backtrace, and the released binary has no tables for that walk, so it would abort.
    // SAFETY: no other thread exists yet.
    #[expect(unsafe_code)]
    unsafe {
        std::env::set_var("RUST_LIB_BACKTRACE", "0");
    }
    ci_router::cli::main()
}
