// Package server is the Jupyter kernel: it turns the protocol's requests into
// calls on a session, and the session's events into messages. It may import
// cmd/internal, kernelspec and session.
package server

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"gospark/cmd/internal/jupyter"
	"gospark/kernelspec"
	"gospark/session"
)

const usage = `Usage:
  gospark-kernel install [--user | --sys-prefix | --prefix DIR]
      Install the kernelspec "gospark", by default for this user.
  gospark-kernel -f CONNECTION_FILE [--remote sc://HOST:PORT]
      Run the kernel, as Jupyter does. A file that does not exist is created.
      With --remote, or SPARK_REMOTE, its queries run on that Spark cluster.
  gospark-kernel --help | --version
`

const parentPollInterval = 250 * time.Millisecond

// Main runs the command and returns its exit status.
func Main(args []string) int {
	// Cells get another os.Stderr; the kernel's own remarks go to Jupyter's log.
	logger := log.New(os.Stderr, "gospark-kernel: ", 0)
	run := parseServe
	if len(args) > 0 && args[0] == "install" {
		run, args = parseInstall, args[1:]
	}
	flags := flag.NewFlagSet("gospark-kernel", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	action, err := run(flags, args, logger)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return 0
	case err != nil:
		logger.Printf("%s\n\n%s", session.RedactTokens(err.Error()), usage)
		return 2
	}
	if err := action(); err != nil {
		logger.Print(err)
		return 1
	}
	return 0
}

func parseServe(flags *flag.FlagSet, args []string, logger *log.Logger) (func() error, error) {
	file := flags.String("f", "", "")
	version := flags.Bool("version", false, "")
	remote := flags.String("remote", "", "")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if *file == "" && filepath.Ext(flags.Arg(0)) == ".json" {
		*file = flags.Arg(0)
	}
	switch {
	case *version:
		return func() error { _, err := fmt.Println("gospark-kernel", session.Version); return err }, nil
	case *file == "":
		return nil, errors.New("give a connection file with -f, or the command install")
	}
	// Arguments that are left are ignored: `jupyter run` passes its scripts on.
	return func() error { return serve(*file, *remote, logger) }, nil
}

func parseInstall(flags *flag.FlagSet, args []string, _ *log.Logger) (func() error, error) {
	flags.Bool("user", false, "")
	sysPrefix := flags.Bool("sys-prefix", false, "")
	prefix := flags.String("prefix", "", "")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NFlag() > 1 || flags.NArg() > 0 {
		return nil, errors.New("install takes one of --user, --sys-prefix and --prefix DIR")
	}
	return func() (err error) {
		if *sysPrefix {
			if *prefix, err = kernelspec.SysPrefix(); err != nil {
				return err
			}
		}
		return install(*prefix)
	}, nil
}

// install puts the kernelspec under a prefix, or with none in the user's folder.
func install(prefix string) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	dataDir := kernelspec.PrefixDataDir(prefix)
	if prefix == "" {
		if dataDir, err = kernelspec.UserDataDir(); err != nil {
			return err
		}
	}
	dir, err := kernelspec.Install(dataDir, binary)
	if err == nil {
		fmt.Printf("Installed the kernelspec %s in %s\n", kernelspec.Name, dir)
	}
	return err
}

func serve(file, remote string, logger *log.Logger) error {
	parent := os.Getppid()
	// Jupyter may interrupt a kernel that is still starting.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	connection, err := jupyter.ReadConnection(file)
	create := errors.Is(err, os.ErrNotExist)
	if create {
		connection = jupyter.NewConnection()
	} else if err != nil {
		return err
	}
	k, err := listen(connection, remote, logger)
	if err != nil {
		return err
	}
	defer k.close()
	if create {
		if err := connection.Write(file); err != nil {
			return err
		}
		defer os.Remove(file)
	}
	folder, _ := os.Getwd() // only a label
	running := jupyter.RunningKernel{PID: os.Getpid(), ConnectionFile: file, Place: cmp.Or(os.Getenv("JPY_SESSION_NAME"), folder)}
	if note, err := running.Register(); err != nil {
		logger.Printf("gospark attach will need this kernel's connection file: %v", err)
	} else {
		defer os.Remove(note)
	}
	k.serve()
	k.await(signals, parent)
	return nil
}

// await returns when the kernel should exit.
func (k *kernel) await(signals <-chan os.Signal, parent int) {
	// Behind a wrapper script, Jupyter is not the direct parent.
	launcher, _ := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	ticker := time.NewTicker(parentPollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-k.shutdown:
			return
		case received := <-signals:
			if received == os.Interrupt {
				k.interrupt("")
			} else if received != syscall.SIGPIPE {
				return
			}
		case <-ticker.C:
			if os.Getppid() != parent || launcher > 0 && !jupyter.ProcessExists(launcher) {
				return
			}
		}
	}
}
