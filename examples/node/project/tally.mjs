/** @param {number[]} items */
export function hasRepeats(items) {
  const seen = new Set();
  for (const item of items) {
    if (seen.has(item)) return true;
    seen.add(item);
  }
  return false;
}

/** @param {number[]} items */
export function sumOfSquares(items) {
  return items.reduce((sum, item) => sum + item * item, 0);
}
