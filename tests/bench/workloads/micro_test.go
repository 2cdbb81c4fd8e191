// Fifty small benchmarks, like those of micro_work.hpp. Three of the five kinds allocate.
package micro

import (
	"fmt"
	"math/rand"
	"os"
	"sort"
	"strconv"
	"testing"
)

var sink int

func sortKeys(keys []uint32) {
	sorted := append([]uint32(nil), keys...)
	sort.Slice(sorted, func(i, j int) bool { return sorted[i] < sorted[j] })
	sink += len(sorted)
}

func hashKeys(keys []uint32) {
	hash := uint64(1)
	for _, key := range keys {
		hash = (hash ^ uint64(key)) * 1099511628211
	}
	sink += int(hash)
}

func fillMap(keys []uint32) {
	counts := map[uint32]int{}
	for _, key := range keys {
		counts[key]++
	}
	sink += len(counts)
}

func formatKeys(keys []uint32) {
	var text []byte
	for _, key := range keys {
		text = strconv.AppendUint(text, uint64(key), 10)
	}
	sink += len(text)
}

func sumKeys(keys []uint32) {
	sum := 0
	for _, key := range keys {
		sum += int(key)
	}
	sink += sum
}

// percentMore reads the file `planted`, which may hold a name and a percentage of up to 10.
func percentMore(name string) int {
	text, _ := os.ReadFile("planted")
	var planted string
	var percent int
	if _, err := fmt.Sscan(string(text), &planted, &percent); err != nil || planted != name {
		return 0
	}
	return percent
}

func runSizes(b *testing.B, kind string, work func([]uint32)) {
	for size := 100; size <= 1000; size += 100 {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			random := rand.New(rand.NewSource(1))
			keys := make([]uint32, size)
			for i := range keys {
				keys[i] = random.Uint32()
			}
			more := keys[:size*percentMore(fmt.Sprint(kind, "/", size))/10]
			b.ResetTimer()
			for n := 0; n < b.N; n++ {
				for i := 0; i < 10; i++ {
					work(keys)
				}
				if len(more) > 0 {
					work(more)
				}
			}
		})
	}
}

func Benchmark_format(b *testing.B) { runSizes(b, "format", formatKeys) }
func Benchmark_hash(b *testing.B)   { runSizes(b, "hash", hashKeys) }
func Benchmark_map(b *testing.B)    { runSizes(b, "map", fillMap) }
func Benchmark_sort(b *testing.B)   { runSizes(b, "sort", sortKeys) }
func Benchmark_sum(b *testing.B)    { runSizes(b, "sum", sumKeys) }
