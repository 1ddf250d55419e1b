package dynamo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/text/lazy"
)

const (
	refusedAttempts = 10 // for a request that was throttled or met a transaction: some ten seconds
	faultAttempts   = 4  // for one that met a fault of the network or the server
	// A write that is under way at Ctrl-C may finish, so that its outcome is known. A deadline is overrun by less.
	grace, deadlineGrace = 10 * time.Second, time.Second
)

// firstPause is where back-off starts. It is a variable for the tests.
var firstPause = 50 * time.Millisecond

// effect is what sending a request does.
type effect uint8

const (
	reads      effect = iota
	repeatable        // it writes, but twice is the same as once
	once              // a second copy could add twice, or be refused because of the first
)

func effectOf(input any) effect {
	switch in := input.(type) {
	case *dynamodb.ListTablesInput, *dynamodb.DescribeTableInput,
		*dynamodb.DescribeTimeToLiveInput, *dynamodb.ListTagsOfResourceInput, *dynamodb.DescribeContinuousBackupsInput,
		*dynamodbstreams.DescribeStreamInput, *dynamodbstreams.GetShardIteratorInput, *dynamodbstreams.GetRecordsInput,
		*dynamodb.GetItemInput, *dynamodb.BatchGetItemInput, *dynamodb.TransactGetItemsInput, *dynamodb.QueryInput,
		*dynamodb.ScanInput:
		return reads
	case *dynamodb.BatchWriteItemInput, *dynamodb.TransactWriteItemsInput: // the latter by its token
		return repeatable
	case *dynamodb.PutItemInput:
		if in.ConditionExpression == nil {
			return repeatable
		}
	}
	return once
}

// operation is a method of one of the SDK's clients.
type operation[In, Out, Settings any] func(context.Context, *In, ...func(*Settings)) (*Out, error)

// call sends every request. It alone enforces read-only, tries again, and gives errors their codes.
func call[In, Out, Settings any](
	ctx context.Context, c *client, send operation[In, Out, Settings], input *In, payer account,
) (*Out, error) {
	does, sending := effectOf(input), ctx
	if does != reads {
		if c.readOnly {
			return nil, diag.New(diag.ReadOnly, "the connection to %s is read-only", c.location)
		}
		var stop func()
		sending, stop = withGrace(ctx)
		defer stop()
	}
	var unheard error // the fault that lost the answer to a write
	for attempt := 1; ctx.Err() == nil; attempt++ {
		output, err := send(sending, input)
		if err == nil {
			return output, nil
		}
		attempts := 1
		switch {
		case isUnsigned(err):
			err = cmp.Or(unheard, err) // an earlier copy may have been sent
		case isThrottle(err):
			payer.throttled(err)
			attempts = refusedAttempts
		case isConflict(err), exception(err) == backupsNotReady:
			attempts = refusedAttempts
		case exception(err) == limitExceeded:
			attempts = attemptsAtLimit(err)
		case neverSent(err):
			attempts = faultAttempts
		case isFault(err):
			if does != reads {
				unheard = err
			}
			if does != once {
				attempts = faultAttempts
			}
		}
		if attempt >= attempts && ctx.Err() == nil {
			if unheard != nil {
				return nil, inDoubt(c.translate(err, payer.table))
			}
			return nil, c.translate(err, payer.table)
		}
		_ = pause(ctx, attempt) // the loop sees that ctx has ended
	}
	if unheard != nil {
		return nil, inDoubt(interrupted(ctx, "the statement was stopped"))
	}
	return nil, ctx.Err()
}

func interrupted(ctx context.Context, message string) *diag.Error {
	err := diag.From(ctx.Err(), diag.Cancelled)
	err.Message = message
	return err
}

// inDoubt adds to an error that a write may have been made without our hearing of it.
func inDoubt(err *diag.Error) error {
	told := diag.New(err.Code, "%w", errors.Join(err, backend.ErrInDoubt))
	told.Message = err.Message + "; " + backend.ErrInDoubt.Error()
	return told.WithHint("look at what is there, since a second copy could take effect too")
}

func withGrace(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		wait := grace
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			wait = deadlineGrace
		}
		time.AfterFunc(wait, cancel)
	})
	return longer, func() { stop(); cancel() }
}

func neverSent(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}

