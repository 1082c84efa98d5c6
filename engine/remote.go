package engine

import (
	"gospark/engine/internal/backend"
	"gospark/engine/internal/config"
	"gospark/engine/internal/connect"
	"gospark/engine/internal/connect/rpc"
	"gospark/plans/sqlerr"
)

// RemoteVariable is the environment variable that has the connection string of a cluster to start on.
const RemoteVariable = "SPARK_REMOTE"

// Remote runs the session on the Spark cluster at a Spark Connect connection string, such as "sc://host:15002".
// An empty one runs it on this machine.
func (b *SessionBuilder) Remote(connection string) *SessionBuilder {
	return b.Config(config.RemoteKey, connection)
}

// RedactTokens hides the secrets of any connection strings in a text.
func RedactTokens(text string) string { return rpc.Redact(text) }

// ownEngine is what a session on a cluster comes back to.
type ownEngine struct {
	config  *config.Config
	backend backend.Backend
}

// cluster is nil unless the session runs on one.
func (s *SparkSession) cluster() *connect.Session {
	cluster, _ := s.engine().(*connect.Session)
	return cluster
}

func (s *SparkSession) isRemote() bool { return s.cluster() != nil }

// IsRemote reports whether the session runs on a Spark cluster.
func (s *SparkSession) IsRemote() bool { return s.isRemote() }

// requireLocal refuses what only our own engine has.
func (s *SparkSession) requireLocal(what string) {
	if s.isRemote() {
		panic(sqlerr.Unsupported("%s on a cluster, since Spark Connect does not offer that. Spark's web UI shows it", what))
	}
}

// requireCluster refuses what only Spark has.
func (s *SparkSession) requireCluster(what, instead string) {
	if !s.isRemote() {
		panic(sqlerr.Unsupported("%s on this machine, %s", what, instead))
	}
}

// moveTo puts the session on the cluster that a connection string names or, if that is empty, on this machine.
func (s *SparkSession) moveTo(connection string) {
	local := s.local
	if !s.isRemote() {
		local = ownEngine{s.config, s.backend}
	}
	if connection == "" {
		if s.isRemote() {
			s.Stop()
			s.config, s.backend = local.config, local.backend
		}
		return
	}
	endpoint := must(rpc.ParseEndpoint(connection))
	if s.isRemote() && s.cluster().Endpoint().Same(endpoint) {
		return
	}
	settings := local.config.Clone()
	cluster := must(connect.New(endpoint, settings, s.host))
	s.Stop()
	s.local, s.config, s.backend = local, settings, cluster
}

// errMoved is why a DataFrame cannot be used: its plan was checked by another engine, whose files, views and cache it may read.
func errMoved() error {
	return sqlerr.New("SESSION_CHANGED", "The DataFrame was made before spark.remote changed. Run the cell that made it again.")
}
