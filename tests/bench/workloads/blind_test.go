// For blind_spots.py: losses that short turns could hide. The file `planted` names one.
package micro

import (
	"math/rand"
	"os"
	"testing"
	"time"
)

type node struct{ next *node }

var (
	kept    []*node
	garbage []byte
	place   int32
	written = time.After(0)
)

func choose(name string, usual, worse int) int {
	if text, _ := os.ReadFile("planted"); string(text) == name {
		return worse
	}
	return usual
}

// A working set that grows past a cache, within the same allocation.
func BenchmarkCache(b *testing.B) {
	ring := make([]int32, 1<<20)
	order := rand.New(rand.NewSource(1)).Perm(choose("Cache", 512, 1536) * 1024 / 64)
	for i, line := range order {
		ring[16*line] = int32(16 * order[(i+1)%len(order)])
	}
	b.ResetTimer()
	for n := 0; n < b.N; n++ {
		for step := 0; step < 1000; step++ {
			place = ring[place]
		}
	}
}

// Each call starts a write, and waits for that of the call before.
func BenchmarkWait(b *testing.B) {
	delay := time.Duration(choose("Wait", 0, 3)) * time.Millisecond
	for n := 0; n < b.N; n++ {
		<-written
		written = time.After(delay)
		for start := time.Now(); time.Since(start) < 2*time.Millisecond; {
		}
	}
}

// The same allocations, with more live objects for each collection to visit.
func BenchmarkCollector(b *testing.B) {
	for live := choose("Collector", 0, 100_000); len(kept) < live; {
		kept = append(kept, &node{})
	}
	b.ResetTimer()
	for n := 0; n < b.N; n++ {
		for i := 0; i < 100; i++ {
			garbage = make([]byte, 256)
		}
	}
}
