package items

import (
	"math"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
)

var scanMembers = expression.Members{
	Legacy:      []string{"AttributesToGet", "ScanFilter", "ConditionalOperator"},
	Expressions: []string{"ProjectionExpression", "FilterExpression"},
}

const maxSegments = 1_000_000

func scan(c *api.Call) (api.Task, error) {
	request := c.Body
	s := readSearch(request)
	s.Limit = request.IntIn("Limit", 1, math.MaxInt)
	s.Segment = readSegment(request)
	binder := expression.NewBinder(request, &scanMembers, expression.RefuseUnused)
	s.Filter = binder.Filter("ScanFilter")
	s.projection = binder.Projection()
	s.Args = binder.Args
	binder.Finish()
	s.checkSelection(request)
	if err := request.Err(); err != nil {
		return nil, err
	}
	return scanTask{s}, s.resolve(c)
}

// scanTask is a search that has other words for a wrong start key.
type scanTask struct{ *search }

func (s scanTask) Run(c *api.Call, allowed api.Allowance) (any, error) {
	reply, err := s.search.Run(c, allowed)
	switch {
	case fault.Is(err, fault.StartKeyShape) && s.Index == nil:
		return nil, api.Validation("The provided starting key is invalid: " + keyMismatch)
	case fault.Is(err, fault.StartKeyOutside):
		return nil, api.Validation("The provided starting key is invalid: Invalid ExclusiveStartKey. "+
			"Please use ExclusiveStartKey with correct Segment. TotalSegments: %d Segment: %d",
			s.Segment.Total, s.Segment.Number)
	}
	return reply, err
}

// readSegment takes a whole scan for one segment of one, so that it is as unsorted as the service's.
func readSegment(request api.Object) backend.Segment {
	segment := backend.Segment{
		Number: request.IntIn("Segment", 0, maxSegments-1),
		Total:  request.IntIn("TotalSegments", 1, maxSegments),
	}
	switch hasNumber, hasTotal := request.Has("Segment"), request.Has("TotalSegments"); {
	case !hasNumber && !hasTotal:
		return backend.Segment{Total: 1}
	case !hasTotal:
		request.Refuse(api.Validation("The TotalSegments parameter is required but was not present in the request " +
			"when Segment parameter is present"))
	case !hasNumber:
		request.Refuse(api.Validation("The Segment parameter is required but was not present in the request when " +
			"parameter TotalSegments is present"))
	case segment.Number >= segment.Total:
		request.Refuse(api.Validation("The Segment parameter is zero-based and must be less than parameter "+
			"TotalSegments: "+
			"Segment: %d is not less than TotalSegments: %d", segment.Number, segment.Total))
	}
	return segment
}
