// Package hunts tests keyql hunt on a small application that uses the real SDK. Each of its tests has one bug, and a
// mended twin.
package hunts
