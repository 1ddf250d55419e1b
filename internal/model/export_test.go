package model

// RandomTable is for the tests that need package change, which imports this one.
var RandomTable = randomTable
