// Each row of behaviours.tsv is a sub-benchmark. tests/e2e/conformance_test.cpp describes them.
package conformance

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

var isFilled bool

func sleep(seconds float64) { time.Sleep(time.Duration(seconds * 1e9)) }

func behave(row []string) func(*testing.B) {
	action := row[1]
	var cost, first float64
	var period, calls int
	fmt.Sscan(strings.Join(row[2:], " "), &cost, &first, &period)
	return func(b *testing.B) {
		switch {
		case action == "skip":
			b.Skip("no GPU")
		case action == "clash" && isFilled, action == "need" && !isFilled:
			b.Fatal("a wrong answer")
		case action == "set-up":
			sleep(first)
		case action == "chatter":
			fmt.Print("loading 12 items... ")
		}
		isFilled = isFilled || action == "fill"
		b.ResetTimer()
		steady, spikes := 0.0, 0.0
		for i := 0; i < b.N; i++ {
			calls++
			switch {
			case action == "sleep":
				sleep(cost)
			case action == "thread":
				done := make(chan bool)
				go func() { sleep(cost); done <- true }()
				<-done
			case action == "use" && !isFilled:
				steady += 1e-6
			case action == "" && calls == 1:
				steady += cost + first
			default:
				steady += cost
			}
			if period > 0 && calls%period == 0 {
				spikes += 7 * cost * float64(period)
			}
		}
		// Go finds its counts by the real clock.
		if sleep(steady); steady > 0 {
			b.ReportMetric((steady+spikes)*1e9/float64(b.N), "ns/op")
		}
	}
}

func BenchmarkAll(b *testing.B) {
	text, _ := os.ReadFile("behaviours.tsv")
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		row := strings.Split(line, "\t")
		b.Run(row[0], behave(row))
	}
}
