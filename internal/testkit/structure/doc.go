// Package structure tests the shape of the source: its layers, the size of its folders, and the Go API in the manual.
package structure
