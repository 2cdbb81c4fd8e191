// A template for Rust. Usage: harness FUNCTION ITERATIONS OUTPUT
include!("PERFGATE_FILE");

// Behind black_box the compiler cannot know the function, so it makes every call.
fn perfgate_nanoseconds<R>(function: fn() -> R, iterations: u64) -> u128 {
    let start = std::time::Instant::now();
    for _ in 0..iterations {
        std::hint::black_box(function)();
    }
    start.elapsed().as_nanos()
}

fn perfgate_measure<R>(function: fn() -> R, iterations: u64) -> String {
    perfgate_nanoseconds(function, 1 + iterations / 20);
    let nanoseconds = perfgate_nanoseconds(function, iterations);
    let idle = perfgate_nanoseconds(|| (), iterations);
    format!("nanoseconds {nanoseconds}\nidle {idle}\n")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let iterations = arguments[2].parse()?;
    let figures = match arguments[1].as_str() {
        "PERFGATE_FUNCTION" => perfgate_measure(PERFGATE_FUNCTION, iterations),
        _ => return Err("no such function".into()),
    };
    Ok(std::fs::write(&arguments[3], figures)?)
}
