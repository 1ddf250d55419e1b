package hazard

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
)

// Code is a kind of bug. All but the last two are named after the fault that shows them.
type Code string

// The codes.
const (
	ShortPage   Code = "short_page"
	Unprocessed Code = "unprocessed"
	Unordered   Code = "unordered"
	StaleRead   Code = "stale_read"
	StaleIndex  Code = "stale_index"
	LostReply   Code = "lost_reply"
	Conflict    Code = "conflict"
	ExpiredItem Code = "expired_item"
	LostUpdate  Code = "lost_update"
	TTLUnit     Code = "ttl_unit"
)

// Codes lists them.
var Codes = []Code{
	ShortPage, Unprocessed, Unordered, StaleRead, StaleIndex, LostReply, Conflict, ExpiredItem, LostUpdate, TTLUnit,
}

// Fault returns the fault that shows the bug, or none if only the traffic does.
func (c Code) Fault() backend.Faults {
	fault, _ := backend.ParseFaults(string(c))
	return fault
}

var explanations = map[Code]struct{ finding, fix string }{
	ShortPage: {
		"The application stops before the end of this read. DynamoDB ends a page at 1 MB or at Limit, " +
			"before any filter, so a page may be short or empty though more items follow.",
		"Send it again with ExclusiveStartKey until LastEvaluatedKey (or NextToken) is absent, " +
			"or use the SDK's paginator.",
	},
	Unprocessed: {
		"The application does not resend what this batch left undone. " +
			"DynamoDB answers with success if it did any part, and the SDK does not retry the rest.",
		"Send UnprocessedItems or UnprocessedKeys again, after a pause, until none is left.",
	},
	Unordered: {
		"The application counts on the order of this reply. " +
			"DynamoDB keeps none for a BatchGetItem, a Scan, items with equal index keys, or the members of a set.",
		"Match items by their keys, or sort them yourself. Keep values whose order matters in a list.",
	},
	StaleRead: {
		"The application counts on this read showing its last write. " +
			"Without ConsistentRead, it may get the item as it was, or none.",
		"Set ConsistentRead, or use what the write returns with ReturnValues.",
	},
	StaleIndex: {
		"The application counts on this global index showing its last write. " +
			"The index follows the table after a while, and cannot be read consistently.",
		"Read the table by its key with ConsistentRead, use what the write returns, or wait until the item shows.",
	},
	LostReply: {
		"This write is not safe to retry. When its reply is lost the SDK sends it again, " +
			"and it is then applied twice, or fails its own condition.",
		"Store an id of the operation with the item, and take a failed condition for success if that id is there. " +
			"Or make it a transaction with a ClientRequestToken.",
	},
	Conflict: {
		"The application does not retry this transaction when it meets another, and the SDK never does.",
		"On TransactionCanceledException with the reason TransactionConflict, send it again after a pause.",
	},
	ExpiredItem: {
		"The application counts on an item being gone once its TTL has passed. DynamoDB may keep it for days.",
		"Compare the TTL attribute with the time, in the code, a filter or the write's condition.",
	},
	LostUpdate: {
		"The application reads an item, changes it, and writes it back with no condition that it is unchanged. " +
			"Of two clients that do so at once, one loses its change.",
		"Make the change in an UpdateExpression, such as ADD, or add a condition on a version, and retry if it fails.",
	},
	TTLUnit: {
		"This write stores a TTL in milliseconds or as text, so the item never expires.",
		"Store a Number of seconds since 1970.",
	},
}

// Finding is a bug, and the request that has it.
type Finding struct {
	Code                               Code
	Table, Index, Operation, Statement string
	Shape                              string // its ID
	Replay                             string // a command line that shows it again, if one is known
	Evidence
}

// FindingOf returns a sure bug of a shape's requests.
func FindingOf(code Code, s *Shape) Finding {
	return Finding{
		Code:      code,
		Table:     s.Table,
		Index:     s.Index,
		Operation: s.Operation,
		Statement: s.Statement,
		Shape:     s.ID,
		Evidence:  Evidence{IsSure: true},
	}
}

type findingKey struct {
	code  Code
	shape string
}

// report keeps a request's evidence of a bug.
func (l *Log) report(code Code, r Request, shown Evidence) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.keep(findingKey{code, r.ID}, shown, func() Finding {
		example := Shape{ID: r.ID, Operation: r.Operation}
		example.describe(&r)
		return FindingOf(code, &example)
	})
}

// keep adds evidence of a bug to what its shape has. The example is the first with the strongest.
func (l *Log) keep(key findingKey, shown Evidence, example func() Finding) {
	at, known := l.found[key]
	if !known {
		if len(l.findings) == maxShapes {
			return
		}
		if l.found == nil {
			l.found = map[findingKey]int{}
		}
		at = len(l.findings)
		l.found[key], l.findings = at, append(l.findings, Finding{})
	}
	f, earlier := &l.findings[at], l.findings[at].Evidence
	if shown.strength() > earlier.strength() {
		*f = example()
		f.Evidence = earlier
	}
	f.add(shown)
}

// Findings returns the bugs that the traffic alone shows. Those include batches whose rest has not come again so far.
func (l *Log) Findings() []Finding {
	l.mu.Lock()
	defer l.mu.Unlock()
	neglected := map[*Shape]bool{}
	for _, a := range l.awaited {
		neglected[a.shape] = neglected[a.shape] || a.fault.Has(backend.Unprocessed)
	}
	findings := slices.Clone(l.findings)
	for _, s := range l.order {
		if neglected[s] {
			findings = append(findings, FindingOf(Unprocessed, s))
		}
	}
	return findings
}

// Show is SHOW HAZARDS. It leaves out the findings that are merely possible, unless the settings name their shape.
func (l *Log) Show(settings backend.FaultSettings) *report.Listing {
	return List(slices.DeleteFunc(l.Findings(), func(f Finding) bool {
		return !f.IsSure && f.Likely == nil && !strings.Contains(settings.Shapes, f.Shape)
	}))
}

// List returns findings as rows.
func List(findings []Finding) *report.Listing {
	l := report.NewListing(report.Hazards,
		"code", "table", "index", "operation", "statement", "finding", "fix", "replay")
	for _, f := range findings {
		words := explanations[f.Code]
		l.Add(report.Text("code", string(f.Code)), report.Text("table", f.Table), report.Text("index", f.Index),
			report.Text("operation", f.Operation), report.Text("statement", f.Statement),
			report.Text("finding", words.finding), report.Text("fix", words.fix), report.Text("replay", f.Replay))
	}
	l.Message = quote.Count(len(findings), "finding")
	return l
}
