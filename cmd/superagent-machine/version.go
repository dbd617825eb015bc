package main

import "superagent/internal/version"

func init() { root.AddCommand(version.Command()) }
