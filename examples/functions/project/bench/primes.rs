fn bench_count_primes() -> usize {
    let limit = std::hint::black_box(2000_u32);
    (2..limit)
        .filter(|n| (2..*n).take_while(|d| d * d <= *n).all(|d| n % d != 0))
        .count()
}
