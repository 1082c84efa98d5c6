// Package config holds a session's settings under Spark's keys, and checks
// them. It may import calendar, host, memory, scheduler and plans.
package config

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"gospark/engine/internal/scheduler"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
)

// MaxPartitions is the most partitions that may be asked for.
const MaxPartitions = 100_000

// Settings is a snapshot of all that the keys decide.
type Settings struct {
	conf.Settings
	Pool                               scheduler.Config
	DefaultFormat                      string
	PivotMaxValues, TransposeMaxValues int
	DisplayRows, DisplayWidth          int
	// DefaultParallelism is zero unless it is set.
	DefaultParallelism int
	// MaxResultSize limits the Go heap that one action's rows may take. Zero means no limit.
	MaxResultSize int64
	// RemoteRetry is how long a running query waits for a cluster whose connection has dropped.
	RemoteRetry time.Duration
}

// Config is the settings of one session. It is safe for concurrent use.
type Config struct {
	notice func(string)

	mu       sync.Mutex
	set      map[string]string
	settings Settings
	noticed  map[string]bool
}

// New returns the default settings. notice is told, once each, of Spark settings that mean nothing here.
func New(notice func(string)) *Config {
	c := &Config{notice: notice, set: map[string]string{}, noticed: map[string]bool{}}
	c.settings, _ = resolve(c.set)
	return c
}

// Clone returns a Config that starts with the same settings.
func (c *Config) Clone() *Config {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &Config{notice: c.notice, set: maps.Clone(c.set), settings: c.settings, noticed: maps.Clone(c.noticed)}
}

// Settings returns the present snapshot.
func (c *Config) Settings() Settings {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.settings
}

// Set changes a setting, or else nothing.
func (c *Config) Set(name, value string) error {
	ignored, err := classify(name, value)
	if err != nil {
		return err
	}
	c.mu.Lock()
	changed := maps.Clone(c.set)
	changed[name] = value
	settings, err := resolve(changed)
	if err == nil {
		c.set, c.settings = changed, settings
	}
	tell := ignored && !c.noticed[name]
	c.noticed[name] = true
	c.mu.Unlock()
	if tell {
		c.notice("The setting " + name + " has no effect in Go-Spark.")
	}
	return err
}

// classify refuses what must not be set, and reports whether name is a key of Spark's that changes nothing.
func classify(name, value string) (ignored bool, err error) {
	only, isFixed := fixedValue(name)
	switch lower := strings.ToLower(strings.TrimSpace(value)); {
	case findKey(name) != nil, isFileOption(name):
		return false, nil
	case isFixed && strings.EqualFold(lower, only):
		return false, nil
	case isFixed:
		return false, sqlerr.Unsupported("%s=%s, which would change answers. It is always %s", name, value, only)
	case strings.HasPrefix(name, "spark.sql.legacy.") && !slices.Contains([]string{"false", "corrected", "exception"}, lower):
		return false, sqlerr.Unsupported("%s=%s, which asks for the answers of an older Spark", name, value)
	case name == RemoteKey:
		return false, sqlerr.New("CANNOT_MODIFY_CONFIG", "SQL cannot move a session to a cluster. Use Builder().Remote(…).GetOrCreate().")
	case name == "", strings.HasPrefix(name, "gospark."):
		return false, sqlerr.New("SQL_CONF_NOT_FOUND", "There is no setting %q. Conf().GetAll() lists those that there are.", name)
	}
	for _, key := range keys() {
		if strings.EqualFold(key.name, name) {
			return false, sqlerr.New("SQL_CONF_NOT_FOUND", "There is no setting %q. Did you mean %s?", name, key.name)
		}
	}
	return strings.HasPrefix(name, "spark."), nil
}

// Unset gives a setting its default again. An empty name does so for all but those of the executors.
func (c *Config) Unset(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.set, func(set, _ string) bool {
		key := findKey(set)
		return set == name || name == "" && (key == nil || !key.static)
	})
	c.settings, _ = resolve(c.set)
}

// Save returns a func that puts the settings back as they are now.
func (c *Config) Save() (restore func()) {
	saved := c.Clone()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.set, c.settings = saved.set, saved.settings
	}
}

// Get returns what was set, or else the default, and reports whether there is either.
func (c *Config) Get(name string) (string, bool) {
	value, ok := c.All()[name]
	if !ok {
		return fixedValue(name)
	}
	return value, true
}

// Redacted gives a value as a listing of settings may show it.
func Redacted(name, value string) string {
	for _, word := range []string{"secret", "password", "token", "access.key"} {
		if strings.Contains(strings.ToLower(name), word) {
			return "*********(redacted)"
		}
	}
	return value
}

// Changed returns the settings that were set.
func (c *Config) Changed() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.set)
}

// All returns the settings that were set, and the defaults of all others that have an effect.
func (c *Config) All() map[string]string {
	all, settings := c.Changed(), c.Settings()
	for _, key := range keys() {
		if _, set := all[key.name]; !set {
			all[key.name] = key.value(&settings)
		}
	}
	return all
}

// FileOptions adds to the options of a read or a write those that the session's settings stand for.
func (c *Config) FileOptions(format string, writing bool, given map[string]string) map[string]string {
	options := map[string]string{}
	for name, value := range c.Changed() {
		if o, ok := findFileOption(name); ok && (writing && o.writing || !writing && o.reading) && (o.formats == "" || slices.Contains(strings.Fields(o.formats), strings.ToLower(format))) {
			options[o.option] = value
		}
	}
	for name, value := range given {
		options[strings.ToLower(name)] = value
	}
	return options
}
