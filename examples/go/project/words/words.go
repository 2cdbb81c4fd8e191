// Package words counts the words of a text.
package words

import "strings"

// Count says how often each word stands in text, whatever its case.
func Count(text string) map[string]int {
	text = strings.ToLower(text)
	counts := map[string]int{}
	for _, word := range strings.Fields(text) {
		counts[word]++
	}
	return counts
}
