package engine

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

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
		session := newSession(processHost{})
		session.moveTo(b.remote(os.Getenv(RemoteVariable)))
		activeSession.CompareAndSwap(nil, session)
	}
	session := activeSession.Load()
	// Where the session runs decides what the other settings mean.
	if slices.ContainsFunc(b.settings, func(setting [2]string) bool { return setting[0] == config.RemoteKey }) {
		session.moveTo(b.remote(""))
	}
	for _, setting := range b.settings {
		if setting[0] != config.RemoteKey {
			session.Conf().Set(setting[0], setting[1])
		}
	}
	return session
}

func (b *SessionBuilder) remote(connection string) string {
	for _, setting := range b.settings {
		if setting[0] == config.RemoteKey {
			connection = setting[1]
		}
	}
	return connection
}

// String lists the keys alone, since a value may be secret.
func (b *SessionBuilder) String() string {
	return "Builder(" + strings.Join(mapSlice(b.settings, func(setting [2]string) string { return setting[0] }), ", ") + ")"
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
	switch text := settingText("Set", value); {
	case key == config.RemoteKey:
		c.session.moveTo(text)
	case c.session.isRemote():
		check(c.session.cluster().Set(c.session.context(), key, text))
	default:
		check(c.config().Set(key, text))
	}
}

func (c RuntimeConfig) lookup(key string) (value string, ok bool) {
	cluster := c.session.cluster()
	if cluster == nil {
		return c.config().Get(key)
	}
	value, ok, err := cluster.Get(c.session.context(), key)
	check(err)
	return value, ok
}

// Get returns a setting. One that has no value is an error, unless a fallback is given.
func (c RuntimeConfig) Get(key string, fallback ...string) string {
	if value, ok := c.lookup(key); ok {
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
	if c.session.isRemote() {
		all = must(c.session.cluster().All(c.session.context()))
	}
	for name, value := range all {
		all[name] = config.Redacted(name, value)
	}
	return all
}

// Unset gives a setting its default again.
func (c RuntimeConfig) Unset(key string) {
	switch {
	case key == "":
	case key == config.RemoteKey:
		c.session.moveTo("")
	case c.session.isRemote():
		check(c.session.cluster().Unset(c.session.context(), key))
	default:
		c.config().Unset(key)
	}
}

// Save returns a func that puts all settings back as they are now:
//
//	defer spark.Conf().Save()()
func (c RuntimeConfig) Save() (restore func()) {
	s, restoreOwn := c.session, c.config().Save()
	was, cluster := ownEngine{s.config, s.backend}, s.cluster()
	sent := map[string]string(nil)
	if cluster != nil {
		sent = cluster.Changed()
	}
	return func() {
		if s.backend != was.backend {
			s.Stop()
			s.config, s.backend = was.config, was.backend
		}
		if restoreOwn(); cluster != nil {
			check(cluster.Restore(s.context(), sent))
		}
	}
}
