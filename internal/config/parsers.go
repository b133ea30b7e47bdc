package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/policy"
)

// A parser stores what was given for a setting: nothing, one text, or a list.
// Its error completes the sentence "expected ...".
type parser func(given []string) error

func scalar(parse func(text string) error) parser {
	return func(given []string) error {
		if len(given) > 1 {
			return errors.New("one value, not a list")
		}
		return parse(strings.Join(given, ""))
	}
}

func trimmed(parse func(text string) error) parser {
	return scalar(func(text string) error { return parse(strings.TrimSpace(text)) })
}

func optional(parse parser) parser {
	return func(given []string) error {
		if len(given) == 0 {
			return nil
		}
		return parse(given)
	}
}

func required(parse parser) parser {
	return func(given []string) error {
		if len(given) == 0 {
			return errors.New("a value")
		}
		return parse(given)
	}
}

func text(into *string) parser {
	return scalar(func(text string) error { *into = text; return nil })
}

// verbatimList is for entries that may hold commas.
func verbatimList(into *[]string) parser {
	return func(given []string) error { *into = given; return nil }
}

func list(into *[]string) parser {
	return func(given []string) error { *into = splitCommas(given); return nil }
}

func splitCommas(given []string) (entries []string) {
	for entry := range strings.SplitSeq(strings.Join(given, ","), ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func pairs(into *map[string]string) parser {
	return func(given []string) error {
		*into = map[string]string{}
		for _, entry := range splitCommas(given) {
			name, value, ok := strings.Cut(entry, "=")
			if !ok || name == "" {
				return errors.New("entries of the form name=value")
			}
			(*into)[name] = value
		}
		return nil
	}
}

func oneOf[T any](into *T, choices ...T) parser {
	return trimmed(func(text string) error {
		var names []string
		for _, choice := range choices {
			if strings.EqualFold(text, fmt.Sprint(choice)) {
				*into = choice
				return nil
			}
			names = append(names, strconv.Quote(fmt.Sprint(choice)))
		}
		return errors.New("one of " + strings.Join(names, ", "))
	})
}

func boolean(into *bool) parser {
	return trimmed(func(text string) error {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			*into = true
		case "false", "no", "off", "0":
			*into = false
		default:
			return errors.New("true or false")
		}
		return nil
	})
}

func number(into *int, most int) parser {
	return trimmed(func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < 1 || *into > most {
			return fmt.Errorf("a whole number from 1 to %d", most)
		}
		if len(text) > 1 && text[0] == '0' {
			return errors.New("a number without a leading zero, which YAML and Milvus read as octal")
		}
		return nil
	})
}

func count(into *int) parser { return number(into, 1<<20) }

func duration(into *time.Duration) parser {
	return trimmed(func(text string) (err error) {
		*into, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil || *into < 0 || *into > 24*time.Hour {
			return errors.New("a duration of up to 24h with its unit, such as 500ms, 30s or 2m")
		}
		return nil
	})
}

func interval(into *time.Duration) parser {
	return func(given []string) error {
		err := duration(into)(given)
		if err == nil && *into < time.Millisecond {
			return errors.New("a duration of at least 1ms")
		}
		return err
	}
}

var (
	sizeSyntax = regexp.MustCompile(`^([1-9]\d{0,9}) ?([a-z]*)$`)
	sizeUnits  = map[string]int64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9,
		"ki": 1 << 10, "kib": 1 << 10, "mi": 1 << 20, "mib": 1 << 20, "gi": 1 << 30, "gib": 1 << 30}
)

func size(into *int) parser {
	return trimmed(func(text string) error {
		if parts := sizeSyntax.FindStringSubmatch(strings.ToLower(text)); parts != nil {
			n, _ := strconv.ParseInt(parts[1], 10, 64)
			if unit := sizeUnits[parts[2]]; unit > 0 && n <= 1<<30/unit && n*unit >= 1<<10 {
				*into = int(n * unit)
				return nil
			}
		}
		return errors.New("a size from 1KiB to 1GiB, such as 262144, 256KiB or 16MiB")
	})
}

func showSize(bytes int) string {
	if bytes%(1<<20) == 0 {
		return strconv.Itoa(bytes>>20) + "MiB"
	}
	return strconv.Itoa(bytes>>10) + "KiB"
}

func version(into *policy.Version) parser {
	return trimmed(func(text string) (err error) {
		*into, err = policy.ParseVersion(text)
		if bad, ok := errors.AsType[*policy.SettingError](err); ok {
			return errors.New(bad.Expected)
		}
		return err
	})
}
