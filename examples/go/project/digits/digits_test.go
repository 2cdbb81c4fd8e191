package digits

import "testing"

var total int

func BenchmarkSum(b *testing.B) {
	for i := 0; i < b.N; i++ {
		total += Sum(1<<40 + i)
	}
}
