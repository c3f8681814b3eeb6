use std::process::ExitCode;

// The shell parser allocates for every word, and the system allocator would take a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    permtest::cli::main()
}
