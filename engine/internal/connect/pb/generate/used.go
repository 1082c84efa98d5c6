package main

var files = []string{"base", "catalog", "commands", "common", "expressions", "relations", "types"}

// roots are the calls that we make. Each has a request and a response.
var roots = []string{
	"AddArtifacts", "AnalyzePlan", "Config", "ExecutePlan", "FetchErrorDetails", "Interrupt",
	"ReattachExecute", "ReleaseExecute", "ReleaseSession",
}

const sessionFields = "session_id client_observed_server_side_session_id user_context client_type "

// onlyFields has the fields that we use of the messages that offer much else.
var onlyFields = map[string]string{
	"AddArtifactsRequest": sessionFields + "begin_chunk chunk",
	"AnalyzePlanRequest": sessionFields + "schema explain is_local input_files spark_version same_semantics semantic_hash persist unpersist " +
		"get_storage_level",
	"AnalyzePlanResponse": "server_side_session_id schema explain is_local input_files spark_version same_semantics semantic_hash " +
		"get_storage_level",
	"Catalog":                         "table_exists refresh_by_path set_current_catalog",
	"Command":                         "register_function write_operation create_dataframe_view write_operation_v2 sql_command checkpoint_command",
	"CommonInlineUserDefinedFunction": "function_name deterministic arguments python_udf",
	"ConfigRequest.Operation":         "set get_option get_all unset",
	"ExecutePlanResponse": "server_side_session_id response_id arrow_batch sql_command_result result_complete execution_progress " +
		"checkpoint_command_result schema",
	"Expression": "literal unresolved_attribute unresolved_function expression_string unresolved_star alias cast unresolved_regex " +
		"sort_order lambda_function window unresolved_extract_value update_fields unresolved_named_lambda_variable " +
		"common_inline_user_defined_function subquery_expression direct_shuffle_partition_id",
	"Expression.Literal": "null binary boolean byte short integer long float double decimal string date timestamp timestamp_ntz " +
		"calendar_interval year_month_interval day_time_interval array map struct data_type",
	"FetchErrorDetailsResponse.Error":          "error_type_hierarchy message cause_idx spark_throwable",
	"FetchErrorDetailsResponse.SparkThrowable": "error_class",
	"Plan": "root command",
	"Relation": "common read project filter join set_op sort limit aggregate sql local_relation sample offset deduplicate range " +
		"subquery_alias repartition to_df with_columns_renamed drop with_columns hint unpivot to_schema " +
		"repartition_by_expression map_partitions cached_remote_relation with_relations lateral_join " +
		"chunked_cached_local_relation catalog",
	"RelationCommon":     "plan_id",
	"SQL":                "query named_arguments pos_arguments",
	"SqlCommand":         "input",
	"SubqueryExpression": "plan_id subquery_type in_subquery_values",
	"UserContext":        "user_id",
}
