//go:build linux

// Command lab runs a real stack, causes faults in it, and saves them as cases.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"korvus/bench/lab/cluster"
	"korvus/bench/lab/shop"
	"korvus/bench/lab/stack"
)

type options struct {
	seed              uint64
	scenarios, listen string
	cases, set        string
	echo              bool
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

func run() error {
	usage := errors.New("the commands are up, record and simulate; add -h for the flags")
	if len(os.Args) < 2 {
		return usage
	}
	if os.Args[1] == "service" {
		var settings shop.Settings
		if err := json.Unmarshal([]byte(os.Getenv(stack.SettingsVariable)), &settings); err != nil {
			return err
		}
		return shop.Run(settings)
	}

	var o options
	flags := flag.NewFlagSet(os.Args[1], flag.ExitOnError)
	flags.Uint64Var(&o.seed, "seed", 1, "decides names, labels, scrape interval, load and victims")
	flags.StringVar(&o.scenarios, "scenarios", "", "names to play, with commas between; record plays the seed's share by default")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:9090", "where up offers Prometheus")
	flags.StringVar(&o.cases, "cases", "bench/lab/cases", "where record and simulate save")
	flags.StringVar(&o.set, "set", "held-out", "tuning or held-out")
	flags.BoolVar(&o.echo, "echo", false, "print what the processes print")
	_ = flags.Parse(os.Args[2:])

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch os.Args[1] {
	case "up":
		return up(ctx, o)
	case "record":
		return record(ctx, o)
	case "simulate":
		return cluster.Record(ctx, o.cases, o.set, o.seed)
	}
	return usage
}
