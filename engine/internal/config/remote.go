package config

import "strings"

// RemoteKey has the connection string of the cluster that a session runs on. A Config never holds it, since it may hold a token.
const RemoteKey = "spark.remote"

// DescribesExecutors reports whether a setting shapes our own executors, and so means nothing to a running cluster.
func DescribesExecutors(name string) bool {
	key := findKey(name)
	return key != nil && key.static && name != "spark.app.name"
}

// IsClientKey reports whether a setting stays on this machine when the session runs on a cluster.
func IsClientKey(name string) bool {
	return DescribesExecutors(name) || strings.HasPrefix(name, "gospark.") || strings.HasPrefix(name, "spark.sql.repl.") ||
		name == RemoteKey || name == "spark.app.name" || name == "spark.driver.maxResultSize"
}
