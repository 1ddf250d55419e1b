package differential

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/cli/golden"
	"github.com/keyql/keyql/parser"
)

// TestGoldenScripts compares each script as far as it is portable: up to its
// first simulation setting or forecast, or the first definition that the server cannot make.
func TestGoldenScripts(t *testing.T) {
	const root = "../../../"
	scripts, err := golden.Find(root+"testdata", root+"examples")
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range scripts {
		if name := strings.TrimPrefix(filepath.ToSlash(script), root); !strings.HasPrefix(name, "testdata/simulation/") {
			t.Run(name, func(t *testing.T) { newPair(t).runScript(script) })
		}
	}
}

func (p *pair) runScript(path string) {
	file, err := os.Open(path)
	if err != nil {
		p.Fatal(err)
	}
	defer file.Close()
	for scanner := parser.NewScanner(file, path, filepath.Dir(path)); ; {
		text, err := scanner.Next()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			p.Fatal(err)
		case !strings.HasPrefix(text.Body(), "."): // a dot command is the shell's
			p.compare(&text)
		}
	}
}