// isFault reports whether the answer was lost or garbled, or says that the server itself failed.
func isFault(err error) bool {
	status := statusOf(err)
	return status < 300 || status >= 500 ||
		retry.RetryableErrorCode{Codes: retry.DefaultRetryableErrorCodes}.IsErrorRetryable(err).Bool()
}

// pause waits longer after each attempt, with jitter, and at most 64 times firstPause.
func pause(ctx context.Context, attempt int) error {
	longest := firstPause << min(attempt-1, 6)
	return backend.Sleep(ctx, longest/2+rand.N(longest/2))
}

// drain repeats a batch until nothing is left unprocessed, for as long as it gets somewhere.
func drain(ctx context.Context, left int, payer account, send func() (left int, err error)) error {
	for attempt := 1; ; attempt++ {
		remaining, err := send()
		if err != nil || remaining == 0 {
			return err
		}
		payer.throttled(nil)
		if remaining < left {
			left, attempt = remaining, 1
		}
		if attempt == refusedAttempts {
			return diag.New(diag.Throttled, "DynamoDB keeps leaving %d of a batch's items unprocessed", left).
				WithHint(throttleHint)
		}
		if err := pause(ctx, attempt); err != nil {
			return err
		}
	}
}

// byIndex makes the service report a request's units for the table and for each index.
const byIndex = types.ReturnConsumedCapacityIndexes

// account is where a request's units go. The zero account is for requests that cost none.
type account struct {
	usage *capacity.Usage
	table string
	index string // the one being read
}

func (a account) read(reports ...*types.ConsumedCapacity) {
	a.charge(reports, func(amount float64) capacity.Units { return capacity.Units{Read: amount} })
}

func (a account) wrote(reports ...*types.ConsumedCapacity) {
	a.charge(reports, func(amount float64) capacity.Units { return capacity.Units{Write: amount} })
}

func (a account) charge(reports []*types.ConsumedCapacity, unitsOf func(float64) capacity.Units) {
	for _, report := range reports {
		if report == nil {
			continue
		}
		add := func(index string, amount *float64) {
			if units := unitsOf(aws.ToFloat64(amount)); units != (capacity.Units{}) {
				units.Table, units.Index = aws.ToString(report.TableName), index
				a.usage.Add(units)
			}
		}
		switch {
		case report.Table != nil:
			add("", report.Table.CapacityUnits)
		case len(report.LocalSecondaryIndexes)+len(report.GlobalSecondaryIndexes) == 0:
			add(a.index, report.CapacityUnits) // a server that gives only the total
		}
		for _, indexes := range []map[string]types.Capacity{
			report.LocalSecondaryIndexes, report.GlobalSecondaryIndexes,
		} {
			for _, name := range slices.Sorted(maps.Keys(indexes)) {
				add(name, indexes[name].CapacityUnits)
			}
		}
	}
}

func pointers(reports []types.ConsumedCapacity) []*types.ConsumedCapacity {
	list := make([]*types.ConsumedCapacity, len(reports))
	for i := range reports {
		list[i] = &reports[i]
	}
	return list
}

// throttled counts a refusal, against the index that the service blames, if it names one.
func (a account) throttled(err error) {
	if a.usage == nil {
		return
	}
	if reasons := throttlingReasons(err); len(reasons) > 0 {
		_, a.index, _ = strings.Cut(aws.ToString(reasons[0].Resource), "/index/")
	}
	a.usage.Add(capacity.Units{Table: a.table, Index: a.index, Throttled: 1})
}

// DynamoDB has one exception for all limits on definitions and streams, so only its wording tells them apart.
var (
	// passingLimit is on how many changes may be under way, in a table or an account.
	passingLimit = lazy.Regexp(
		`(?i)(created|updated|deleted) simultaneously|too many (\w+ )*operations|` +
			`(simultaneous|concurrent) (\w+ )*operations`)
	// lastingLimit is a quota, or a ration for the day.
	lastingLimit = lazy.Regexp(
		`(?i)secondary ?index(es)? |tables per |decreases are limited|update to payperrequest`)
)

// attemptsAtLimit is how often to send a request that met a LimitExceededException, and so had no effect.
func attemptsAtLimit(err error) int {
	switch message := refusalIn(err).message; {
	case passingLimit().MatchString(message):
		return math.MaxInt // the change ahead of it may be a backfill of hours
	case lastingLimit().MatchString(message):
		return 1
	}
	return refusedAttempts
}
