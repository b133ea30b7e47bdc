package policy

import (
	"fmt"
	"strings"
)

// MaxNameLength is the longest topic name that Kafka accepts.
const MaxNameLength = 249

const legalNameRule = `a topic name: 1-249 letters, digits, ".", "_" or "-", and not "." or ".."`

// LegalName reports whether Kafka accepts name for a topic.
func LegalName(name string) bool {
	if name == "" || len(name) > MaxNameLength || name == "." || name == ".." {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '.' && r != '_' && r != '-'
	})
}

// isInternal goes by the brokers' convention rather than by a list, which the
// next Kafka release or a vendor would outgrow.
func isInternal(name string) bool { return strings.HasPrefix(name, "__") }

// checkName blames setting and its value if the name they lead to is unusable.
func checkName(setting, value, name string) error {
	var expected string
	switch {
	case !LegalName(name):
		expected = legalNameRule
	case isInternal(name):
		expected = `a name that does not start with "__", which marks the broker's internal topics`
	default:
		return nil
	}
	if name != value {
		expected = fmt.Sprintf("%s; this value makes %q", expected, name)
	}
	return &SettingError{setting, value, expected}
}
