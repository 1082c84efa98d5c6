package engine

import (
	"fmt"
	"reflect"
	"strconv"

	"gospark/engine/internal/config"
	"gospark/plans/sqlerr"
)

// SessionBuilder gathers settings for GetOrCreate.
type SessionBuilder struct{ settings [][2]string }

// Builder starts a compiled program's session, or configures the one that a cell has:
//
//	spark := Builder().AppName("report").Master("local[*]").GetOrCreate()
func Builder() *SessionBuilder { return &SessionBuilder{} }

// AppName sets spark.app.name.
func (b *SessionBuilder) AppName(name string) *SessionBuilder {
	return b.Config("spark.app.name", name)
}

// Master sets the number of tasks that run at once: "local[4]", or "local[*]" for one on each core.
func (b *SessionBuilder) Master(master string) *SessionBuilder {
	return b.Config("spark.master", master)
}

// Config adds a setting, as RuntimeConfig.Set takes it.
func (b *SessionBuilder) Config(key string, value any) *SessionBuilder {
	b.settings = append(b.settings, [2]string{key, settingText("Config", value)})
	return b
}

// GetOrCreate applies the settings to the process's session, which it makes if there is none, and returns it.
func (b *SessionBuilder) GetOrCreate() *SparkSession {
	if activeSession.Load() == nil {
		activeSession.CompareAndSwap(nil, newSession(processHost{}))
	}
	session := activeSession.Load()
	for _, setting := range b.settings {
		session.Conf().Set(setting[0], setting[1])
	}
	return session
}

// GetActiveSession returns the process's session, or nil if there is none yet.
func GetActiveSession() *SparkSession { return activeSession.Load() }

// settingText writes the value of a setting or an option.
func settingText(method string, value any) string {
	switch v := reflect.ValueOf(value); {
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())
	case v.Kind() == reflect.String, v.Kind() == reflect.Bool, v.CanInt(), v.CanUint():
		return fmt.Sprint(value)
	}
	panic(wrongType(method, "a string, a number or a bool", value))
}

// RuntimeConfig reads and changes a session's settings.
type RuntimeConfig struct{ session *SparkSession }

// Conf gives the session's settings.
func (s *SparkSession) Conf() RuntimeConfig { return RuntimeConfig{s} }

func (c RuntimeConfig) config() *config.Config { return c.session.checked().config }

// Set changes a setting to a string, a number or a bool. A Spark setting that means nothing
// here is accepted with a notice; one that would change answers and is not honoured is an error.
func (c RuntimeConfig) Set(key string, value any) {
	check(c.config().Set(key, settingText("Set", value)))
}

// Get returns a setting. One that has no value is an error, unless a fallback is given.
func (c RuntimeConfig) Get(key string, fallback ...string) string {
	if value, ok := c.config().Get(key); ok {
		return value
	}
	if len(fallback) == 0 {
		panic(sqlerr.New("SQL_CONF_NOT_FOUND", "The setting %q cannot be found.", key))
	}
	return optional("Get", fallback, "")
}

// GetAll returns every setting that has an effect or was set. Keys, tokens and passwords are redacted.
func (c RuntimeConfig) GetAll() map[string]string {
	all := c.config().All()
	for name, value := range all {
		all[name] = config.Redacted(name, value)
	}
	return all
}

// Unset gives a setting its default again.
func (c RuntimeConfig) Unset(key string) {
	if key != "" {
		c.config().Unset(key)
	}
}

// Save returns a func that puts all settings back as they are now:
//
//	defer spark.Conf().Save()()
func (c RuntimeConfig) Save() (restore func()) { return c.config().Save() }
