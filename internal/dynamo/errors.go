package dynamo

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
)

const (
	addressHint     = "check --endpoint-url or --region, and the network"
	credentialsHint = "check the credentials, --profile and --region"
	throttleHint    = "wait a while, or raise the throughput"
	busyHint        = "WAIT FOR INDEXES; waits until earlier changes are done"
)

// refusal is an error of the service, in its own words.
type refusal struct {
	name, message string
	cause         error
}

func (r *refusal) Error() string {
	if message := oneLine(r.message); message != "" {
		return r.name + ": " + message
	}
	return r.name
}

func (r *refusal) Is(target error) bool { return target == fault.ErrDenied && r.name == accessDenied }

func (r *refusal) Unwrap() error { return r.cause }

// meaning gives our code to the refusals that have a name and whose message, in lower case, matches a pattern.
type meaning struct {
	name, words string
	code        diag.Code
	hint        string
}

const (
	invalid          = "ValidationException"
	conditionFailed  = "ConditionalCheckFailedException"
	notFound         = "ResourceNotFoundException"
	inUse            = "ResourceInUseException"
	limitExceeded    = "LimitExceededException"
	accessDenied     = "AccessDeniedException"
	unknownOperation = "UnknownOperationException"
	backupsNotReady  = "ContinuousBackupsUnavailableException" // in a table's first moments
)

// meanings is searched in order. DynamoDB has one name for most mistakes, so there only the
// wording tells them apart; one that is not recognised has the code remote.
// Messages quote the names of tables and indexes. Those hold no space, so every pattern has one.
var meanings = []meaning{
	{"ProvisionedThroughputExceededException", "", diag.Throttled, throttleHint},
	{"ThrottlingException", "", diag.Throttled, throttleHint},
	{"RequestLimitExceeded", "", diag.Throttled, throttleHint},
	{"ItemCollectionSizeLimitExceededException", "", diag.CollectionLimit, ""},
	{"TransactionCanceledException", "", diag.TransactionCancelled, ""},
	{notFound, "not found: index:? ", diag.IndexNotFound, ""},
	{notFound, "", diag.TableNotFound, ""},
	{inUse, "", diag.Remote, busyHint},
	{limitExceeded, "secondary ?index(es)? ", diag.GSIQuota, ""},
	{"UnrecognizedClientException", "", diag.Remote, credentialsHint},
	{"InvalidSignatureException", "", diag.Remote, credentialsHint},
	{"ExpiredTokenException", "", diag.Remote, credentialsHint},
	{invalid, "globalsecondaryindex count", diag.GSIQuota, ""},
	{invalid, "protected against deletion", diag.InvalidSchema, ""},
	{invalid, "from backfilling ", diag.IndexNotActive, busyHint},
	{invalid, "does not have the specified index", diag.IndexNotFound, ""},
	{invalid, "item size", diag.ItemSize, ""},
	{invalid, "type mismatch for index key", diag.KeyType, ""},
	{invalid, "update the secondary index key to unsupported type", diag.KeyType, ""},
	{invalid, "invalid attribute value type", diag.KeyType, ""},
	{invalid, "does not match the schema", diag.KeyType, ""},
	{invalid, "cannot contain an empty", diag.KeySize, ""},
	{invalid, "size limit exceeded for index key", diag.KeySize, ""},
	{invalid, "empty attribute name", diag.InvalidValue, ""},
	{invalid, "nesting levels", diag.InvalidValue, ""},
	{invalid, "38 digits", diag.InvalidValue, ""},
	{invalid, "significant digits", diag.InvalidValue, ""},
	{invalid, "number overflow", diag.InvalidValue, ""},
	{invalid, "number underflow", diag.InvalidValue, ""},
	{invalid, "expression size", diag.TooComplex, "split the statement"},
	{invalid, "too many operators", diag.TooComplex, "split the statement"},
	{invalid, `invalid \w+expression|(update|provided|filter|condition|the) expression|` +
		`expressionattribute\w+ (contains|unused|must|can) `, diag.InvalidExpression, ""},
	{invalid, "transaction (request|payload|size)", diag.TransactionInvalid, ""},
}

func (r *refusal) coded() *diag.Error {
	text := strings.ToLower(r.message)
	for _, m := range meanings {
		if m.name == r.name && regexp.MustCompile(m.words).MatchString(text) {
			return diag.New(m.code, "DynamoDB: %w", r).WithHint("%s", m.hint)
		}
	}
	return diag.New(diag.Remote, "DynamoDB: %w", r)
}

// refusalIn returns nil for an error that is no answer of DynamoDB's.
func refusalIn(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	answer, ok := errors.AsType[smithy.APIError](err)
	if !ok || answer.ErrorCode() == "UnknownError" {
		return nil
	}
	return &refusal{answer.ErrorCode(), answer.ErrorMessage(), err}
}

