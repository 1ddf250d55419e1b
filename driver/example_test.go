package driver_test

import (
	"database/sql"
	"fmt"
	"log"

	_ "github.com/keyql/keyql/driver"
)

func Example() {
	db, err := sql.Open("keyql", "") // give a path to keep the data
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	_, err = db.Exec(`
		CREATE TABLE songs (album STRING PARTITION KEY, title STRING SORT KEY, price NUMBER);
		INSERT INTO songs VALUES ('a1', 'Rain', 0.1), ('a1', 'Dawn', 0.2);`)
	if err != nil {
		log.Panic(err)
	}
	var songs int
	var total string // a string keeps every digit
	if err := db.QueryRow("SELECT COUNT(*), SUM(price) FROM songs WHERE album = ?", "a1").Scan(&songs, &total); err != nil {
		log.Panic(err)
	}
	fmt.Println(songs, total)
	// Output: 2 0.3
}
