package grammar

import "testing"

func BenchmarkBuild(b *testing.B) {
	for name, built := range map[string]func(){
		"all": func() { build[anyStatement]() }, "select": func() { build[Select]() }, "show": func() { build[Show]() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				built()
			}
		})
	}
}
