//! The `mutabyte` command.

/// Finding and weaving mutants is mostly small allocations, on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mutabyte::cli::main()
}
