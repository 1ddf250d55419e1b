package parser_test

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/parser"
)

func TestAColumnCountsCharactersWhereverTheyFall(t *testing.T) {
	for padding := range 20 {
		first := "SELECT '" + strings.Repeat("x", padding) + "ở and more';"
		scanner := parser.NewScanner(strings.NewReader(first+"SELECT 1;"), "", "")
		_, _ = scanner.Next()
		if second, err := scanner.Next(); err != nil || second.Column != len([]rune(first))+1 {
			t.Errorf("after %s, got column %d, %v", first, second.Column, err)
		}
	}
}
