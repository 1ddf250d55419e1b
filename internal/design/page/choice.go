package page

import "time"

// Choice is what the search for a design made of one table.
type Choice struct {
	Table string
	Lack  string // what to give, if there was too little to design from; the rest is then empty

	Sampled int     // the items at hand
	Assumed float64 // how many items they are a sample of, or 0 if they are all
	Horizon time.Duration

	Present           Outlook
	Chosen            *Outlook // nil if the present design is the choice
	Reasons, Unserved []string
	Fix               string
}

// Steps is the number of equal parts into which a chart cuts the time to the horizon.
const Steps = 12

// Outlook is how one design fares until the horizon.
type Outlook struct {
	Definition string
	Month      float64 // dollars, as a mean
	Headroom   float64
	// Today and after each of the Steps, unless the horizon is today.
	Months, Bytes []float64
}

// comparison is a Choice, laid out for the template.
type comparison struct {
	Choice
	Horizon           string
	Sides             []side
	Charts            []chart
	Reasons, Unserved excerpt[string]
}

// side is one of the designs that are compared.
type side struct {
	Name, Style string
	Outlook
}

func comparisonOf(c Choice) comparison {
	laid := comparison{
		Choice:  c,
		Sides:   []side{{"present and chosen", "chosen", c.Present}},
		Reasons: first(maxReasons, c.Reasons), Unserved: first(maxReasons, c.Unserved),
	}
	if c.Chosen != nil {
		laid.Sides = []side{{"present", "present", c.Present}, {"chosen", "chosen", *c.Chosen}}
	}
	if c.Horizon > 0 {
		laid.Horizon = period(c.Horizon)
		laid.Charts = []chart{chartOf(bill, laid.Sides, c.Horizon), chartOf(storage, laid.Sides, c.Horizon)}
	}
	return laid
}
