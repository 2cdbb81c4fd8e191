import { bench } from "vitest";
import { hasRepeats, sumOfSquares } from "./tally.mjs";

const items = Array.from({ length: 20000 }, (_, index) => index);

bench("hasRepeats", () => void hasRepeats(items));
bench("sumOfSquares", () => void sumOfSquares(items));
