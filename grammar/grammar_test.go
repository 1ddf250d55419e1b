package grammar

import "testing"

func BenchmarkBuild(b *testing.B) {
	for b.Loop() {
		build[Statement]()
	}
}
