// Package engine is Go-Spark's public API: sessions, DataFrames, Datasets, columns and SQL.
// Cells have all of its names predeclared, and compiled programs import it.
// It may import its internal packages, host, render and plans.
//
// Calls chain, so they return no error. Where Spark throws, they panic with an
// *Error, which Try turns back into an error.
//
// Where Spark takes a column or its name, so does this API. Every list of
// columns or values may also be one slice, and Spark's keyword arguments trail, in Spark's order.
package engine
