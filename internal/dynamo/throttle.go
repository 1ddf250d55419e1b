package dynamo

import (
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
)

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
	"KeyRangeThroughputExceeded":    "more throughput will not help a hot partition: slow down, or spread the requests over more keys",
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
