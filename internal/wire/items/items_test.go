package items

import (
	"maps"
	"slices"
	"testing"

	"github.com/keyql/keyql/internal/backend"
)

func TestAFaultCanBeAimedAtEachOperation(t *testing.T) {
	served := slices.Sorted(maps.Keys(new(Service).Operations()))
	if known := slices.Sorted(slices.Values(backend.ItemOperations)); !slices.Equal(served, known) {
		t.Errorf("the server has %v, and the setting fault_operation takes %v", served, known)
	}
}
