package shapecache

import (
	"strconv"
	"testing"
)

func TestShapesThatComeOnceDoNotPushOutOthers(t *testing.T) {
	var cache Cache[int]
	cache.Keep("early", new(1), 100)
	for i := range 10_000 {
		cache.Keep(strconv.Itoa(i), new(i), 100)
	}
	cache.Keep("late", new(2), 100)
	cache.Keep("late", new(2), 100)

	if cache.Find("early") == nil || cache.Find("late") == nil || cache.Find("9999") != nil {
		t.Errorf("it has early: %v, late: %v, and 9999: %v", cache.Find("early"), cache.Find("late"), cache.Find("9999"))
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	var cache Cache[int]
	for i := range 100_000 {
		cache.Keep(strconv.Itoa(i/2), new(i), 100)
	}
	if len(cache.trees)*100 > maxBytes || len(cache.seen) > maxSeen {
		t.Errorf("it has %d trees and %d hashes", len(cache.trees), len(cache.seen))
	}
}
