package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Error is one of the service's exceptions.
type Error struct {
	Name    string
	Message string

	Item                Item // of a failed condition, if that was asked for
	CancellationReasons []Reason
	ThrottlingReasons   []ThrottlingReason
}

// Reason is why one action of a transaction did or did not cancel it. It is also the error of one statement in a batch.
type Reason struct {
	Code    string
	Message string `json:",omitempty"`
	Item    Item   `json:",omitempty"`
}

// ThrottlingReason names the budget that has run out.
type ThrottlingReason struct {
	Reason   string `json:"reason"`
	Resource string `json:"resource"`
}

// The service's names for its exceptions.
const (
	ValidationException     = "ValidationException"
	ResourceNotFound        = "ResourceNotFoundException"
	ResourceInUse           = "ResourceInUseException"
	LimitExceeded           = "LimitExceededException"
	conditionalCheckFailed  = "ConditionalCheckFailedException"
	transactionCanceled     = "TransactionCanceledException"
	TransactionConflict     = "TransactionConflictException"
	throughputExceeded      = "ProvisionedThroughputExceededException"
	throttling              = "ThrottlingException"
	collectionLimitExceeded = "ItemCollectionSizeLimitExceededException"
	AccessDenied            = "AccessDeniedException"
	MissingToken            = "MissingAuthenticationTokenException"
	IncompleteSignature     = "IncompleteSignatureException"
	InvalidSignature        = "InvalidSignatureException"
	UnknownOperation        = "UnknownOperationException"
	InternalServerError     = "InternalServerError"
	serializationException  = "SerializationException"
)

// Errorf returns the named exception.
func Errorf(name, format string, args ...any) *Error {
	return &Error{Name: name, Message: fmt.Sprintf(format, args...)}
}

// Validation returns a ValidationException.
func Validation(format string, args ...any) *Error {
	return Errorf(ValidationException, format, args...)
}

// InvalidParameter returns a ValidationException with the service's commonest opening.
func InvalidParameter(format string, args ...any) *Error {
	return Validation("One or more parameter values were invalid: %s", fmt.Sprintf(format, args...))
}

// serialization returns the exception for JSON of the wrong form.
func serialization(message string) *Error {
	return &Error{Name: serializationException, Message: message}
}

func (e *Error) Error() string { return e.Name + ": " + e.Message }

// Status returns the HTTP status.
func (e *Error) Status() int {
	if e.Name == InternalServerError {
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

// IsThrottle reports whether a budget has run out.
func (e *Error) IsThrottle() bool { return e.Name == throughputExceeded || e.Name == throttling }

// Reason returns the error as that of one action among several.
func (e *Error) Reason() Reason {
	code := strings.TrimSuffix(e.Name, "Exception")
	if e.Name == ValidationException || e.Name == throttling {
		code += "Error"
	}
	return Reason{Code: code, Message: e.Message, Item: e.Item}
}

// Cancellation returns the exception for a transaction, given an error or nil for each of its actions.
func Cancellation(failures []*Error) *Error {
	reasons, codes := make([]Reason, len(failures)), make([]string, len(failures))
	for i, failure := range failures {
		reasons[i].Code = "None"
		if failure != nil {
			reasons[i] = failure.Reason()
		}
		codes[i] = reasons[i].Code
	}
	cancelled := Errorf(transactionCanceled, "Transaction cancelled, please refer cancellation reasons for specific "+
		"reasons [%s]", strings.Join(codes, ", "))
	cancelled.CancellationReasons = reasons
	return cancelled
}

func (e *Error) namespace() string {
	switch e.Name {
	case ValidationException:
		return "com.amazon.coral.validate"
	case serializationException, UnknownOperation, MissingToken, IncompleteSignature, InvalidSignature, AccessDenied:
		return "com.amazon.coral.service"
	case throttling:
		return "com.amazon.coral.availability"
	}
	return "com.amazonaws.dynamodb.v20120810"
}

// MarshalJSON spells each member as the service does for that exception, which SDKs rely on.
func (e *Error) MarshalJSON() ([]byte, error) {
	var body struct {
		Type                string             `json:"__type"`
		LowerMessage        string             `json:"message,omitempty"`
		Message             string             `json:",omitempty"`
		Item                Item               `json:",omitempty"`
		CancellationReasons []Reason           `json:",omitempty"`
		LowerReasons        []ThrottlingReason `json:"throttlingReasons,omitempty"`
		ThrottlingReasons   []ThrottlingReason `json:",omitempty"`
	}
	body.Type = e.namespace() + "#" + e.Name
	body.Item, body.CancellationReasons = e.Item, e.CancellationReasons
	switch e.Name {
	case transactionCanceled,
		"TransactionInProgressException",
		"IdempotentParameterMismatchException",
		serializationException:
		body.Message = e.Message
	case throttling:
		body.LowerMessage, body.LowerReasons = e.Message, e.ThrottlingReasons
	default:
		body.LowerMessage, body.ThrottlingReasons = e.Message, e.ThrottlingReasons
	}
	return json.Marshal(body)
}
