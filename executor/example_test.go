package executor_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

func Example() {
	ctx := context.Background()
	db, err := executor.Open(ctx, executor.Options{}) // give a Path to keep the data
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	session := db.Session()

	_, err = session.Exec(ctx, `CREATE TABLE songs (
		album STRING PARTITION KEY, title STRING SORT KEY, singer STRING,
		GLOBAL INDEX by_singer (singer, title))`)
	if err != nil {
		log.Panic(err)
	}
	for _, title := range []string{"Rain", "It's Late", "Rain"} {
		result, err := session.Exec(ctx, "INSERT INTO songs VALUES ('a1', ?, ?)",
			value.String(title), value.String("Lan"))
		switch {
		case errors.Is(err, diag.DuplicateKey):
			fmt.Println(title, "is there already")
		case err != nil:
			log.Panic(err)
		default:
			fmt.Println(title, "cost", result.WriteUnits, "write units")
		}
	}
	for song, err := range session.Query(ctx, "SELECT * FROM songs WHERE singer = ? ORDER BY title",
		value.String("Lan")) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(song.Get("album").Text(), song.Get("title").Text())
	}
	// Output:
	// Rain cost 2 write units
	// It's Late cost 2 write units
	// Rain is there already
	// a1 It's Late
	// a1 Rain
}
