package datafile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func TestASurveySkipsOnlyOrdinaryRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.csv")
	if err := os.WriteFile(path, []byte("id,note,count\na,b,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	key := schema.Key{Attributes: []schema.Attribute{{Name: "id", Kind: value.KindString}}, Partitions: 1}
	r, err := Open(path, Options{Table: &schema.Table{Definition: schema.Definition{Key: key}}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for _, row := range []string{"a,b,1\n", "a,b c,0\r\n", "1.5,é,120\n"} {
		if got := r.survey.ordinaryRow(row + "more"); got != len(row) {
			t.Errorf("%q has the length %d", row, got)
		}
	}
	for _, row := range []string{
		"", "a,b,1", "a,b,1\r", "a,b,1\rc,d,2\n", "a,b\n", "a,b,1,2\n", ",b,1\n", "a,b,\n", "\uFEFFa,b,1\n",
		"a,b,1.234\n", "a,b,007\n", "a,b,x\n", "a,b,1234567890123456789012345678901234567891\n",
		"Total,b,1\n", "a, Total,1\n", "a,North total,1\n", "(3 rows),b,1\n", "note,ID,1\n", "--,--,1\n",
		"a,\"b,1\n", "a,\"b\",1\n", "a,id ,1\n",
	} {
		if r.survey.ordinaryRow(row) != 0 {
			t.Errorf("%q was taken for ordinary", row)
		}
	}
}
