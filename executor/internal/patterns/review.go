package patterns

import (
	"context"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/page"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/schema"
)

// Review gathers what EXPORT DESIGN shows.
func (s Source) Review(ctx context.Context) (*page.Review, error) {
	review := &page.Review{Live: s.Engine.IsRemote()}
	if err := s.reviewTables(ctx, review); err != nil {
		return nil, err
	}
	w, err := s.workloadIfAny(ctx)
	if err != nil {
		return nil, err
	}
	if w != nil {
		expected, err := w.After(ctx, 0)
		if err != nil {
			return nil, err
		}
		s.reviewWorkload(expected, review)
		if err := s.reviewDesigns(ctx, w, review); err != nil {
			return nil, err
		}
	}
	return review, s.reviewFindings(ctx, w, review)
}

func (s Source) reviewTables(ctx context.Context, review *page.Review) error {
	names, err := s.Engine.Tables(ctx)
	if err != nil {
		return err
	}
	for len(names) > 0 && !review.Full() {
		table, err := page.Sample(ctx, s.Engine, names[0], s.Usage)
		if err != nil {
			return err
		}
		review.Tables = append(review.Tables, table)
		names = names[1:]
	}
	review.Others = names
	return nil
}

func (s Source) reviewWorkload(expected *forecast.Forecast, review *page.Review) {
	for _, e := range expected.Estimates {
		review.Patterns = append(review.Patterns, page.Pattern{
			Name: e.Name, Statement: e.Statement, Rate: e.Rate,
			Access: e.Access, Table: e.Table, Index: e.Index, Scans: e.Access == string(access.Scan),
			Read: e.Read, Returned: e.Returned,
			RCU: e.Units.Read, WCU: e.Units.Write, OnDemand: s.Prices.OnDemandMonth(e.Units),
		})
		review.Caveats = append(review.Caveats, e.Caveats...)
	}
	for _, load := range expected.Loads {
		review.Loads = append(review.Loads, s.priced(load))
		review.Caveats = append(review.Caveats, load.Caveats()...)
	}
}

func (s Source) priced(load forecast.Load) page.Load {
	priced := page.Load{
		Table: load.Table.Name, Index: schema.NameOf(load.Index), Local: load.Index != nil && load.Index.Local,
		RCU: load.Units.Read, WCU: load.Units.Write,
		OnDemand: s.Prices.OnDemandMonth(load.Units), Provisioned: s.Prices.ProvisionedMonth(load.Units),
		Storage: s.Prices.StorageMonth(int64(load.Size.Stored())),
	}
	if priced.Local { // its keys are drawn with its table
		return priced
	}
	for _, hot := range load.Hottest {
		priced.Keys = append(priced.Keys, page.Heat{Key: hot.Key, RCU: hot.Read, WCU: hot.Write, Share: hot.Share})
	}
	if len(load.Hottest) > 0 {
		priced.Headroom = load.Headroom
	}
	if load.Filling != nil {
		priced.DaysToLimit = &load.Filling.Days
	}
	return priced
}

// reviewDesigns searches for the design of each table that is drawn and that a pattern uses.
func (s Source) reviewDesigns(ctx context.Context, w *forecast.Workload, review *page.Review) error {
	var tables []*schema.Table
	for _, drawn := range review.Tables {
		if used := w.Table(drawn.Definition.Name); used != nil {
			tables = append(tables, used.Table)
		}
	}
	all, err := s.designAll(ctx, w, tables)
	if err != nil {
		return err
	}
	for _, p := range all.proposals {
		choice, err := s.choiceOf(ctx, p, w.Table(p.table.Name))
		if err != nil {
			return err
		}
		review.Choices = append(review.Choices, choice)
	}
	return nil
}

func (s Source) choiceOf(ctx context.Context, p proposal, table *forecast.Table) (choice page.Choice, err error) {
	if p.result == nil {
		return page.Choice{Table: table.Name, Lack: p.lack}, nil
	}
	choice = page.Choice{
		Table: table.Name, Sampled: len(table.Sample.Items()), Assumed: table.Assumed.Items, Horizon: s.Horizon,
		Reasons: p.reasons(), Unserved: p.unserved(), Fix: strings.Join(p.fix, "\n"),
	}
	if choice.Present, err = s.outlookOf(ctx, p.result.Present); err != nil || p.result.Best == p.result.Present {
		return choice, err
	}
	chosen, err := s.outlookOf(ctx, p.result.Best)
	choice.Chosen = &chosen
	return choice, err
}

func (s Source) outlookOf(ctx context.Context, d *search.Design) (outlook page.Outlook, err error) {
	outlook = page.Outlook{Definition: d.Table.SQL() + ";", Month: d.Month.Total()}
	if outlook.Headroom, err = d.HeadroomUntil(ctx, s.Horizon.Seconds()); err != nil || s.Horizon == 0 {
		return outlook, err
	}
	for step := range page.Steps + 1 {
		moment, err := d.After(ctx, s.Horizon.Seconds()*float64(step)/page.Steps, s.Prices)
		if err != nil {
			return page.Outlook{}, err
		}
		outlook.Months = append(outlook.Months, moment.Month.Total())
		outlook.Bytes = append(outlook.Bytes, moment.Bytes)
	}
	return outlook, nil
}

func (s Source) reviewFindings(ctx context.Context, w *forecast.Workload, review *page.Review) error {
	findings, err := s.findings(ctx, w)
	for _, f := range findings {
		review.Findings = append(review.Findings, page.Finding{
			Code: string(f.Code), Table: f.Table, Index: f.Index, Text: f.Text, Fix: f.Fix, NetMonth: f.NetMonth,
		})
	}
	return err
}
