// Package digits works with the decimal digits of numbers.
package digits

// Sum adds up the digits of number.
func Sum(number int) (sum int) {
	for ; number > 0; number /= 10 {
		sum += number % 10
	}
	return sum
}