// exception returns the service's name for an error, or "".
func exception(err error) string { return cmp.Or(refusalIn(err), &refusal{}).name }

// translate turns an error of the SDK into one line with a code.
func (c *client) translate(err error, table string) *diag.Error {
	refused, status := refusalIn(err), statusOf(err)
	switch {
	case isUnsigned(err):
		return diag.New(diag.Remote, "cannot renew the AWS credentials, so nothing was sent: %s", innermost(err)).
			WithHint("sign in again, as with aws sso login")
	case status == http.StatusRequestEntityTooLarge:
		return diag.New(diag.Remote, "%s refused the request as too large", c.location).
			WithHint("write fewer or smaller items at once")
	case refused != nil:
		if refused.name == invalid || refused.name == notFound {
			c.Expire(table) // someone else may have changed it
		}
		return withThrottlingReasons(refused.coded(), throttlingReasons(err))
	case status >= 300:
		return diag.New(diag.Remote, "%s answered with HTTP status %d, and not as DynamoDB does", c.location, status).
			WithHint(addressHint)
	case status > 0:
		return diag.New(diag.Remote, "cannot read the answer from %s: %s", c.location, innermost(err)).
			WithHint(addressHint)
	}
	return diag.New(diag.Remote, "no answer from DynamoDB at %s: %s", c.location, innermost(err)).WithHint(addressHint)
}

// statusOf returns the HTTP status of the answer that led to an error, or 0 if none came.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return answer.HTTPStatusCode()
	}
	return 0
}

// innermost drops the layers that the SDK wraps around a cause.
func innermost(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return oneLine(err.Error())
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// reworded returns an error of ours, followed by what the service said.
func reworded(ours, theirs error) error {
	if refused := refusalIn(theirs); refused != nil {
		return backend.Refused(diag.From(ours, diag.Remote), refused)
	}
	return ours
}

// reasonNames turns the reasons for cancelling a transaction into the exceptions of a single write.
var reasonNames = map[string]string{
	"ConditionalCheckFailed":          conditionFailed,
	"ItemCollectionSizeLimitExceeded": "ItemCollectionSizeLimitExceededException",
	"ProvisionedThroughputExceeded":   "ProvisionedThroughputExceededException",
	"ReplicatedWriteConflict":         "ReplicatedWriteConflictException",
	"ThrottlingError":                 "ThrottlingException",
	"TransactionConflict":             "TransactionConflictException",
	"ValidationError":                 invalid,
}

// culprit returns the first write that cancelled a transaction, and why. For any other error it returns nil.
func culprit(err error) (position int, why *refusal) {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	if !ok {
		return 0, nil
	}
	position = slices.IndexFunc(cancelled.CancellationReasons, func(r types.CancellationReason) bool {
		return r.Code != nil && *r.Code != "None"
	})
	if position < 0 {
		return 0, nil
	}
	reason := cancelled.CancellationReasons[position]
	return position, &refusal{cmp.Or(reasonNames[*reason.Code], *reason.Code), aws.ToString(reason.Message), err}
}

// causeOf is refusalIn, but looks into a cancelled transaction.
func causeOf(err error) *refusal {
	_, why := culprit(err)
	return cmp.Or(why, refusalIn(err), &refusal{})
}

func isThrottle(err error) bool { return causeOf(err).coded().Code == diag.Throttled }

func isConflict(err error) bool {
	name := causeOf(err).name
	return name == "TransactionConflictException" || name == "TransactionInProgressException" ||
		name == "ReplicatedWriteConflictException"
}

// throttlingReasons returns what the service blames, in any of its three exceptions for throttling.
func throttlingReasons(err error) []types.ThrottlingReason {
	if refused, ok := errors.AsType[*types.ProvisionedThroughputExceededException](err); ok {
		return refused.ThrottlingReasons
	}
	if refused, ok := errors.AsType[*types.ThrottlingException](err); ok {
		return refused.ThrottlingReasons
	}
	if refused, ok := errors.AsType[*types.RequestLimitExceeded](err); ok {
		return refused.ThrottlingReasons
	}
	return nil
}

// remedies are by the end of a reason, which says what kind of limit was met.
var remedies = map[string]string{
	"KeyRangeThroughputExceeded": "more throughput will not help a hot partition: slow down, or spread the " +
		"requests over more keys",
	"MaxOnDemandThroughputExceeded": "wait a while, or raise the on-demand maximum",
	"AccountLimitExceeded":          "wait a while, or ask AWS for a higher quota",
}

func withThrottlingReasons(err *diag.Error, reasons []types.ThrottlingReason) *diag.Error {
	for _, r := range reasons {
		reason := aws.ToString(r.Reason)
		err.Message += "; " + oneLine(reason+" on "+aws.ToString(r.Resource))
		for limit, remedy := range remedies {
			if strings.HasSuffix(reason, limit) {
				err.Hint = remedy
			}
		}
	}
	return err
}
