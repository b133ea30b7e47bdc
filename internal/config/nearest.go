package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

func nearest(name string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(name, a), levenshtein.ComputeDistance(name, b))
	})
}

// nearestKey also knows the sections, and a right name at the wrong indentation.
func nearestKey(key string, keys []string) string {
	name := key[strings.LastIndexByte(key, '.')+1:]
	var candidates, misplaced []string
	for _, known := range keys {
		for ; known != ""; known = known[:max(0, strings.LastIndexByte(known, '.'))] {
			candidates = append(candidates, known)
			if strings.HasSuffix("."+known, "."+name) {
				misplaced = append(misplaced, known)
			}
		}
	}
	if len(misplaced) > 0 {
		return nearest(key, misplaced)
	}
	return nearest(key, candidates)
}
