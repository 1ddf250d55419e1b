package wire

import "github.com/keyql/keyql/internal/wire/api"

// refusals are the operations that keyql has no means to answer, by the reason.
var refusals = map[string][]string{
	"it keeps no backups": {
		"CreateBackup", "DescribeBackup", "DeleteBackup", "RestoreTableFromBackup", "RestoreTableToPointInTime",
	},
	"it does not use S3; SQL's IMPORT and EXPORT read and write files": {
		"ExportTableToPointInTime", "DescribeExport", "ImportTable", "DescribeImport",
		"StartBulkPutItems", "DescribeBulkOperation", "CancelBulkOperation",
	},
	"it has one region, and so no global tables": {
		"CreateGlobalTable", "UpdateGlobalTable", "DescribeGlobalTable",
		"DescribeGlobalTableSettings", "UpdateGlobalTableSettings",
		"DescribeTableReplicaAutoScaling", "UpdateTableReplicaAutoScaling",
	},
	"it does not use Kinesis; DynamoDB Streams work": {
		"EnableKinesisStreamingDestination", "DisableKinesisStreamingDestination", "UpdateKinesisStreamingDestination",
	},
	"it has no vector indexes": {"SearchVectors"},
}

// emptyLists are the operations that list what only a refused one could make, with the member that holds the list.
var emptyLists = map[string]string{
	"ListBackups":        "BackupSummaries",
	"ListExports":        "ExportSummaries",
	"ListImports":        "ImportSummaryList",
	"ListGlobalTables":   "GlobalTables",
	"ListBulkOperations": "BulkOperationsSummaryList",
}

// unsupported returns both kinds by name. SDKs do not retry the exception that a refusal is.
func unsupported() map[string]api.Operation {
	named := map[string]api.Operation{}
	for reason, names := range refusals {
		for _, name := range names {
			named[name] = func(*api.Call) (any, error) {
				return nil, api.Errorf(api.UnknownOperation, "keyql does not support %s: %s", name, reason)
			}
		}
	}
	for name, member := range emptyLists {
		named[name] = func(*api.Call) (any, error) { return map[string][]api.Empty{member: {}}, nil }
	}
	return named
}
