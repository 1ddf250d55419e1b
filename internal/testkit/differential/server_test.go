package differential

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"time"

	"github.com/keyql/keyql/diag"
)

var (
	endpoint   = flag.String("endpoint", "", "the loopback URL of a server that has no tables, in place of keyql's own")
	serverName = flag.String("server", "complete", "what answers there: dynalite, or a complete server")
)

// serverFeatures says what a server can do. Whatever needs a feature is left out only where that is false.
type serverFeatures struct {
	transactions       bool
	laterIndexes       bool // adding and dropping the global indexes of a table that exists
	multiAttributeKeys bool
	localFetches       bool // reading, through a local index, what it does not project
	indexWriteUnits    bool
	options            bool // TTL, streams, tags, protection and recovery
	itemCounts         bool // the counts and sizes in a table's description
}

// server is the other side of the comparison.
type server struct {
	serverFeatures
	faults    []difference          // where it departs from DynamoDB
	overlooks func(diag.Error) bool // whether it takes what DynamoDB refuses for that reason
}

var servers = map[string]server{
	"complete": {
		serverFeatures: serverFeatures{
			transactions: true, laterIndexes: true, multiAttributeKeys: true,
			localFetches: true, indexWriteUnits: true, options: true, itemCounts: true,
		},
		overlooks: func(diag.Error) bool { return false },
	},
	"dynalite": {faults: dynaliteFaults, overlooks: dynaliteOverlooks},
}

// missingFeature names what the server would need for the statement to be compared, or returns "".
func (c *comparison) missingFeature() string {
	switch {
	case !c.server.transactions && c.requests["TransactWriteItems"] > 0:
		return "transactions"
	case !c.server.laterIndexes && (c.createsIndex() || c.dropsIndex()):
		return "later indexes"
	case !c.server.multiAttributeKeys && c.sentMultiAttributeKey:
		return "multi-attribute keys"
	case !c.server.options && c.setsOptions():
		return "table options"
	case !c.server.localFetches && c.fetchesLocally():
		return "fetches through a local index"
	}
	return ""
}

// borrowServer gives a test the server's one database, and empties it afterwards.
// It refuses one that has tables, since those are not the suite's to drop.
func (p *pair) borrowServer() {
	if names := p.remoteTables(); len(names) > 0 {
		p.Fatalf("the server must have no tables, but has %v", names)
	}
	p.Cleanup(p.dropRemoteTables)
}

func (p *pair) dropRemoteTables() {
	deadline := time.Now().Add(10 * time.Second)
	for names := p.remoteTables(); len(names) > 0; names = p.remoteTables() {
		if time.Now().After(deadline) {
			p.Fatalf("the server does not drop %v", names)
		}
		for _, name := range names {
			p.post("DeleteTable", fmt.Appendf(nil, `{"TableName": %q}`, name))
		}
		time.Sleep(10 * time.Millisecond) // a table is listed while it is being deleted
	}
}

func (p *pair) remoteTables() []string {
	status, answer := p.post("ListTables", []byte("{}"))
	var list struct{ TableNames []string }
	if err := json.Unmarshal(answer, &list); err != nil || status != http.StatusOK {
		p.Fatalf("ListTables gave status %d: %s", status, answer)
	}
	return list.TableNames
}
