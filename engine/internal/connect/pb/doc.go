// Package pb holds the messages of Spark Connect that we use, as plain structs for package wire. It imports nothing.
// Of the fields of a oneof, set one. `make connect-stubs` writes them again from PySpark's descriptors.
package pb
