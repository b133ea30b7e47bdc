package policy

import (
	"regexp"
	"slices"
	"strconv"
)

// Version is a Milvus release. The zero value stands for any release.
type Version struct {
	text    string
	numbers [3]int
}

var versionSyntax = regexp.MustCompile(`^[vV]?([2-9])\.(\d{1,3})(?:\.(?:(\d{1,3})|[xX]))?(?:[-+][\w.+-]+)?$`)

// latestPatch sorts after every real patch number.
const latestPatch = 1000

// ParseVersion reads a release such as "2.2", "v2.5.14" or "v2.4.9-gpu". One
// without a patch number stands for the latest patch; the empty string for any
// release.
func ParseVersion(text string) (Version, error) {
	if text == "" {
		return Version{}, nil
	}
	parts := versionSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, &SettingError{SettingVersion, text, `a Milvus release from 2.0 on, such as "2.5" or "v2.5.14"`}
	}
	v := Version{text: text, numbers: [3]int{2: latestPatch}}
	for i, part := range parts[1:] {
		if n, err := strconv.Atoi(part); err == nil {
			v.numbers[i] = n
		}
	}
	return v, nil
}

// String returns the release as it was written.
func (v Version) String() string { return v.text }

// IsZero reports whether v stands for any release.
func (v Version) IsZero() bool { return v.text == "" }

func (v Version) before(major, minor, patch int) bool {
	return slices.Compare(v.numbers[:], []int{major, minor, patch}) < 0
}
