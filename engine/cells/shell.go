package cells

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"reflect"
)

// Environment takes the addresses of variables, and gives the strings and numbers among them as
// text, unless the environment has their names. A shell gets them so, and never reads a value as code.
func Environment(variables map[string]any) map[string]string {
	values := map[string]string{}
	for name, address := range variables {
		if _, taken := os.LookupEnv(name); taken {
			continue
		}
		switch value := reflect.ValueOf(address).Elem(); {
		case value.Kind() == reflect.String:
			values[name] = value.String()
		case value.CanInt():
			values[name] = fmt.Sprint(value.Int())
		case value.CanFloat():
			values[name] = fmt.Sprint(value.Float())
		}
	}
	return values
}

// Command returns the process of a `!` command, with more variables in its environment.
func Command(ctx context.Context, command string, environment map[string]string) *exec.Cmd {
	shell := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	shell.Env, shell.Stdout, shell.Stderr = os.Environ(), os.Stdout, os.Stderr
	for name, value := range environment {
		shell.Env = append(shell.Env, name+"="+value)
	}
	return shell
}

// Shell runs a `!` command, given the addresses of any variables that it mentions.
func Shell(command string, variables ...map[string]any) {
	if err := Command(context.Background(), command, Environment(append(variables, nil)[0])).Run(); err != nil {
		panic(failure{fmt.Errorf("the command failed: %w", err)})
	}
}
