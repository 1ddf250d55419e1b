package items

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/wire/api"
)

func (s *Service) executeTransaction(c *api.Call) (api.Task, error) {
	report, token := readReporting(c.Body), readToken(c)
	var statements []statement
	for _, request := range actions(c.Body, "TransactStatements", backend.MaxTransactionWrites) {
		statements = append(statements, readStatement(request))
	}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	for i := range statements {
		if err := statements[i].parse(); err != nil {
			return nil, inStatement(c, i, err)
		}
		if statements[i].ReturnValues != "" {
			return nil, inStatement(c, i, api.Validation("RETURNING clause is not supported in ExecuteTransaction."))
		}
	}
	if slices.ContainsFunc(statements, func(other statement) bool { return other.reads() != statements[0].reads() }) {
		return nil, api.Validation("ExecuteTransaction API does not support both read and write operations in the " +
			"same request.")
	}
	if statements[0].reads() {
		gets, err := resolveAll(c, statements, (*statement).asGet)
		if err != nil {
			return nil, err
		}
		return newTransactGet(gets, report)
	}
	writes, err := resolveAll(c, statements, (*statement).asWrite)
	if err != nil {
		return nil, err
	}
	return transactStatementsTask{s.newTransactWrite(writes, token, report)}, nil
}

// transactStatementsTask is a transaction of writes with ExecuteTransaction's reply.
type transactStatementsTask struct{ *transactWriteTask }

func (t transactStatementsTask) Run(c *api.Call, _ api.Allowance) (any, error) {
	err := t.commit(c, transactionOf(t.writes))
	return &transactGetReply{Responses: []itemResponse{}, ConsumedCapacity: t.report.consumedByAll(c, t.tables)}, err
}

func resolveAll[Action any](
	c *api.Call,
	statements []statement,
	resolve func(*statement, *api.Call) (Action, error),
) ([]Action, error) {
	resolved := make([]Action, len(statements))
	for i := range statements {
		var err error
		resolved[i], err = resolve(&statements[i], c)
		if err != nil {
			return nil, inStatement(c, i, err)
		}
	}
	return resolved, nil
}

// inStatement says which statement a ValidationException is about.
func inStatement(c *api.Call, position int, err error) error {
	if worded := c.Explain(err); worded.Name == api.ValidationException {
		return api.Validation("Validation failed in TransactStatements[%d]: %s", position, worded.Message)
	}
	return err
}
