//! Fifty small benchmarks, like those of micro_work.hpp.
use criterion::{black_box, criterion_group, criterion_main, Criterion};
use std::collections::BTreeSet;

fn work(kind: &str, keys: &[u32]) -> usize {
    match kind {
        "format" => keys.iter().map(u32::to_string).collect::<String>().len(),
        "hash" => keys
            .iter()
            .fold(1, |hash, &key| (hash ^ key as usize).wrapping_mul(16777619)),
        "map" => keys.iter().collect::<BTreeSet<_>>().len(),
        "sort" => {
            let mut copy = keys.to_vec();
            copy.sort_unstable();
            black_box(copy).len()
        }
        _ => keys.iter().map(|&key| key as usize).sum(),
    }
}

fn micro(criterion: &mut Criterion) {
    let text = std::fs::read_to_string("planted").unwrap();
    let (planted, percent) = text.split_once(' ').unwrap();
    for kind in ["format", "hash", "map", "sort", "sum"] {
        for size in (100..=1000).step_by(100) {
            let name = format!("{kind}/{size}");
            let keys: Vec<u32> = (0..size).map(|i| 2654435761u32.wrapping_mul(i)).collect();
            let percent: usize = if name == planted { percent } else { "0" }.parse().unwrap();
            let more = &keys[..keys.len() * percent / 10];
            criterion.bench_function(&name, |bencher| {
                bencher.iter(|| {
                    for _ in 0..10 {
                        black_box(work(kind, black_box(&keys)));
                    }
                    work(kind, black_box(more))
                })
            });
        }
    }
}

criterion_group!(benches, micro);
criterion_main!(benches);
