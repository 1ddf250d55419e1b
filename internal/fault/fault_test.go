package fault

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

type stringType struct{}

func (stringType) String() string { return "STRING" }
func (stringType) Code() string   { return "S" }

func TestEveryReasonHasWordsAndCanBeFoundAgain(t *testing.T) {
	for reason := TableNotFound; reason < reasonCount; reason++ {
		err := Cause{Reason: reason, Want: stringType{}, Got: stringType{}, Value: time.Second}.Err()
		if err.Code == "" || strings.Contains(err.Message+err.Hint, "%!") {
			t.Errorf("reason %d reads %v, with the hint %q", reason, err, err.Hint)
		}
		wrapped := fmt.Errorf("while testing: %w", err)
		if !Is(wrapped, reason) || !errors.Is(wrapped, err.Code) {
			t.Errorf("reason %d is lost in %v", reason, wrapped)
		}
	}
}
