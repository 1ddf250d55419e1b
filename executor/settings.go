package executor

import (
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/suggest"
	"github.com/keyql/keyql/value"
)

// settings is all that SET can change. The simulation is the database's, and the rest the session's.
type settings struct {
	backend.Simulation
	allowScan bool
	prices    capacity.Prices
	samples   int
	seed      uint64
	now       time.Time // zero on the real clock
}

// setting is one name that SET knows.
type setting struct {
	name, description string
	scope             scope
	field
}

// scope is whose a setting is.
type scope uint8

const (
	ofSession scope = iota
	ofSimulation
	ofRandom
	ofClock
)

func (s scope) isSimulated() bool { return s == ofSimulation || s == ofClock }

// settingsOf lists the settings, each bound to its place in s.
func settingsOf(s *settings) []setting {
	return []setting{
		{"clock", "'real', or 'manual': time moves only by WAIT", ofSimulation, clockKind.at(&s.ManualClock)},
		{"gsi_lag", "how long a write takes to show in global indexes", ofSimulation, durationKind.at(&s.GSILag)},
		{"read_lag", "the same for eventual reads of tables and local indexes", ofSimulation, durationKind.at(&s.ReadLag)},
		{"backfill_time", "how long a global index added later stays CREATING", ofSimulation, durationKind.at(&s.BackfillTime)},
		{"throttle", "whether provisioned throughput is enforced", ofSimulation, switchKind.at(&s.Throttle)},
		{"collection_limit", "the most in one partition of a table with a local index", ofSimulation, sizeKind.at(&s.CollectionLimit)},
		{"gsi_quota", "the most global indexes on one table", ofSimulation, countKind.at(&s.GSIQuota)},
		{"allow_scan", "as if every statement said ALLOW SCAN", ofSession, switchKind.at(&s.allowScan)},
		{"price_region", "where the prices below hold", ofSession, labelKind.at(&s.prices.Region)},
		{"price_date", "when they held", ofSession, labelKind.at(&s.prices.Date)},
		{"price_storage", "US dollars for a GB stored for a month", ofSession, priceKind.at(&s.prices.Storage)},
		{"price_read_units", "US dollars for a million read units on demand", ofSession, priceKind.at(&s.prices.ReadUnits)},
		{"price_write_units", "US dollars for a million write units on demand", ofSession, priceKind.at(&s.prices.WriteUnits)},
		{"price_rcu_hour", "US dollars for a provisioned RCU for an hour", ofSession, priceKind.at(&s.prices.RCUHour)},
		{"price_wcu_hour", "US dollars for a provisioned WCU for an hour", ofSession, priceKind.at(&s.prices.WCUHour)},
		{"partition_limits", "whether one partition key is held to 3,000 RCU and 1,000 WCU", ofSimulation, switchKind.at(&s.PartitionLimits)},
		{"ttl_delay", "how long an expired item stays readable", ofSimulation, durationKind.at(&s.TTLDelay)},
		{"fault", "what goes wrong with the server's requests on items", ofSimulation, faultKind.at(&s.Fault)},
		{"fault_rate", "the share of those requests that it strikes", ofSimulation, shareKind.at(&s.FaultRate)},
		{"fault_on", "'all' of them, 'reads' or 'writes'", ofSimulation, faultTargetKind.at(&s.FaultOn)},
		{"seed", "makes faults and random functions repeatable", ofRandom, seedKind.at(&s.seed)},
		{"now", "the date and time on the manual clock", ofClock, dateKind.at(&s.now)},
		{"samples", "how many calls of each pattern are sampled", ofSession, samplesKind.at(&s.samples)},
		{"price_utilization", "the share of provisioned throughput that a workload uses", ofSession, utilizationKind.at(&s.prices.Utilization)},
	}
}

func (s *Session) settings() settings {
	current := settings{Simulation: s.engine.Simulation(), allowScan: s.allowScan, prices: s.prices, samples: s.samples, seed: s.engine.Random.Seed()}
	if current.ManualClock {
		current.now = s.engine.Now()
	}
	return current
}

// Set is the statement SET, for a name and a value that came as text.
func (s *Session) Set(name, text string) error {
	if len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'' {
		text = text[1 : len(text)-1]
	}
	if _, err := s.assign(name, text, source.Span{}, source.Span{}); err != nil {
		return diag.From(err, diag.InvalidSetting)
	}
	return nil
}

// assign changes a setting, and says so.
func (s *Session) assign(name, text string, nameSpan, valueSpan source.Span) (string, error) {
	wanted := s.settings()
	found, err := findSetting(&wanted, name)
	switch {
	case err != nil:
		return "", source.At(nameSpan, err)
	case found.scope.isSimulated() && s.engine.IsRemote():
		return "", source.At(nameSpan, diag.New(diag.Unsupported, "%s steers the embedded store's simulation; DynamoDB keeps its own time and limits", found.name))
	case found.name == "throttle" && strings.EqualFold(text, "previous"):
		if s.undoThrottle != nil {
			s.undoThrottle()
		}
		return "throttle = " + value.Bool(s.engine.Simulation().Throttle).String(), nil
	case !found.set(text):
		return "", source.At(valueSpan, diag.New(diag.InvalidSetting, "%s takes %s", found.name, found.takes))
	case found.scope == ofRandom:
		s.engine.Random.Reseed(wanted.seed)
	case found.scope == ofClock:
		if err := s.engine.Simulator().MoveTo(wanted.now); err != nil {
			return "", source.At(valueSpan, err)
		}
	case found.scope == ofSimulation:
		if found.name == "throttle" {
			s.undoThrottle = s.engine.SaveThrottle()
		}
		// It is set again under the store's lock, so as not to undo another session's change.
		s.engine.Simulator().Configure(func(simulation *backend.Simulation) {
			wanted.Simulation = *simulation
			found.set(text)
			*simulation = wanted.Simulation
		})
	}
	if found.name == "throttle" {
		s.engine.KeepThrottle()
	}
	s.allowScan, s.prices, s.samples = wanted.allowScan, wanted.prices, wanted.samples
	return found.name + " = " + found.get().String(), nil
}

func findSetting(in *settings, name string) (setting, error) {
	var names []string
	for _, candidate := range settingsOf(in) {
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

func (r *run) set(p *plan.Set) (err error) {
	if r.engine.IsRemote() && strings.EqualFold(p.Setting.Text, "throttle") {
		// EXPORT writes this into a script, which must load on DynamoDB too.
		r.summary.Message = "nothing was set"
		r.warn("DynamoDB keeps its own limits, so throttle has no effect here")
		return nil
	}
	r.summary.Message, err = r.assign(p.Setting.Text, p.Value.Text, p.Setting.Span, p.Value.Span)
	return err
}

func (r *run) showSettings() error {
	l := newListing(report.Grid, "name", "value", "description")
	current := r.settings()
	for _, s := range settingsOf(&current) {
		if !s.scope.isSimulated() || !r.engine.IsRemote() {
			l.add(text("name", s.name), value.Attribute{Name: "value", Value: s.get()}, text("description", s.description))
		}
	}
	return r.send(l)
}
