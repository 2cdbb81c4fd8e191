use criterion::{criterion_group, criterion_main, Criterion};
use std::hint::black_box;

fn benchmarks(criterion: &mut Criterion) {
    let items: Vec<u64> = (0..5000).collect();
    criterion.bench_function("has_repeats", |bencher| {
        bencher.iter(|| tally::has_repeats(black_box(&items)))
    });
    criterion.bench_function("sum_of_squares", |bencher| {
        bencher.iter(|| tally::sum_of_squares(black_box(&items)))
    });
}

criterion_group!(all, benchmarks);
criterion_main!(all);
