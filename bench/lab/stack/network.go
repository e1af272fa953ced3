//go:build linux

package stack

import (
	"fmt"
	"io"
	"net"
	"time"
)

// Drop loses a share of the packets sent to the role, until undo is called.
func (s *Stack) Drop(role string, percent int) (undo func() error, err error) {
	return addRule("drop_"+role, "type filter hook input priority 0", fmt.Sprintf("ip daddr %s numgen random mod 100 < %d drop", s.Address(role), percent))
}

// Delay holds back what the role sends on each new connection, until undo is called.
func (s *Stack) Delay(role string, delay time.Duration) (undo func() error, err error) {
	listener, err := net.Listen("tcp", s.Address(role)+":0")
	if err != nil {
		return nil, err
	}
	go Forward(listener, s.Endpoint(role), delay)
	return addRule("delay_"+role, "type nat hook output priority -100",
		fmt.Sprintf("ip saddr != %s ip daddr %s tcp dport %d dnat to %s", forwarder, s.Address(role), port(role), listener.Addr()))
}

func addRule(table, hook, rule string) (undo func() error, err error) {
	err = run("nft", fmt.Sprintf("add table ip %[1]s; add chain ip %[1]s c { %s; }; add rule ip %[1]s c %[3]s", table, hook, rule))
	return func() error { return run("nft", "delete table ip "+table) }, err
}

// forwarder is the source of forwarded connections, which must not be diverted again.
const forwarder = "127.0.0.99"

// Forward joins each connection to one with target, whose answers it delays.
func Forward(listener net.Listener, target string, delay time.Duration) {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(forwarder)}}
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			server, err := dialer.Dial("tcp", target)
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(server, client)
				server.Close()
			}()
			_, _ = io.Copy(slowWriter{client, delay}, server)
		}()
	}
}

type slowWriter struct {
	to    io.Writer
	delay time.Duration
}

func (w slowWriter) Write(b []byte) (int, error) {
	time.Sleep(w.delay)
	return w.to.Write(b)
}
