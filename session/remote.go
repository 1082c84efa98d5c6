package session

import "gospark/engine"

// RedactTokens hides the secrets of any Spark Connect connection strings in a text.
func RedactTokens(text string) string { return engine.RedactTokens(text) }

// Place is " on " and the cluster's address, or empty if the session runs on this machine.
func (s *Session) Place() string {
	if !s.spark.IsRemote() {
		return ""
	}
	return " on " + s.spark.Conf().Get("spark.remote")
}
