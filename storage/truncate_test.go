package storage_test

import (
	"slices"
	"testing"
)

func TestAFileKeepsATruncatedTablesDefinitionAndStream(t *testing.T) {
	f := newFile(t).run(createSongs + `WITH (stream = 'OLD_IMAGE', ttl = 'ends');
		INSERT INTO songs VALUES ('a', 1, 'Rain', 'Lan'), ('a', 2, 'Dew', 'Lan');
		TRUNCATE songs;
		INSERT INTO songs VALUES ('a', 2, 'Fog', 'Minh')`)
	state, changes := f.state(), f.rows("SHOW CHANGES ON songs")
	if items := f.rows("SELECT * FROM songs"); len(items) != 1 || len(changes) != 5 {
		t.Fatalf("got the items %v, and the changes %v", items, changes)
	}

	if got := f.open().wantState(state).rows("SHOW CHANGES ON songs"); !slices.Equal(got, changes) {
		t.Errorf("got %v, want %v", got, changes)
	}
}

func TestAFileShrinksAfterATruncate(t *testing.T) {
	f := newFile(t).run(createSongs + `;
		INSERT INTO songs SELECT 'a' AS album, n AS track, repeat('x', 2000) AS notes FROM generate_series(1, 1000) AS n;
		TRUNCATE songs`)
	state := f.state()
	if size := f.open().wantState(state).size(); size > 1000 {
		t.Errorf("it has %d bytes", size)
	}
}
