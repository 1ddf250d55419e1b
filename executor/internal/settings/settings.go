// Package settings is what SET changes and SHOW SETTINGS lists.
package settings

import (
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/suggest"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Own is the settings that belong to one session. The others are the database's, and the engine keeps them.
type Own struct {
	AllowScan bool
	Prices    capacity.Prices
	Samples   int           // how many calls of each pattern a forecast makes
	Horizon   time.Duration // how far ahead ADVISE and DESIGN look
}

// Session is the settings as one session sees them.
type Session struct {
	Own
	engine       *engine.Engine
	undoThrottle func() // undoes its last SET of throttle; nil if there was none
}

// New returns the settings of a new session.
func New(e *engine.Engine) Session {
	return Session{Own: Own{Prices: capacity.ListPrices, Samples: 1000, Horizon: workload.Year}, engine: e}
}

// values is a copy of all that SET can change.
type values struct {
	Own
	backend.Simulation
	seed uint64
	now  time.Time // zero on the real clock
}

// setting is one name that SET knows.
type setting struct {
	name  string
	scope scope
	field
	description string
}

// scope is where a setting is kept.
type scope uint8

const (
	ofSession scope = iota
	ofSimulation
	ofRandom
	ofClock
)

func (s scope) isSimulated() bool { return s == ofSimulation || s == ofClock }

// bind lists the settings, each bound to its place in s.
func bind(s *values) []setting {
	return []setting{
		{"clock", ofSimulation, clockKind.at(&s.ManualClock),
			"'real', or 'manual': time moves only by WAIT"},
		{"gsi_lag", ofSimulation, durationKind.at(&s.GSILag),
			"how long a write takes to show in global indexes"},
		{"read_lag", ofSimulation, durationKind.at(&s.ReadLag),
			"the same for eventual reads of tables and local indexes"},
		{"backfill_time", ofSimulation, durationKind.at(&s.BackfillTime),
			"how long a global index added later stays CREATING"},
		{"throttle", ofSimulation, switchKind.at(&s.Throttle),
			"whether provisioned throughput is enforced"},
		{"collection_limit", ofSimulation, sizeKind.at(&s.CollectionLimit),
			"the most in one partition of a table with a local index"},
		{"gsi_quota", ofSimulation, countKind.at(&s.GSIQuota),
			"the most global indexes on one table"},
		{"allow_scan", ofSession, switchKind.at(&s.AllowScan),
			"as if every statement said ALLOW SCAN"},
		{"price_region", ofSession, labelKind.at(&s.Prices.Region),
			"where the prices below hold"},
		{"price_date", ofSession, labelKind.at(&s.Prices.Date),
			"when they held"},
		{"price_storage", ofSession, priceKind.at(&s.Prices.Storage),
			"US dollars for a GB stored for a month"},
		{"price_read_units", ofSession, priceKind.at(&s.Prices.ReadUnits),
			"US dollars for a million read units on demand"},
		{"price_write_units", ofSession, priceKind.at(&s.Prices.WriteUnits),
			"US dollars for a million write units on demand"},
		{"price_rcu_hour", ofSession, priceKind.at(&s.Prices.RCUHour),
			"US dollars for a provisioned RCU for an hour"},
		{"price_wcu_hour", ofSession, priceKind.at(&s.Prices.WCUHour),
			"US dollars for a provisioned WCU for an hour"},
		{"partition_limits", ofSimulation, switchKind.at(&s.PartitionLimits),
			"whether one partition key is held to 3,000 RCU and 1,000 WCU"},
		{"ttl_delay", ofSimulation, durationKind.at(&s.TTLDelay),
			"how long an expired item stays readable"},
		{"fault", ofSimulation, faultKind.at(&s.Faults.Kinds),
			"what goes wrong with the server's requests on items"},
		{"fault_rate", ofSimulation, shareKind.at(&s.Faults.Rate),
			"the share of those requests that it strikes"},
		{"fault_on", ofSimulation, faultTargetKind.at(&s.Faults.On),
			"'all' of them, 'reads' or 'writes'"},
		{"fault_table", ofSimulation, anyTextKind.at(&s.Faults.Table),
			"only those on this table"},
		{"fault_operation", ofSimulation, operationKind.at(&s.Faults.Operation),
			"only those of this operation, such as 'Query'"},
		{"fault_shapes", ofSimulation, anyTextKind.at(&s.Faults.Shapes),
			"only those of these shapes, as keyql hunt names them"},
		{"fault_limit", ofSimulation, countKind.at(&s.Faults.Limit),
			"how many it strikes in all; 0 is no limit"},
		{"fault_pace", ofSimulation, faultPaceKind.at(&s.Faults.Pace),
			"'always', or 'gentle': never a retry, and ever more rarely"},
		{"seed", ofRandom, seedKind.at(&s.seed),
			"makes faults and random functions repeatable"},
		{"now", ofClock, dateKind.at(&s.now),
			"the date and time on the manual clock"},
		{"samples", ofSession, samplesKind.at(&s.Samples),
			"how many calls of each pattern are sampled"},
		{"price_utilization", ofSession, utilizationKind.at(&s.Prices.Utilization),
			"the share of provisioned throughput that a workload uses"},
		{"horizon", ofSession, horizonKind.at(&s.Horizon),
			"how far ahead ADVISE and DESIGN look"},
	}
}

func (s *Session) current() values {
	current := values{Own: s.Own, Simulation: s.engine.Simulation(), seed: s.engine.Random.Seed()}
	if current.ManualClock {
		current.now = s.engine.Now()
	}
	return current
}

// Set changes a setting, and returns the words that say so.
func (s *Session) Set(name, given plan.Name) (string, error) {
	wanted := s.current()
	found, err := find(&wanted, name.Text)
	switch {
	case err != nil:
		return "", source.At(name.Span, err)
	case found.scope.isSimulated() && s.engine.IsRemote():
		return "", source.At(name.Span, diag.New(diag.Unsupported,
			"%s steers the embedded store's simulation; DynamoDB keeps its own time and limits", found.name))
	case found.name == "throttle" && strings.EqualFold(given.Text, "previous"):
		if s.undoThrottle != nil {
			s.undoThrottle()
		}
		return "throttle = " + value.Bool(s.engine.Simulation().Throttle).String(), nil
	case !found.set(given.Text):
		return "", source.At(given.Span, found.refuse(given.Text))
	case found.scope == ofRandom:
		s.engine.Random.Reseed(wanted.seed)
	case found.scope == ofClock:
		if err := s.engine.Simulator().MoveTo(wanted.now); err != nil {
			return "", source.At(given.Span, err)
		}
	case found.scope == ofSimulation:
		if found.name == "throttle" {
			s.undoThrottle = s.engine.SaveThrottle()
		}
		// It is set again under the store's lock, so as not to undo another session's change.
		s.engine.Simulator().Configure(func(simulation *backend.Simulation) {
			wanted.Simulation = *simulation
			found.set(given.Text)
			*simulation = wanted.Simulation
		})
	}
	if found.name == "fault" || found.name == "fault_limit" {
		s.engine.Hazards.RestartCount()
	}
	if found.name == "throttle" {
		s.engine.KeepThrottle()
	}
	s.Own = wanted.Own
	return found.name + " = " + found.get().String(), nil
}

// refuse returns the error for a value that the setting does not take.
func (s setting) refuse(given string) error {
	err := diag.New(diag.InvalidSetting, "%s takes %s", s.name, s.takes)
	for _, code := range hazard.Codes {
		if s.name == "fault" && code.Fault() == 0 && strings.Contains(strings.ToLower(given), string(code)) {
			return err.WithHint("%s needs no fault, as the traffic alone shows it: SHOW HAZARDS;", code)
		}
	}
	return err
}

func find(in *values, name string) (setting, error) {
	var names []string
	for _, candidate := range bind(in) {
		if strings.EqualFold(candidate.name, name) {
			return candidate, nil
		}
		names = append(names, candidate.name)
	}
	err := diag.New(diag.InvalidSetting, "there is no setting %.60s", name).WithHint("SHOW SETTINGS; lists them")
	if closest, ok := suggest.Closest(name, names); ok {
		err = err.WithHint("did you mean %s?", closest)
	}
	return setting{}, err
}

// List is SHOW SETTINGS.
func (s *Session) List() *report.Listing {
	l := report.NewListing(report.Grid, "name", "value", "description")
	current := s.current()
	for _, each := range bind(&current) {
		if !each.scope.isSimulated() || !s.engine.IsRemote() {
			now := value.Attribute{Name: "value", Value: each.get()}
			l.Add(report.Text("name", each.name), now, report.Text("description", each.description))
		}
	}
	return l
}
