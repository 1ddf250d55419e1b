package executor

import (
	"bytes"
	"context"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/page"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/storage"
)

func (r *run) exportDesign(ctx context.Context, p *plan.ExportDesign) error {
	to, err := r.destination(p.To)
	if err != nil {
		return err
	}
	review := &page.Review{Live: r.engine.IsRemote()}
	if err := r.reviewTables(ctx, review); err != nil {
		return err
	}
	expected, err := r.forecastIfAny(ctx)
	if err != nil {
		return err
	}
	if expected != nil {
		r.reviewWorkload(expected, review)
	}
	if err := r.reviewFindings(ctx, expected, review); err != nil {
		return err
	}
	var html bytes.Buffer
	if err := review.Write(&html); err != nil {
		return err
	}
	if err := datafile.WriteWhole(to.path, html.Bytes(), storage.IsDatabase); err != nil {
		return to.blame(err)
	}
	r.summary.Message = "exported the design of " + quote.Count(len(review.Tables), "table") + " to " + to.name
	if len(review.Others) > 0 {
		r.summary.Warnings = append(r.summary.Warnings, "the page has no room to draw "+quote.Count(len(review.Others), "more table"))
	}
	return nil
}

func (r *run) reviewTables(ctx context.Context, review *page.Review) error {
	names, err := r.engine.Tables(ctx)
	if err != nil {
		return err
	}
	for len(names) > 0 && !review.Full() {
		table, err := page.Sample(ctx, r.engine, names[0], r.usage())
		if err != nil {
			return err
		}
		review.Tables = append(review.Tables, table)
		names = names[1:]
	}
	review.Others = names
	return nil
}

func (r *run) reviewWorkload(expected *forecast.Forecast, review *page.Review) {
	for _, e := range expected.Estimates {
		review.Patterns = append(review.Patterns, page.Pattern{
			Name: e.Name, Statement: e.Statement, Rate: e.Rate,
			Access: e.Access, Table: e.Table, Index: e.Index, Scans: e.Access == string(access.Scan),
			Read: e.Read, Returned: e.Returned,
			RCU: e.Units.Read, WCU: e.Units.Write, OnDemand: r.prices.OnDemandMonth(e.Units),
		})
		review.Caveats = append(review.Caveats, e.Caveats()...)
	}
	for _, load := range expected.Loads {
		review.Loads = append(review.Loads, r.priced(load))
		review.Caveats = append(review.Caveats, load.Caveats()...)
	}
}

func (r *run) priced(load forecast.Load) page.Load {
	priced := page.Load{
		Table: load.Table.Name, Index: schema.NameOf(load.Index), Local: load.Index != nil && load.Index.Local,
		RCU: load.Units.Read, WCU: load.Units.Write,
		OnDemand: r.prices.OnDemandMonth(load.Units), Provisioned: r.prices.ProvisionedMonth(load.Units), Storage: r.prices.StorageMonth(load.Stored),
	}
	if priced.Local { // its keys are drawn with its table
		return priced
	}
	for _, hot := range load.Hottest {
		priced.Keys = append(priced.Keys, page.Heat{Key: hot.Key, RCU: hot.Read, WCU: hot.Write, Share: hot.Share})
	}
	if len(load.Hottest) > 0 {
		priced.Headroom = load.Headroom()
	}
	if load.Filling != nil {
		priced.DaysToLimit = &load.Filling.Days
	}
	return priced
}

func (r *run) reviewFindings(ctx context.Context, expected *forecast.Forecast, review *page.Review) error {
	findings, err := r.findings(ctx, expected)
	for _, f := range findings {
		review.Findings = append(review.Findings, page.Finding{
			Code: string(f.Code), Table: f.Table, Index: f.Index, Text: f.Text, Fix: f.Fix, NetMonth: f.NetMonth,
		})
	}
	return err
}
