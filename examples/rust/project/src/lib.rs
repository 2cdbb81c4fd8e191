pub fn has_repeats(items: &[u64]) -> bool {
    let mut seen = std::collections::HashSet::new();
    for item in items {
        if seen.contains(item) {
            return true;
        }
        seen.insert(*item);
    }
    false
}

pub fn sum_of_squares(items: &[u64]) -> u64 {
    items.iter().map(|item| item * item).sum()
}
