// Each row of behaviours.tsv is a benchmark. tests/e2e/conformance_test.cpp describes them.
use criterion::{criterion_group, criterion_main, Criterion};
use std::time::{Duration, Instant};

fn sleep(seconds: f64) {
    std::thread::sleep(Duration::from_secs_f64(seconds));
}

fn behaviours(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("all");
    // Criterion 0.3 takes no less than a second from its command line.
    group.warm_up_time(Duration::from_millis(2));
    group.measurement_time(Duration::from_millis(10));
    let mut is_filled = false;
    for line in std::fs::read_to_string("behaviours.tsv").unwrap().lines() {
        let row: Vec<&str> = line.split('\t').collect();
        let action = row[1];
        let [cost, first, period] = [2, 3, 4].map(|column| row[column].parse::<f64>().unwrap());
        let mut calls = 0.0;
        group.bench_function(row[0], |bencher| {
            assert!(
                action != if is_filled { "clash" } else { "need" },
                "a wrong answer"
            );
            is_filled |= action == "fill";
            match action {
                "set-up" => sleep(first / 10.0),
                "chatter" => println!("loading: [12 items]"),
                _ => {}
            }
            bencher.iter_custom(|iterations| {
                let start = Instant::now();
                let mut seconds = 0.0;
                for _ in 0..iterations {
                    calls += 1.0;
                    match action {
                        "sleep" => sleep(cost),
                        "thread" => std::thread::spawn(move || sleep(cost)).join().unwrap(),
                        "use" if !is_filled => seconds += 1e-6,
                        "" if calls == 1.0 => seconds += cost + first,
                        _ if calls % period == 0.0 => seconds += cost + 7.0 * cost * period,
                        _ => seconds += cost,
                    }
                }
                if seconds > 0.0 {
                    Duration::from_secs_f64(seconds)
                } else {
                    start.elapsed()
                }
            })
        });
    }
    group.finish();
}

criterion_group!(benches, behaviours);
criterion_main!(benches);
