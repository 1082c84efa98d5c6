package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gospark/engine"
	"gospark/engine/cells"
)

const (
	driverMemoryKey = "spark.driver.memory"
	offHeapKey      = "spark.memory.offHeap.size"
)

// launcherKey gives the setting that a launcher's attribute stands for.
func launcherKey(attribute string) (key string, known bool) {
	if key, isConf := strings.CutPrefix(attribute, "conf."); isConf {
		return key, true
	}
	key, known = map[string]string{
		"num_executors": "spark.executor.instances", "executor_cores": "spark.executor.cores", "driver_memory": driverMemoryKey,
		"executor_memory": "spark.executor.memory", "master": "spark.master", "name": "spark.app.name", "remote": "spark.remote",
	}[attribute]
	return key, known
}

// launcherToken is a comment, a string, a word or one other character of the Python that a launcher is written in.
var launcherToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:#|//).*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.-]+|\S`)
})

// launch is what the lines of %%init_spark ask for.
type launch struct {
	settings []launchSetting
	packages []launchSetting
}

type launchSetting struct {
	key, value string
	line       int
}

// initSpark is %%init_spark. A cell with a mistake in it changes no setting.
func (s *Session) initSpark(ctx context.Context, c call) (Bundle, error) {
	l, err := readLaunch(c)
	if err != nil {
		return nil, err
	}
	for _, module := range l.packages {
		get, err := newCall(c.Cell, &part{word: "%get", offset: module.line, lines: []string{"%get " + module.value}})
		if err == nil {
			_, err = get.magic.run(s, ctx, get)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := s.applyLaunch(c, l); err != nil {
		return nil, err
	}
	return nil, s.interp.Guard(ctx, func() { s.out.Text(cells.Restart(s.spark)) })
}

func (s *Session) applyLaunch(c call, l launch) error {
	conf := s.spark.Conf()
	undo := conf.Save()
	for _, setting := range l.settings {
		err := engine.Try(func() {
			if set := func() { conf.Set(setting.key, setting.value) }; setting.key == driverMemoryKey {
				s.out.withoutNotices(set)
			} else {
				set()
			}
		})
		if err != nil {
			undo()
			return c.failureAt(setting.line, usageError, err.Error())
		}
	}
	return nil
}

func readLaunch(c call) (l launch, err error) {
	var tokens []string
	start := 0
	for i := 1; i < len(c.lines); i++ {
		if len(tokens) == 0 {
			start = i
		}
		for _, token := range launcherToken().FindAllString(c.lines[i], -1) {
			if !strings.HasPrefix(token, "#") && !strings.HasPrefix(token, "//") {
				tokens = append(tokens, token)
			}
		}
		open := slices.Contains(tokens, "[") && !slices.Contains(tokens, "]") || slices.Contains(tokens, "(") && !slices.Contains(tokens, ")")
		if len(tokens) == 0 || open && i < len(c.lines)-1 {
			continue
		}
		if err := l.add(tokens, start); err != nil {
			return l, c.failureAt(start, usageError, err.Error())
		}
		tokens = nil
	}
	find := func(key string) int {
		return slices.IndexFunc(l.settings, func(setting launchSetting) bool { return setting.key == key })
	}
	// Where the session runs decides what the other settings mean.
	if at := find("spark.remote"); at > 0 {
		l.settings = slices.Concat(l.settings[at:at+1], l.settings[:at], l.settings[at+1:])
	}
	// On one machine, the driver's memory is all that Spark's queries and cache have.
	if at := find(driverMemoryKey); at >= 0 && find(offHeapKey) < 0 {
		l.settings = slices.Insert(l.settings, at, launchSetting{offHeapKey, l.settings[at].value, l.settings[at].line})
	}
	return l, nil
}

// add reads one statement. Its shape is its tokens after the first, with v for each value.
func (l *launch) add(tokens []string, line int) error {
	attribute, isLauncher := strings.CutPrefix(tokens[0], "launcher.")
	var shape string
	var values []string
	for _, token := range tokens[1:] {
		if value, ok := launcherValue(token); ok {
			shape, values = shape+"v", append(values, value)
		} else {
			shape += token
		}
	}
	shape = strings.NewReplacer(",]", "]", ",)", ")").Replace(shape)
	key, known := launcherKey(attribute)
	switch {
	case isLauncher && attribute == "conf.set" && shape == "(v,v)":
		l.settings = append(l.settings, launchSetting{values[0], values[1], line})
	case isLauncher && attribute == "packages" && slices.Contains([]string{"=[]", "=[v]", "=v"}, strings.ReplaceAll(shape, ",v", "")):
		for _, module := range values {
			if strings.Count(module, ":") >= 2 {
				return fmt.Errorf("%s is a Maven package; here launcher.packages lists Go modules, as %%get takes them", module)
			}
			l.packages = append(l.packages, launchSetting{value: module, line: line})
		}
	case isLauncher && known && shape == "=v":
		l.settings = append(l.settings, launchSetting{key, values[0], line})
	case isLauncher && !known && attribute != "packages":
		return fmt.Errorf("there is no launcher.%s; there are num_executors, executor_cores, driver_memory, executor_memory, master, name, remote, packages and conf", attribute)
	default:
		return errors.New(`a line of %%init_spark must be like launcher.num_executors = 4, launcher.driver_memory = "2g", ` +
			`launcher.conf.set("key", "value") or launcher.packages = ["module@version"]`)
	}
	return nil
}

// launcherValue reads a string, a number or a bool.
func launcherValue(token string) (value string, ok bool) {
	if quote := token[:1]; len(token) > 1 && (quote == `"` || quote == "'") {
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(token[1 : len(token)-1]), true
	}
	_, err := strconv.ParseFloat(token, 64)
	token = strings.ToLower(token)
	return token, err == nil || token == "true" || token == "false"
}
