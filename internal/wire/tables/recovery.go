package tables

import (
	"cmp"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// Point-in-time recovery is kept and reported. Nothing can be restored.

const maxRecoveryDays = 35

type backupsDescription struct {
	ContinuousBackupsStatus        string
	PointInTimeRecoveryDescription recoveryDescription
}

type recoveryDescription struct {
	PointInTimeRecoveryStatus string
	RecoveryPeriodInDays      int `json:",omitempty"`
}

func readBackupTarget(request api.Object) target {
	name := request.TableName()
	return target{name, api.Errorf("TableNotFoundException", "Table not found: %s", name)}
}

func describeContinuousBackups(c *api.Call) (any, error) {
	table, err := readBackupTarget(c.Body).find(c)
	if err != nil {
		return nil, err
	}
	recovery := recoveryDescription{PointInTimeRecoveryStatus: disabled}
	if table.Options.PointInTimeRecovery {
		recovery = recoveryDescription{enabled, cmp.Or(table.Options.RecoveryDays, maxRecoveryDays)}
	}
	return struct{ ContinuousBackupsDescription backupsDescription }{backupsDescription{enabled, recovery}}, nil
}

func updateContinuousBackups(c *api.Call) (any, error) {
	const member = "PointInTimeRecoverySpecification"
	c.Body.Require(member)
	o := c.Body.Object(member)
	if c.Body.Has(member) {
		o.Require("PointInTimeRecoveryEnabled")
	}
	on, days := o.Bool("PointInTimeRecoveryEnabled"), o.IntIn("RecoveryPeriodInDays", 1, maxRecoveryDays)
	if !on {
		days = 0
	}
	err := readBackupTarget(c.Body).alter(c, func(table *schema.Table) error {
		table.Options.PointInTimeRecovery, table.Options.RecoveryDays = on, days
		return nil
	})
	if err != nil {
		return nil, err
	}
	return describeContinuousBackups(c)
}
